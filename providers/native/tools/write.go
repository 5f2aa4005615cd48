package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"

	"agentls/session/policy"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

func writeTool() Tool {
	return define[writeArgs](Tool{
		Name: "write", Kind: state.ToolEdit,
		Description: "Create a file and its folders, or replace all of a file that you have read. " +
			"To change part of a file, use edit.",
		Schema: []byte(`{"type":"object","required":["path","content"],"properties":{
			"path":{"type":"string"},
			"content":{"type":"string"},
			"verbatim":{"type":"boolean","description":"Only when a refusal says so."}}}`),
	})
}

type writeArgs struct {
	Path, Content string
	Verbatim      bool
}

func (a writeArgs) title(c Call) string { return c.display(c.existing(a.Path)) }

func (a writeArgs) run(ctx context.Context, c Call) (Result, error) {
	a.Path = c.existing(a.Path)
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
	result, err := c.propose(ctx, c.request(policy.Edit, a.Path), edit)
	result.seen = append(result.seen, seen.Written(path, edit.After))
	return result, err
}
