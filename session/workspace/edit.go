package workspace

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentls/session/state"
)

// Edit is a change to one file, as its whole content before and after.
type Edit struct {
	// Path is absolute, with links resolved.
	Path          string
	Before, After []byte
	Created       bool
	Deleted       bool
}

// Change replaces the bytes from Start up to End with New.
type Change = udiff.Edit

// Diff returns an edit as clients show it.
func (w *Workspace) Diff(e Edit) state.Diff {
	unified := e.unified()
	diff := state.Diff{Path: w.Display(e.Path), Created: e.Created, Deleted: e.Deleted}
	for _, hunk := range unified.Hunks {
		for i, line := range hunk.Lines {
			hunk.Lines[i].Content = strings.ToValidUTF8(Plain(line.Content), "\uFFFD")
			switch line.Kind {
			case udiff.Insert:
				diff.Added++
			case udiff.Delete:
				diff.Removed++
			case udiff.Equal:
			}
		}
	}
	diff.Patch = strings.TrimPrefix(unified.String(), "--- \n+++ \n")
	return diff
}

// FileChange returns an edit with both whole texts, for an editor's diff view.
func (w *Workspace) FileChange(e Edit) state.FileChange {
	return state.FileChange{Diff: w.Diff(e), Before: preview(e.Before), After: preview(e.After)}
}

func preview(content []byte) string { return strings.ToValidUTF8(Plain(string(content)), "\uFFFD") }

// FirstLine returns the first line that the edit changes, counting from 1.
func (e Edit) FirstLine() int {
	return lineAt(string(e.Before), commonPrefix(string(e.Before), string(e.After)))
}

// Revise returns what a person accepted of an edit: some of its hunks, content of
// their own, or all of it.
func (e Edit) Revise(answer state.Answer) (Edit, error) {
	switch {
	case answer.Content != nil && answer.Hunks != nil:
		return e, state.ReasonInvalidParams.Errorf("give hunks or content, not both")
	case answer.Content != nil:
		e.After = []byte(conform(keepInvalidBytes(*answer.Content, string(e.Before), string(e.After)), string(e.After)))
	case answer.Hunks != nil:
		return e.only(answer.Hunks)
	}
	return e, nil
}

// keepInvalidBytes restores the lines of the sources that a preview or a model could not be shown as they are.
func keepInvalidBytes(content string, sources ...string) string {
	if !strings.Contains(content, "\uFFFD") {
		return content
	}
	originals := map[string]string{}
	for _, source := range sources {
		for line := range strings.SplitSeq(Plain(source), "\n") {
			originals[preview([]byte(line))] = line
		}
	}
	lines := strings.Split(Plain(content), "\n")
	for i, line := range lines {
		if original, ok := originals[line]; ok {
			lines[i] = original
		}
	}
	return strings.Join(lines, "\n")
}

func (e Edit) only(accepted []int) (Edit, error) {
	hunks := e.unified().Hunks
	for _, n := range accepted {
		if n < 0 || n >= len(hunks) {
			return e, state.ReasonInvalidParams.Errorf("the edit has no hunk %d; its %d are numbered from 0", n, len(hunks))
		}
	}
	lines := slices.Collect(strings.Lines(string(e.Before)))
	var after []string
	next := 0
	for n, hunk := range hunks {
		if !slices.Contains(accepted, n) {
			continue
		}
		after = append(after, lines[next:hunk.FromLine-1]...)
		next = hunk.FromLine - 1
		for _, line := range hunk.Lines {
			if line.Kind != udiff.Delete {
				after = append(after, line.Content)
			}
			if line.Kind != udiff.Insert {
				next++
			}
		}
	}
	e.After = []byte(strings.Join(append(after, lines[next:]...), ""))
	return e, nil
}

func (e Edit) unified() udiff.UnifiedDiff {
	before := string(e.Before)
	// The only error is for changes that overlap, which a diff's do not.
	unified, _ := udiff.ToUnifiedDiff("", "", before, lineChanges(before, string(e.After)), udiff.DefaultContextLines)
	return unified
}

var errConflict = errors.New("it changed in the meantime, in the same lines; nothing was written, so read it again")
