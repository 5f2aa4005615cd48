package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentls/session"
	"agentls/session/abridged"
	"agentls/session/patch"
	"agentls/session/policy"
	"agentls/session/replace"
	"agentls/session/workspace"
)

// patchPlan gathers what a patch would do. Each of its parts sees the files as those before it leave them.
type patchPlan struct {
	Call
	// edits has one for each file. One that neither was nor is there counts as both created and deleted.
	edits   []*workspace.Edit
	actions []policy.Action
	notes   []string
}

func (p *patchPlan) take(ctx context.Context, file patch.File) error {
	name := file.Path
	if file.Action == patch.Add {
		return p.add(ctx, name, file.Content)
	}
	edit, err := p.toEdit(ctx, name)
	switch {
	case err != nil:
		return err
	case file.Action == patch.Delete:
		return p.remove(name, edit)
	}
	if err := p.update(name, edit, file.Hunks); err != nil {
		return fmt.Errorf("%s: %w", p.display(name), err)
	}
	if file.MoveTo == "" || p.resolve(file.MoveTo) == edit.Path {
		return nil
	}
	return p.move(ctx, name, edit, file.MoveTo)
}

// planned returns a file's edit. If there is none yet, it starts one from what read gives.
func (p *patchPlan) planned(name string, read func() ([]byte, error)) (*workspace.Edit, error) {
	path := p.resolve(name)
	p.actions = append(p.actions, p.request(policy.Edit, name).Actions...)
	if i := slices.IndexFunc(p.edits, func(e *workspace.Edit) bool { return e.Path == path }); i >= 0 {
		return p.edits[i], nil
	}
	content, err := read()
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, err
	}
	edit := &workspace.Edit{Path: path, Before: content, After: content, Created: missing, Deleted: missing}
	p.edits = append(p.edits, edit)
	return edit, nil
}

func (p *patchPlan) toEdit(ctx context.Context, name string) (*workspace.Edit, error) {
	edit, err := p.planned(name, func() ([]byte, error) { return p.readToEdit(ctx, name) })
	if err == nil && edit.Deleted {
		return nil, p.withNearNames(name, p.Turn.Files.Explain("change", edit.Path, fs.ErrNotExist))
	}
	return edit, err
}

func (p *patchPlan) toWrite(ctx context.Context, name string) (*workspace.Edit, error) {
	if err := p.refuseIfDenied(ctx, policy.Edit, name); err != nil {
		return nil, err
	}
	return p.planned(name, func() ([]byte, error) { return p.Turn.Files.ReadText(p.resolve(name)) })
}

// add is a write, also where the patch has first deleted the file.
func (p *patchPlan) add(ctx context.Context, name, content string) error {
	edit, err := p.toWrite(ctx, name)
	if err != nil {
		return err
	}
	edit.After, edit.Deleted = workspace.Overwrite(edit.Before, content), false
	isMoved := slices.ContainsFunc(p.edits, func(e *workspace.Edit) bool { return e.MovedFrom == edit.Path })
	if !isMoved && !bytes.Equal(edit.Before, edit.After) {
		err = p.checkSeen(*edit, p.masker(name, edit.Before))
	}
	if err := cmp.Or(err, p.checkPatched(*edit)); err != nil {
		return fmt.Errorf("%s: %w", p.display(name), err)
	}
	return nil
}

func (p *patchPlan) update(name string, edit *workspace.Edit, hunks []patch.Hunk) error {
	if len(hunks) == 0 {
		return nil
	}
	var quoted []string
	for _, hunk := range hunks {
		quoted = append(append(quoted, hunk.Anchors...), hunk.Old...)
	}
	after, note, err := p.rework(name, edit.After, quoted, func(content string) (replace.Outcome, error) {
		return patch.Apply(edit.Path, content, hunks)
	})
	if err != nil {
		return err
	}
	step := workspace.Edit{Path: edit.Path, Before: edit.After, After: after}
	edit.After = after
	p.notes = append(p.notes, note)
	return p.checkPatched(step)
}

// checkPatched is checkText for a tool that has no way to say verbatim.
func (p *patchPlan) checkPatched(edit workspace.Edit) error {
	err := p.checkText(edit, false)
	if _, ok := errors.AsType[abridged.Finding](err); ok {
		return fmt.Errorf("%w, in a call of write", err)
	}
	return err
}

func (p *patchPlan) remove(name string, edit *workspace.Edit) error {
	folder, base := filepath.Split(p.expandHome(name))
	info, err := os.Lstat(filepath.Join(p.resolve(folder), base))
	var cause string
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0: // The edit is for the file that it leads to.
		cause = "it is a link; use shell"
	case p.Turn.Rules().Secrecy(folder+base) != policy.Public: // Under another name it would not be secret.
		cause = "it may hold secrets; ask the user"
	case p.Turn.Files.Unsaved(edit.Path):
		cause = "it has unsaved changes in the user's editor"
	default:
		edit.After, edit.Deleted = nil, true
		return nil
	}
	return fmt.Errorf("cannot delete or move %s: %s", name, cause)
}

func (p *patchPlan) move(ctx context.Context, name string, source *workspace.Edit, to string) error {
	target, err := p.toWrite(ctx, to)
	if err != nil {
		return err
	}
	if !target.Deleted {
		return fmt.Errorf("cannot move %s: %s exists; delete it first if you mean to", p.display(name), p.display(to))
	}
	target.After, target.Deleted = source.After, false
	target.MovedFrom = source.MovedFrom
	if !source.Created {
		target.MovedFrom = source.Path
	}
	// A rule about reading the file would not follow it.
	p.actions = append(p.actions, p.request(policy.Read, name).Actions...)
	return p.remove(name, source)
}

// proposal returns what must be allowed, and the edits that change something.
func (p *patchPlan) proposal() (request session.Request, edits []workspace.Edit) {
	var names []string
	for _, edit := range p.edits {
		if edit.Created != edit.Deleted || !bytes.Equal(edit.Before, edit.After) {
			edits = append(edits, *edit)
			names = append(names, p.Turn.Files.Display(edit.Path))
		}
	}
	request.Actions = p.actions
	switch {
	case len(edits) == 2 && edits[1].MovedFrom == edits[0].Path && edits[0].Deleted:
		request.Title = "Move " + names[0] + " to " + names[1]
	case len(edits) > 0 && !slices.ContainsFunc(edits, func(e workspace.Edit) bool { return !e.Deleted }):
		request.Title = "Delete " + listFiles(names)
	case len(p.edits) > 1:
		request.Title = "Edit " + listFiles(names)
	}
	return request, edits
}
