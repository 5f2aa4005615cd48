package checkpoint

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"agentls/session/workspace"
)

// mirror is a folder as the latest checkpoint found it: names in memory, and contents in one file.
type mirror struct {
	Scope
	top     entry
	copies  *copies
	live    int64     // How much of the copies the entries use.
	taken   time.Time // When the checkpoint began.
	tracked tracked
	stashes []string
}

// stamp differs once a file has changed, unless the change came within one tick of the file system's clock.
type stamp struct {
	modified, changed, size int64
	inode                   uint64
	mode                    fs.FileMode
}

// clockLag is how far the times of files may be behind the clock.
const clockLag = 50 * time.Millisecond

// racy reports whether a file that is read after this time could change again and keep its stamp.
func (s stamp) racy(since time.Time) bool {
	tick := clockLag
	if s.changed%int64(10*time.Millisecond) == 0 {
		tick = 3 * time.Second // FAT counts in steps of two.
	}
	return s.changed >= since.Add(-tick).UnixNano()
}

type presence uint8

const (
	missing presence = iota
	kept
	// unknown may exist, with content that is not kept. Nothing is concluded from it.
	unknown
)

// entry is one name in a folder.
type entry struct {
	name          string
	stamp         stamp
	offset, size  int64   // In the mirror's copies.
	folder        *folder // Set on a kept folder.
	presence      presence
	ignored, racy bool
	// onlyTracked marks what is ignored, and looked at for what git tracks of it.
	onlyTracked bool
}

func (e entry) isCopied() bool { return e.presence == kept && e.folder == nil }

type folder struct {
	entries     []entry // By name.
	rules       workspace.IgnoreRules
	onlyTracked bool
}

func find(entries []entry, name string) (entry, bool) {
	byName := func(e entry, name string) int { return strings.Compare(e.name, name) }
	i, found := slices.BinarySearchFunc(entries, name, byName)
	if !found {
		return entry{}, false
	}
	return entries[i], true
}

// lookup returns the entry for a path below the root.
func (m *mirror) lookup(path string) entry {
	rel, _ := workspace.Within(m.Root, path)
	e := m.top
	for name := range strings.SplitSeq(rel, "/") {
		switch {
		case e.presence == unknown || name == ".":
			return entry{presence: unknown}
		case e.folder == nil:
			return entry{}
		}
		siblings := e.folder.entries
		var found bool
		e, found = find(siblings, name)
		// The file system may take a name in another case for the same.
		if !found && slices.ContainsFunc(siblings, func(e entry) bool { return strings.EqualFold(e.name, name) }) {
			e.presence = unknown
		}
	}
	return e
}

func (m *mirror) version(e entry) (Version, error) {
	if e.presence != kept {
		return Version{}, nil
	}
	content, err := m.copies.read(e.offset, e.size)
	return NewVersion(e.stamp.mode, content), err
}

// bloated reports whether old contents take so much room that it is better to start afresh.
func (m *mirror) bloated() bool { return m.copies.end.Load() > 2*m.live+256<<20 }
