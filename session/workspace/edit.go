package workspace

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/diff"
	"agentls/internal/base/problem"
	"agentls/session/bound"
	"agentls/session/state"
)

// Edit is a change to one file, as its whole content before and after.
type Edit struct {
	// Path is absolute, with links resolved.
	Path          string
	Before, After []byte
	Created       bool
	Deleted       bool
	// MovedFrom is the file whose place a created one takes. It hands on its mode.
	MovedFrom string
}

// Change replaces the bytes from Start up to End with New.
type Change = diff.Change

// Diff returns an edit as clients show it.
func (w *Workspace) Diff(e Edit) state.Diff {
	patch := diff.Unified(string(e.Before), string(e.After), bound.Patch)
	return state.Diff{
		Path: w.Display(e.Path), Patch: patch.Text, Cut: patch.Cut,
		Added: patch.Added, Removed: patch.Removed, Created: e.Created, Deleted: e.Deleted,
	}
}

// FileChange returns an edit with both whole texts, for an editor's diff view.
func (w *Workspace) FileChange(e Edit) state.FileChange {
	return state.FileChange{Diff: w.Diff(e), Before: preview(e.Before), After: preview(e.After)}
}

func preview(content []byte) string { return strings.ToValidUTF8(Plain(string(content)), "\uFFFD") }

// FirstLine returns the first line that the edit changes, counting from 1.
func (e Edit) FirstLine() int {
	return lineAt(string(e.Before), diff.CommonPrefix(string(e.Before), string(e.After)))
}

// Revise returns what a person accepted of an edit: some of its hunks, content of
// their own, or all of it.
func (e Edit) Revise(answer state.Answer) (Edit, error) {
	switch {
	case answer.Content != nil && answer.Hunks != nil:
		return e, problem.InvalidParams.Errorf("give hunks or content, not both")
	case answer.Content != nil:
		return e.amend(*answer.Content)
	case answer.Hunks != nil:
		return e.only(answer.Hunks)
	}
	return e, nil
}

// amend puts a person's own text in place of the proposed one.
func (e Edit) amend(content string) (Edit, error) {
	if Plain(content) == preview(e.After) {
		return e, nil
	}
	like := e.Before
	if utf8.Valid(like) && !bytes.Contains(like, []byte("\n")) { // Only the proposal tells how lines end.
		like = e.After
	}
	amended := e
	amended.After = []byte(keepBytes(content, string(like)))
	if err := amended.CheckEncoding(); err != nil {
		return e, problem.InvalidParams.Errorf("%v", err)
	}
	return amended, nil
}

func (e Edit) only(accepted []int) (Edit, error) {
	before := string(e.Before)
	hunks := diff.Hunks(before, string(e.After))
	wanted := make([]bool, len(hunks))
	for _, n := range accepted {
		if n < 0 || n >= len(hunks) {
			return e, problem.InvalidParams.Errorf("the edit has no hunk %d; its %d are numbered from 0", n, len(hunks))
		}
		wanted[n] = true
	}
	var changes []Change
	for n, hunk := range hunks {
		if wanted[n] {
			changes = append(changes, hunk.Changes...)
		}
	}
	e.After = []byte(diff.Apply(before, changes))
	return e, nil
}
