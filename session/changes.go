package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxListedText is how many bytes of text the list of changes carries. Past it, files are only described.
const maxListedText = 8 << 20

// changedFile is what a session has done to one file.
type changedFile struct {
	// back leads from the file as it is to the file without the session's changes.
	back checkpoint.Change
	// tangled tells that later work is mixed with those, so back leads to the file as the session found it.
	tangled bool
	// guessed tells that only an agent's report is behind some of it.
	guessed  bool
	lastTurn string
}

// histories returns the entries that count as the session's changes, by path. It takes no lock.
func (s *Session) histories() (map[string][]Entry, error) {
	entries, err := s.standing()
	byPath := map[string][]Entry{}
	for _, e := range entries {
		if e.Origin != checkpoint.Shared && concernsFile(e.Change) {
			byPath[e.Path] = append(byPath[e.Path], e)
		}
	}
	return byPath, err
}

// compare takes no lock.
func (s *Session) compare(files *workspace.Workspace, history []Entry) (file changedFile, err error) {
	planner := s.planner(files)
	file.lastTurn = history[len(history)-1].TurnID
	file.guessed = slices.ContainsFunc(history, func(e Entry) bool { return e.Origin == checkpoint.Reported })
	file.back, err = planner.Move(changesOf(history, func(Entry) bool { return true }))
	if file.tangled = errors.Is(err, checkpoint.ErrConflict) && file.back.Origin != ""; file.tangled {
		file.back.After, err = planner.Loaded(history[0].Before)
	}
	return file, err
}

// changedFiles calls visit for each file that still differs, by path, until it returns false. It takes no lock.
func (s *Session) changedFiles(files *workspace.Workspace, match string, visit func(changedFile) bool) error {
	if s.lacksFolder() { // Its files would look deleted.
		return nil
	}
	histories, err := s.histories()
	for _, path := range slices.Sorted(maps.Keys(histories)) {
		if !strings.Contains(strings.ToLower(files.Display(path)), strings.ToLower(match)) {
			continue
		}
		// A file that cannot be read, or whose checkpoint has expired, has nothing to show.
		if file, err := s.compare(files, histories[path]); err == nil && !file.back.Before.Same(file.back.After) && !visit(file) {
			break
		}
	}
	return err
}

// hasLines reports whether the change is one of text, and so has hunks.
func (f changedFile) hasLines() bool {
	isText := func(v checkpoint.Version) bool {
		return v.Kind == checkpoint.Absent || v.Kind == checkpoint.File && workspace.IsText(v.Content)
	}
	return isText(f.back.Before) && isText(f.back.After) && f.back.Before.Digest != f.back.After.Digest
}

// edit returns the session's change. Without lines, its sides are descriptions.
func (f changedFile) edit(lines bool) workspace.Edit {
	was, now := f.back.After, f.back.Before
	edit := workspace.Edit{Path: f.back.Path, Before: was.Content, After: now.Content, Created: was.Kind == checkpoint.Absent, Deleted: now.Kind == checkpoint.Absent}
	if !lines {
		edit.Before, edit.After = describeVersion(was), describeVersion(now)
	}
	return edit
}

func describeVersion(v checkpoint.Version) []byte {
	switch v.Kind {
	case checkpoint.File:
		return fmt.Appendf(nil, "(%s, %v, SHA-256 %.8s)\n", english.Plural(len(v.Content), "byte", ""), v.Mode, v.Digest)
	case checkpoint.Link:
		return fmt.Appendf(nil, "(a link to %s)\n", v.Content)
	case checkpoint.Folder:
		return []byte("(a folder)\n")
	default:
		return nil
	}
}

// Changes compares each file that the session has changed with what it would be otherwise.
func (s *Session) Changes(client *Client) (changes []state.FileChange, err error) {
	files, size := s.manager.hub.Open(s.cwd, client.Editor), 0
	err = s.changedFiles(files, "", func(file changedFile) bool {
		more := len(file.back.Before.Content) + len(file.back.After.Content)
		change := files.FileChange(file.edit(file.hasLines() && size+more <= maxListedText))
		changes, size = append(changes, change), size+len(change.Before)+len(change.After)
		return true
	})
	return changes, err
}

// maxShownPatches is how many bytes of diffs /changes prints. Past it, files are only listed.
const maxShownPatches = 100 << 10

func showChanges(call commandCall) (outcome, error) {
	changes, err := call.Changes(call.client)
	var text strings.Builder
	for i, change := range changes {
		diff := change.Diff
		if text.Len() > 2*maxShownPatches {
			fmt.Fprintf(&text, "and %d more", len(changes)-i)
			break
		}
		if text.Len()+len(diff.Patch) > maxShownPatches {
			diff.Patch = "(too long to show here)\n"
		}
		fmt.Fprintf(&text, "%s +%d -%d\n%s\n", diff.Path, diff.Added, diff.Removed, diff.Patch)
	}
	return outcome{notice: cmp.Or(strings.TrimRight(text.String(), "\n"), "This session has edited no files.")}, err
}
