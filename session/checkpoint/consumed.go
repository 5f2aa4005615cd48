package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"agentls/internal/base/repo"
	"agentls/session/workspace"
)

// A command may turn something that checkpoints do not keep into something that they do, as gzip does with
// a large file. Taking that back would remove the only copy. This file finds the signs of it.

// markArrivals finds the files with a new name that are older than the last checkpoint, which did not keep them.
// To take such a file for created would delete its only copy.
func markArrivals(differences []difference, last time.Time) {
	keptInodes := map[uint64]bool{}
	for _, d := range differences {
		if d.old.presence == kept {
			keptInodes[d.old.stamp.inode] = true
		}
	}
	for i, d := range differences {
		isNewFile := d.old.presence == missing && d.now.isCopied()
		if isNewFile && !keptInodes[d.now.stamp.inode] {
			birth, known := born(d.path)
			differences[i].arrived = known && birth.Before(last.Add(-clockLag))
		}
	}
}

// markConsumed finds the ignored and the large files that are gone or cut short. An ignored
// one whose name has turned up elsewhere has only moved, as with its folder.
func (s *scan) markConsumed() {
	for i, d := range s.differences {
		switch {
		case d.old.ignored:
			s.differences[i].consumed = d.now.presence == missing && !s.appeared[d.old.name]
		case d.old.presence == unknown && d.old.stamp.mode.IsRegular() && d.old.stamp.size > 0 && !d.now.ignored:
			s.differences[i].consumed = d.now.stamp.size < d.old.stamp.size
		}
	}
}

// Name tells the span of paths that a command is about to be given. Checkpoints look
// neither outside the folder nor into ignored ones, so they would not miss a file there.
func (s *Span) Name(paths []string) {
	paths = slices.DeleteFunc(slices.Clone(paths), IsUsedUp)
	s.keeper.mu.Lock()
	defer s.keeper.mu.Unlock()
	s.named = append(s.named, paths...)
}

// IsUsedUp reports whether a path is gone, or is a file that holds nothing.
func IsUsedUp(path string) bool {
	info, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// maxGiven bounds what each change notes of the paths that its commands named.
const maxGiven = 8

// named returns the paths that a folder's spans were told of and that its mirror does not keep: those that
// are used up, and some of the others.
func (k *Keeper) named(m *mirror) (usedUp, given []string) {
	for _, span := range k.spansOn(m.Root) {
		k.mu.Lock()
		named := span.named
		k.mu.Unlock()
		for _, path := range named {
			switch {
			case holds(path, m.Root), holds(m.Root, path) && m.lookup(path).presence != unknown:
			case IsUsedUp(path):
				usedUp = append(usedUp, path)
			case len(given) < maxGiven && !slices.Contains(given, path):
				given = append(given, path)
			}
		}
	}
	return usedUp, given
}

// takeStashes notes the repository's stashes, and reports whether one of those noted before is gone.
func (m *mirror) takeStashes() (dropped bool) {
	before := m.stashes
	m.stashes = repo.Stashes(m.Root)
	return slices.ContainsFunc(before, func(id string) bool { return !slices.Contains(m.stashes, id) })
}

// firstConsumed names, for a person, something that went missing between two checkpoints, or returns "".
func (m *mirror) firstConsumed(differences []difference, stashDropped bool) string {
	if i := slices.IndexFunc(differences, func(d difference) bool { return d.consumed }); i >= 0 {
		if rel, inside := workspace.Within(m.Root, differences[i].path); inside {
			return rel
		}
		return differences[i].path
	}
	if stashDropped {
		return "a git stash"
	}
	return ""
}
