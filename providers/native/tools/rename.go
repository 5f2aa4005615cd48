package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/diff"
	"agentls/session"
	"agentls/session/lookup"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxLeft is how many of the lines that keep the old name a rename shows.
const maxLeft = 10

// rename is one edit over all the files that a language server names.
func (q *inquiry) rename(ctx context.Context, newName string) (Result, error) {
	q.query.Strict = true
	q.Describe(func(tool *state.Tool) { tool.Kind = state.ToolEdit })
	word, err := lookup.NewWord(q.query.Name, newName)
	if err != nil {
		return Result{}, fmt.Errorf("no file was changed: %w", err)
	}
	renaming, err := q.planRename(ctx, word)
	if err != nil {
		return Result{}, fmt.Errorf("no file was changed: %w", err)
	}
	files := english.Plural(len(renaming.Edits), "file", "")
	request := session.Request{Title: fmt.Sprintf("Rename %s to %s in %s", q.query.Name, word, files)}
	for _, edit := range renaming.Edits {
		request.Actions = append(request.Actions, q.request(policy.Edit, edit.Path).Actions...)
	}
	result, err := q.hooked(ctx, renaming.Edits, func() (Result, error) {
		return q.propose(ctx, request, renaming.Edits...)
	})
	if err != nil {
		return result, err
	}
	// The model has not seen which places changed, so it must read a file before it replaces the whole.
	result.seen = nil
	done := fmt.Sprintf("Renamed %s in %s.", english.Plural(renaming.Places, "place", ""), files)
	if strings.HasPrefix(result.remark, "revised") { // The note tells what was done.
		done = ""
	}
	result.summary = files + ", " + result.summary
	result.Note = paragraphs(done, result.Note, q.left(ctx))
	if q.sight.restrictsReading() { // A confined server does not see them either.
		result.Note = paragraphs(result.Note, "Files that the user's rules keep from you may still have the old name.")
	}
	return result, nil
}

func (q *inquiry) planRename(ctx context.Context, word string) (r lookup.Renaming, err error) {
	if !q.Turn.Role().Only.Has("edit") {
		return r, fmt.Errorf("%w: a rename is an edit, and you may not edit", policy.ErrDenied)
	}
	symbol, err := q.Find(q.asking, q.query)
	if err != nil {
		return r, err
	}
	if r, err = q.Rename(q.asking, symbol, word); err != nil {
		return r, err
	}
	for _, edit := range r.Edits {
		if err := q.mayRenameIn(ctx, edit); err != nil {
			return r, err
		}
	}
	return r, nil
}

// mayRenameIn holds a file against the rules before any hook or approval shows its text.
func (q *inquiry) mayRenameIn(ctx context.Context, edit workspace.Edit) error {
	if err := q.refuseIfDenied(ctx, policy.Edit, edit.Path); err != nil {
		return err
	}
	if !q.sight.Shows(edit.Path) {
		if _, err := q.Authorize(ctx, q.request(policy.Read, edit.Path)); err != nil {
			return err
		}
	}
	masker := q.masker(edit.Path, edit.Before)
	err := edit.CheckEncoding()
	if masker.Count(string(edit.After)) < masker.Count(string(edit.Before)) {
		err = errors.New("the rename would cut into a secret")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", q.display(edit.Path), err)
	}
	return nil
}

// hooked shows hooks some edits as calls of edit, and makes them unless one objects.
func (c Call) hooked(ctx context.Context, edits []workspace.Edit, apply func() (Result, error)) (Result, error) {
	if c.Hooks == nil {
		return apply()
	}
	parts := make([]Part, len(edits))
	for i, edit := range edits {
		before := workspace.Plain(string(edit.Before))
		var replacements []replacement
		for _, change := range diff.Lines(before, workspace.Plain(string(edit.After))) {
			old := before[change.Start:change.End]
			replacements = append(replacements, replacement{Old: &old, New: &change.New})
		}
		// These types never fail.
		arguments, _ := json.Marshal(map[string]any{"path": c.display(edit.Path), "edits": replacements})
		parts[i] = Part{Tool: "edit", Path: edit.Path, Arguments: arguments}
	}
	return c.Hooks(ctx, parts, apply)
}

// left tells where the old word still stands, since no server sees comments, strings and every build's files.
func (q *inquiry) left(ctx context.Context) string {
	after := inquiry{Call: q.Call, query: q.query, Lookup: lookup.New(q.Turn.Files, nil, q.sight.whole())}
	places := after.Mentions(ctx, q.query.Name)
	if len(places) == 0 {
		return ""
	}
	listed := after.lines(places, maxLeft)
	text := fmt.Sprintf("The old name is still on %s, which the server did not rename:\n%s",
		english.Plural(len(places), "line", ""), &listed.text)
	if listed.more {
		text += "…"
	}
	return strings.TrimSpace(text)
}
