package undo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/bound"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// maxListedText is how many bytes of text the list of changes carries. Past it, files are only described.
const maxListedText = 8 << 20

// maxShownPatches is how many bytes of diffs a notice shows, so that it does not flood a terminal.
const maxShownPatches = 100 << 10

// changedFile is what a session has done to one file.
type changedFile struct {
	// Change leads from the file without the session's changes to the file with them.
	checkpoint.Change
	// moves take them back. There are none if later work is mixed with them.
	moves     []writer.Move
	uncertain bool
	// guessed tells that some of it is known only from a hosted agent's report.
	guessed bool
}

// own returns the entries that count as the session's changes, oldest first.
func (j Journal) own() ([]Entry, error) {
	entries, err := j.standing()
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		notOwn := e.Origin == checkpoint.Shared || e.Origin == checkpoint.Uncovered
		return notOwn || !e.ConcernsFile() || slices.Contains(j.Unlisted, e.TurnID)
	})
	return entries, err
}

// histories returns those by path.
func (j Journal) histories() (map[string][]Entry, error) {
	entries, err := j.own()
	return byPath(entries), err
}

// compare returns false if the file has none of the session's changes.
func (j Journal) compare(history []Entry) (file changedFile, changed bool, err error) {
	file.uncertain = slices.ContainsFunc(history, Entry.uncertain)
	file.guessed = slices.ContainsFunc(history, func(e Entry) bool { return e.Origin == checkpoint.Reported })
	file.moves, err = j.moves(history)
	if errors.Is(err, errTangled) {
		file.moves = nil
		file.Change, err = j.asLeft(history)
		return file, err == nil && !file.Before.Same(file.After), err
	}
	i := slices.IndexFunc(file.moves, func(move writer.Move) bool { return !move.Before.Same(move.After) })
	if err != nil || i < 0 {
		return file, false, err
	}
	file.Change = file.moves[i].Inverse()
	return file, true, nil
}

// asLeft returns the session's change to a file as the session left it, which shows nothing that came later.
func (j Journal) asLeft(history []Entry) (change checkpoint.Change, err error) {
	steps := joined(history)
	change = steps[len(steps)-1]
	if change.After, err = j.loaded(change.After); err != nil && change.Before.Kind == checkpoint.Absent {
		change.After, err = checkpoint.Read(change.Path) // What a command created is not kept.
	}
	if err != nil {
		return change, err
	}
	if before, err := j.takeBack(change.After, history); err == nil {
		change.Before = before
	}
	change.Before, err = j.loaded(change.Before)
	return change, err
}

// changedFiles calls visit for each file that still differs, by path, until it returns false.
func (j Journal) changedFiles(match string, visit func(changedFile) bool) error {
	histories, err := j.histories()
	for _, path := range slices.Sorted(maps.Keys(histories)) {
		if !strings.Contains(strings.ToLower(j.Files.Display(path)), strings.ToLower(match)) {
			continue
		}
		// A file that cannot be read, or whose versions have expired, has nothing to show.
		if file, changed, _ := j.compare(histories[path]); changed && !visit(file) {
			break
		}
	}
	return err
}

// hasLines reports whether the change is one of text, and so has hunks.
func (f changedFile) hasLines() bool {
	isText := func(v checkpoint.Version) bool {
		smallFile := v.Kind == checkpoint.File && len(v.Content) <= workspace.MaxFileSize
		return v.Kind == checkpoint.Absent || smallFile && workspace.IsText(v.Content)
	}
	return isText(f.Before) && isText(f.After) && f.Before.Digest != f.After.Digest
}

// edit returns the session's change. Without lines, its sides are descriptions.
func (f changedFile) edit(lines bool) workspace.Edit {
	edit := workspace.Edit{
		Path: f.Path, Before: f.Before.Content, After: f.After.Content,
		Created: f.Before.Kind == checkpoint.Absent, Deleted: f.After.Kind == checkpoint.Absent,
	}
	if !lines {
		edit.Before, edit.After = describe(f.Before), describe(f.After)
	}
	return edit
}

func describe(v checkpoint.Version) []byte {
	switch v.Kind {
	case checkpoint.File:
		size := english.Plural(len(v.Content), "byte", "")
		return fmt.Appendf(nil, "(%s, %v, SHA-256 %.8s)\n", size, v.Mode, v.Digest)
	case checkpoint.Link:
		return fmt.Appendf(nil, "(a link to %s)\n", v.Content)
	case checkpoint.Folder:
		return []byte("(a folder)\n")
	default:
		return nil
	}
}

// Changes compares each file that the session has changed with what it would be otherwise.
func (j Journal) Changes() (changes []state.FileChange, err error) {
	size := 0
	err = j.changedFiles("", func(file changedFile) bool {
		more := len(file.Before.Content) + len(file.After.Content)
		change := j.Files.FileChange(file.edit(file.hasLines() && size+more <= maxListedText))
		if change.Uncertain = file.uncertain; change.Uncertain {
			change.Diff.AddRemark(uncertainMark)
		}
		changes = append(changes, change)
		size += len(change.Before) + len(change.After)
		return true
	})
	return changes, err
}

// Created returns the paths of the files that the session has made, whatever has become of them.
func (j Journal) Created() (paths []string, _ error) {
	entries, err := j.own()
	for _, e := range entries {
		if e.Before.Kind == checkpoint.Absent && e.After.Kind == checkpoint.File {
			paths = append(paths, j.Files.Display(e.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// LastTurnsChanges is Changes for the last turn that changed files.
func (j Journal) LastTurnsChanges() ([]state.FileChange, error) {
	entries, err := j.own()
	if err != nil {
		return nil, err
	}
	last := ""
	j.Unlisted = slices.Clone(j.Unlisted)
	for _, e := range slices.Backward(entries) {
		if last == "" && e.Revert == "" {
			last = e.TurnID
		}
		if last != "" && e.TurnID != last && !slices.Contains(j.Unlisted, e.TurnID) {
			j.Unlisted = append(j.Unlisted, e.TurnID)
		}
	}
	return j.Changes()
}

// Diffs returns the diffs of changes for a notice, with a remark on each that is too long.
func Diffs(changes []state.FileChange) (diffs []state.Diff) {
	room := maxShownPatches
	for _, change := range changes {
		if len(change.Diff.Patch) > room {
			change.Diff.Patch = ""
			change.Diff.Cut = true
			change.Diff.AddRemark("too long to show here")
		}
		room -= len(change.Diff.Patch)
		diffs = append(diffs, change.Diff)
	}
	return diffs
}

// diffs returns what the undo would do to each file that it takes back by default.
func (p Preview) diffs() []state.Diff {
	j := p.journal
	histories := byPath(slices.DeleteFunc(slices.Clone(p.entries), func(e Entry) bool {
		return !e.ConcernsFile() || e.Revert == "" && !takes(e, false, false)
	}))
	var changes []state.FileChange
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		shown := j.Files.Display(name)
		if !has(p.Exact, shown) && !has(p.Meanwhile, shown) {
			continue
		}
		if len(changes) > bound.Entries { // A notice shows no more.
			break
		}
		// A file that cannot be read has nothing to show. The undo itself reports it.
		if file, changed, _ := j.compare(histories[name]); changed {
			file.Change = file.Inverse()
			diff := j.Files.Diff(file.edit(file.hasLines()))
			if file.uncertain {
				diff.AddRemark(uncertainMark)
			}
			changes = append(changes, state.FileChange{Diff: diff})
		}
	}
	return Diffs(changes)
}
