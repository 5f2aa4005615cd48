package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

const maxNewErrors = 20

func writeTool() Tool {
	return define[writeArgs](Tool{
		Name: "write", Kind: state.ToolEdit,
		Description: "Create a file and its folders, or replace all of a file that you have read. " +
			"To change part of a file, use edit.",
		Schema: []byte(`{"type":"object","required":["path","content"],"properties":{
			"path":{"type":"string","description":"From the working folder, or absolute."},
			"content":{"type":"string","description":"The file's whole text."},
			"verbatim":{"type":"boolean","description":"Only when a refusal says so."}}}`),
	})
}

type writeArgs struct {
	Path, Content string
	Verbatim      bool
}

func (a writeArgs) title(c Call) string { return c.display(a.Path) }

func (a writeArgs) run(ctx context.Context, c Call) (Result, error) {
	path := c.resolve(a.Path)
	if err := c.refuseIfDenied(ctx, policy.Edit, a.Path); err != nil {
		return Result{}, err
	}
	before, err := c.Turn.Files.ReadText(path)
	created := errors.Is(err, fs.ErrNotExist)
	if err != nil && !created {
		return Result{}, err
	}
	edit := workspace.Edit{Path: path, Before: before, After: workspace.Overwrite(before, a.Content), Created: created}
	if !created && bytes.Equal(edit.Before, edit.After) {
		result := noChange
		result.seen = []seen.Record{seen.Written(path, before)}
		return result, nil
	}
	if err := cmp.Or(c.checkSeen(edit, c.masker(a.Path, before)), c.checkText(edit, a.Verbatim)); err != nil {
		return Result{}, c.unchanged(path, err)
	}
	result, err := c.propose(ctx, a.Path, edit)
	result.seen = append(result.seen, seen.Written(path, edit.After))
	return result, err
}

var noChange = Result{summary: "no change", Note: "The file already has this text."}

func (c Call) unchanged(path string, cause error) error {
	return fmt.Errorf("%s is unchanged: %w", c.Turn.Files.Display(path), cause)
}

func editTool() Tool {
	return define[editArgs](Tool{
		Name: "edit", Kind: state.ToolEdit,
		Description: "Replace text in a file that you have read. " +
			"The old text must match exactly, indentation included and line numbers left out, and must occur once: " +
			"add lines around it until it does. Several edits in one reply are applied in order.",
		Schema: []byte(`{"type":"object","required":["path","old","new"],"properties":{
			"path":{"type":"string","description":"From the working folder, or absolute."},
			"old":{"type":"string","description":"The text to replace."},
			"new":{"type":"string","description":"The text to put in its place."},
			"all":{"type":"boolean","description":"Replace every occurrence."},
			"verbatim":{"type":"boolean","description":"Only when a refusal says so."}}}`),
	})
}

type editArgs struct {
	Path, Old, New string
	All, Verbatim  bool
}

func (a editArgs) title(c Call) string { return c.display(a.Path) }

func (a editArgs) run(ctx context.Context, c Call) (Result, error) {
	path := c.resolve(a.Path)
	// Whether old text matches tells what a file holds, so a rule against reading counts too.
	for _, kind := range []policy.Kind{policy.Edit, policy.Read} {
		if err := c.refuseIfDenied(ctx, kind, a.Path); err != nil {
			return Result{}, err
		}
	}
	before, err := c.Turn.Files.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, fmt.Errorf("%w; use write to create a file", err)
	}
	if err != nil {
		return Result{}, err
	}
	if err := c.askIfSecret(ctx, a.Path); err != nil {
		return Result{}, err
	}
	after, err := a.replace(string(before), c.masker(a.Path, before))
	if err != nil {
		return Result{}, c.unchanged(path, err)
	}
	edit := workspace.Edit{Path: path, Before: before, After: []byte(after)}
	if bytes.Equal(edit.Before, edit.After) {
		return noChange, nil
	}
	if err := c.checkText(edit, a.Verbatim); err != nil {
		return Result{}, c.unchanged(path, err)
	}
	return c.propose(ctx, a.Path, edit)
}

// replace lets the old text hold masks, since the model copies lines as it saw them.
func (a editArgs) replace(content string, masker secret.Masker) (string, error) {
	if !secret.MayHoldMask(a.Old) {
		return workspace.Replace(content, a.Old, a.New, a.All)
	}
	after, err := workspace.Replace(masker.Mask(content), a.Old, a.New, a.All)
	return masker.Restore(content, after), err
}

// propose applies as much of an edit as is allowed.
func (c Call) propose(ctx context.Context, path string, edit workspace.Edit) (Result, error) {
	request := c.request(policy.Edit, path)
	request.Edits = []workspace.Edit{edit}
	request.Revisable = true
	consent, err := c.Authorize(ctx, request)
	if err != nil {
		return Result{}, err
	}
	edit = consent.Edits[0]
	if consent.Revised && bytes.Equal(edit.Before, edit.After) {
		err = fmt.Errorf("%w by the user, who accepted no part of the edit", policy.ErrDenied)
		return Result{Note: userNote(consent)}, err
	}
	applied, err := c.Turn.Edits.Apply(ctx, edit)
	if err != nil {
		return Result{}, err
	}
	return report(c.Turn.Files, applied, consent), nil
}

// report tells the person and the model what was really applied.
func report(files *workspace.Workspace, applied workspace.Applied, consent session.Consent) Result {
	diff := files.Diff(applied.Edit)
	result := Result{
		summary:   fmt.Sprintf("+%d -%d", diff.Added, diff.Removed),
		diffs:     []state.Diff{diff},
		locations: []state.Location{{Path: diff.Path, Line: applied.FirstLine()}},
	}
	// The model knows a revised edit only from the patch below, so that must be whole.
	if !consent.Revised || !diff.Cut {
		record := seen.Edited(applied.Edit)
		record.Own = !consent.Revised
		result.seen = []seen.Record{record}
	}
	notes := []string{fmt.Sprintf("Edited %s (%s).", diff.Path, result.summary)}
	if diff.Created {
		notes[0] = fmt.Sprintf("Created %s (%s).", diff.Path, english.Plural(diff.Added, "line", ""))
	}
	var remarks []string
	if consent.Revised {
		remarks = append(remarks, "revised")
		notes = append(notes, "The user did not accept your edit as it was. This is all that was applied:\n"+diff.Patch)
	}
	if applied.Merged {
		notes = append(notes,
			"Other lines of the file changed in the meantime, and were kept. Read it before you rely on them.")
	}
	if applied.Unsaved {
		remarks = append(remarks, "not saved")
		notes = append(notes,
			"The user has unsaved changes to this file, so the edit is in their editor's buffer alone. "+
				"The disk differs, and commands do not see the edit until the user saves.")
	}
	if errs := applied.NewErrors; len(errs) > 0 {
		remarks = append(remarks, english.Plural(len(errs), "new error", ""))
		result.Text = "The editor reports new errors after this edit:\n" + describeAll(files, errs, maxNewErrors)
	}
	if len(remarks) > 0 {
		result.remark = strings.Join(remarks, ", ")
		result.summary += ", " + result.remark
	}
	result.Note = paragraphs(append(notes, userNote(consent))...)
	return result
}
