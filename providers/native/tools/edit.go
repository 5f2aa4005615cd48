package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"agentls/session/policy"
	"agentls/session/replace"
	"agentls/session/state"
	"agentls/session/workspace"
)

func editTool() Tool {
	return define[editArgs](Tool{
		Name: "edit", Kind: state.ToolEdit,
		Description: "Replace text in a file that you have read. " +
			"Copy the old text exactly, without line numbers. It must occur once: add lines around it until it does.",
		Schema: []byte(`{"type":"object","required":["path"],"properties":{
			"path":{"type":"string"},
			"old":{"type":"string"},
			"new":{"type":"string"},
			"all":{"type":"boolean","description":"Replace every occurrence."},
			"edits":{"type":"array","description":"In place of old and new: several, made in order, all or none.",
				"items":{"type":"object","required":["old","new"],"properties":{
					"old":{"type":"string"},"new":{"type":"string"},"all":{"type":"boolean"}}}},
			"verbatim":{"type":"boolean","description":"Only when a refusal says so."}}}`),
	})
}

// replacement tells a text that is missing from an empty one, which deletes.
type replacement struct {
	Old *string `json:"old"`
	New *string `json:"new"`
	All bool    `json:"all,omitzero"`
}

type editArgs struct {
	Path string
	replacement
	Edits    []replacement
	Verbatim bool
}

func (a editArgs) title(c Call) string { return c.display(c.existing(a.Path)) }

func (a editArgs) edits() (edits []replace.Edit, err error) {
	given := a.Edits
	// Some models fill in every parameter.
	hasOwn := a.Old != nil && *a.Old != "" || a.New != nil && *a.New != ""
	switch {
	case len(given) == 0:
		given = []replacement{a.replacement}
	case hasOwn:
		return nil, errors.New("give old and new, or edits, but not both; nothing was done")
	}
	for _, r := range given {
		if r.Old == nil || r.New == nil {
			return nil, errors.New(`each edit needs both "old" and "new"; nothing was done`)
		}
		edits = append(edits, replace.Edit{Old: *r.Old, New: *r.New, All: r.All || a.All})
	}
	return edits, nil
}

func (a editArgs) run(ctx context.Context, c Call) (Result, error) {
	edits, err := a.edits()
	if err != nil {
		return Result{}, err
	}
	name := c.existing(a.Path)
	path := c.resolve(name)
	before, err := c.readToEdit(ctx, name)
	// Claude Code and Gemini CLI fill a new file in this way.
	if len(edits) == 1 && edits[0].Old == "" && (err == nil && len(before) == 0 || errors.Is(err, fs.ErrNotExist)) {
		return writeArgs{Path: name, Content: edits[0].New, Verbatim: a.Verbatim}.run(ctx, c)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, fmt.Errorf("%w; use write to create a file", c.withNearNames(name, err))
	}
	if err != nil {
		return Result{}, err
	}
	var quoted []string
	for _, e := range edits {
		quoted = append(quoted, e.Old)
	}
	after, note, err := c.rework(name, before, quoted, func(content string) (replace.Outcome, error) {
		return replace.Apply(path, content, edits)
	})
	if err != nil {
		return Result{}, c.unchanged(path, err)
	}
	edit := workspace.Edit{Path: path, Before: before, After: after}
	if bytes.Equal(before, after) {
		return noChange, nil
	}
	if err := c.checkText(edit, a.Verbatim); err != nil {
		return Result{}, c.unchanged(path, err)
	}
	result, err := c.propose(ctx, c.request(policy.Edit, name), edit)
	if err == nil {
		result.Note = paragraphs(result.Note, note)
	}
	return result, err
}
