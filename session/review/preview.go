package review

import (
	"slices"

	"agentls/internal/base/diff"
	"agentls/internal/base/problem"
	"agentls/session/bound"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Preview has what lies behind an approval's diffs. The zero value is that of an approval without any.
type Preview struct {
	files *workspace.Workspace
	// shown are the edits whose hunks the ticks number. accepted lack the unticked ones.
	shown, accepted []workspace.Edit
}

// Preview returns that of an approval which proposes these edits.
func (r Review) Preview(files *workspace.Workspace, proposed []workspace.Edit) Preview {
	if r.files == nil {
		return Preview{files, proposed, proposed}
	}
	return Preview{files, []workspace.Edit{r.amended}, []workspace.Edit{r.accepted}}
}

// Files returns the whole texts, as an answer would apply them now.
func (p Preview) Files() (files []state.FileChange) {
	for _, edit := range p.accepted {
		files = append(files, p.files.FileChange(edit))
	}
	return files
}

// Uncut returns a file's diff with all of its hunks, ticked or not, and all of each line.
func (p Preview) Uncut(path string) (state.Diff, error) {
	i := slices.IndexFunc(p.shown, func(edit workspace.Edit) bool { return p.files.Display(edit.Path) == path })
	if i < 0 {
		return state.Diff{}, problem.InvalidParams.Errorf("this request does not change %.200q", path)
	}
	edit := p.shown[i]
	whole := p.files.Diff(edit)
	patch := diff.Uncut(string(edit.Before), string(edit.After), bound.Text)
	whole.Patch, whole.Cut = patch.Text, patch.Cut
	return whole, nil
}
