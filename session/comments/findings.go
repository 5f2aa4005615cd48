package comments

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/safetext"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Finding is a reviewer's remark, with its place as the reviewer gave it.
type Finding struct {
	Path string
	// Line and EndLine may be 0, or lie past the file's end.
	Line, EndLine int
	// Code is the text at Line, or "".
	Code     string
	Severity int
	Text     string
}

// Unplaced is a finding that has not become a comment.
type Unplaced struct {
	Finding
	Why string
}

// Propose makes comments of findings on some changes. It returns their ids, also of those that were there already.
func (b Book) Propose(author string, findings []Finding, changes []state.FileChange) (ids []string, left []Unplaced) {
	const full = "the session holds too many"
	var made []comment
	for _, f := range findings {
		if len(made) == Max {
			left = append(left, Unplaced{f, full})
		} else if c, found := b.onFinding(f, changes); found {
			c.Author, c.Proposed = author, true
			made = append(made, c)
		} else {
			left = append(left, Unplaced{f, "there is no such file here"})
		}
	}
	_ = b.change(func(all []comment) ([]comment, error) { // Only an edit can fail.
		for _, c := range b.followed(made) { // The files may have changed while they were read.
			same := func(old comment) bool { return old.Path == c.Path && old.Line == c.Line && old.Text == c.Text }
			if i := slices.IndexFunc(all, same); i >= 0 {
				ids = append(ids, all[i].ID)
			} else if len(all) < Max {
				all, ids = append(all, c), append(ids, c.ID)
			} else {
				left = append(left, Unplaced{Finding{Path: c.Path, Line: c.Line, Text: c.Text}, full})
			}
		}
		return all, nil
	})
	return ids, left
}

// onFinding makes a comment on the lines that a finding means, in the text that the reviewer was shown.
func (b Book) onFinding(f Finding, changes []state.FileChange) (_ comment, found bool) {
	name, found := b.meant(f.Path, changes)
	if !found {
		return comment{}, false
	}
	text, _ := b.read(name)
	draft := state.Comment{Path: name, Severity: f.Severity, Text: cut.Head(safetext.Text(f.Text), MaxText)}
	if i := slices.IndexFunc(changes, func(c state.FileChange) bool { return c.Diff.Path == name }); i >= 0 {
		// A single line may only describe the file.
		if shown := fileOf(changes[i].After); len(shown.lines) > 1 {
			text = shown
		}
		draft.Removed = changes[i].Diff.Deleted
	}
	last := max(1, len(text.lines))
	draft.Line = lineOf(f, text.lines)
	draft.EndLine = min(draft.Line+min(f.EndLine-f.Line, maxLines-1), last)
	c, err := b.onLines(draft, text)
	return c, err == nil
}

// lineOf returns a finding's line. Models quote better than they count, so the nearest line with its code wins.
func lineOf(f Finding, lines []string) int {
	given := max(1, min(f.Line, len(lines)))
	code := strings.TrimSpace(cut.FirstLine(f.Code))
	if code == "" || len(lines) == 0 || strings.Contains(lines[given-1], code) {
		return given
	}
	at, score := best(len(lines)-1, given-1, func(at int) int {
		if strings.TrimSpace(lines[at]) == code {
			return 1
		}
		return 0
	})
	if score == 0 {
		return given
	}
	return at + 1
}

// meant returns the file that a reviewer's path means: one of the changes, or else another in the folder.
func (b Book) meant(written string, changes []state.FileChange) (name string, found bool) {
	written = strings.TrimPrefix(strings.Trim(written, "`'\" "), "file://")
	name = b.name(strings.ReplaceAll(written, `\`, "/"))
	files := b.Source.Journal.Files
	var alike []string
	for _, change := range changes {
		switch changed := change.Diff.Path; {
		case changed == name:
			return name, true
		// It may have git's a/ or b/ or the repository's folders before it, or lack its own.
		case strings.HasSuffix(name, "/"+changed), strings.HasSuffix(changed, "/"+name):
			alike = append(alike, changed)
		}
	}
	bare := strings.TrimPrefix(strings.TrimPrefix(name, "a/"), "b/")
	for _, other := range []string{name, bare} {
		if _, err := files.Read(files.Resolve(other)); err == nil && filepath.IsLocal(other) {
			return other, workspace.Holds(files.Root(), files.Resolve(other))
		}
	}
	if slices.Contains(alike, bare) { // It is deleted.
		return bare, true
	}
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}
