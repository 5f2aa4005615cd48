package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

var noChange = Result{summary: "no change", Note: "The file already has this text."}

func (c Call) unchanged(path string, cause error) error {
	return fmt.Errorf("%s is unchanged: %w", c.Turn.Files.Display(path), cause)
}

// propose applies as much of some edits as is allowed, with one approval.
func (c Call) propose(ctx context.Context, request session.Request, edits ...workspace.Edit) (Result, error) {
	if c.AfterFailure {
		return Result{}, errors.New("not applied, since an earlier edit of this file failed; send both again")
	}
	request.Edits = edits
	request.Revisable = !edits[0].Deleted
	if !edits[0].Created {
		c.prepareForEdit(edits[0].Path)
	}
	consent, err := c.Authorize(ctx, request)
	if err != nil {
		return Result{}, err
	}
	if edit := consent.Edits[0]; consent.Revised && bytes.Equal(edit.Before, edit.After) {
		err = fmt.Errorf("%w by the user, who accepted no part of the edit", policy.ErrDenied)
		return Result{Note: userNote(consent)}, err
	}
	baseline := c.Turn.Errors.Before(ctx, consent.Edits)
	applied, err := c.Turn.Edits.ApplyAll(ctx, consent.Edits)
	if err != nil {
		return Result{}, err
	}
	c.Turn.Errors.Made(baseline, consent.Edits)
	return report(c.Turn.Files, applied, consent), nil
}

// report tells the person and the model what was really applied.
func report(files *workspace.Workspace, all []workspace.Applied, consent session.Consent) (result Result) {
	var notes, remarks []string
	added, removed := 0, 0
	for _, applied := range all {
		diff := files.Diff(applied.Edit)
		added += diff.Added
		removed += diff.Removed
		result.add(applied, diff, consent.Revised)
		notes = append(notes, describeEdit(files, applied, diff, consent.Revised))
	}
	if consent.Revised {
		remarks = append(remarks, "revised")
	}
	if slices.ContainsFunc(all, func(applied workspace.Applied) bool { return applied.Unsaved }) {
		remarks = append(remarks, "not saved")
	}
	result.remark = strings.Join(remarks, ", ")
	result.summary = strings.Join(append([]string{fmt.Sprintf("+%d -%d", added, removed)}, remarks...), ", ")
	result.Note = paragraphs(strings.Join(notes, "\n"), userNote(consent))
	return result
}

// add gives a result one more file that was changed.
func (r *Result) add(applied workspace.Applied, diff state.Diff, revised bool) {
	r.diffs = append(r.diffs, diff)
	if applied.Deleted {
		return
	}
	r.locations = append(r.locations, state.Location{Path: diff.Path, Line: applied.FirstLine()})
	// The model knows a revised edit only from its patch, so that must be whole. A moved file it may never have read.
	if (!revised || !diff.Cut) && applied.MovedFrom == "" {
		record := seen.Edited(applied.Edit)
		record.Own = !revised
		r.seen = append(r.seen, record)
	}
}

func describeEdit(files *workspace.Workspace, applied workspace.Applied, diff state.Diff, revised bool) string {
	notes := []string{fmt.Sprintf("Edited %s (+%d -%d).", diff.Path, diff.Added, diff.Removed)}
	switch {
	case applied.MovedFrom != "":
		notes[0] = fmt.Sprintf("Created %s from %s.", diff.Path, files.Display(applied.MovedFrom))
	case diff.Created:
		notes[0] = fmt.Sprintf("Created %s (%s).", diff.Path, english.Plural(diff.Added, "line", ""))
	case diff.Deleted:
		notes[0] = fmt.Sprintf("Deleted %s.", diff.Path)
	}
	if revised {
		notes = append(notes, "The user did not accept your edit as it was. This is all that was applied:\n"+diff.Patch)
	}
	if applied.Merged {
		notes = append(notes,
			"Other lines of the file changed in the meantime, and were kept. Read it before you rely on them.")
	}
	if applied.Unsaved {
		notes = append(notes,
			"The user has unsaved changes to "+diff.Path+", so the edit is in their editor's buffer alone. "+
				"The disk differs, and commands do not see the edit until the user saves.")
	}
	return paragraphs(notes...)
}
