package acp

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// readFile serves a file as the person sees it, unsaved changes included.
func (x *exchange) readFile(ctx context.Context, asked sdk.ReadTextFileRequest) (any, error) {
	files := x.turn.Files
	path := files.Resolve(asked.Path)
	actions := x.turn.FileActions(policy.Read, asked.Path)
	for i := range actions {
		actions[i].Masked = true
	}
	tool := state.Tool{Name: "read", Kind: state.ToolRead, Title: files.Display(path)}
	run, err := x.authorize(ctx, tool, session.Request{Actions: actions})
	if err != nil {
		return nil, err
	}
	content, err := files.ReadText(path)
	finishRun(run, err)
	missing := errors.Is(err, fs.ErrNotExist)
	if missing && !x.process.missingIsEmpty {
		return nil, sdk.NewRequestError(codeNotFound, "Resource not found: "+err.Error(), nil)
	}
	if err != nil && !missing {
		return nil, err
	}
	if !x.process.readsToWrite {
		x.known.read(path, content)
	}
	masked := x.turn.Masks.MaskerFor(path, string(content)).Mask(string(content))
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.unsaved, path)
	if files.Unsaved(path) {
		x.unsaved[path] = content
	}
	lines := strings.SplitAfter(masked, "\n")
	lines = lines[min(max(orZero(asked.Line)-1, 0), int64(len(lines))):]
	if asked.Limit != nil {
		lines = lines[:min(max(*asked.Limit, 0), int64(len(lines)))]
	}
	return sdk.ReadTextFileResponse{Content: strings.Join(lines, "")}, nil
}

// writeFile makes an edit as the native agent does: through the editor, and keeping what the person has typed.
func (x *exchange) writeFile(ctx context.Context, asked sdk.WriteTextFileRequest) (any, error) {
	files := x.turn.Files
	edit, err := x.editFor(files.Resolve(asked.Path), asked.Content)
	if err != nil || !edit.Created && bytes.Equal(edit.Before, edit.After) {
		return struct{}{}, err
	}
	tool := state.Tool{Name: "write", Kind: state.ToolEdit, Title: files.Display(edit.Path)}
	request := session.Request{Actions: x.turn.FileActions(policy.Edit, asked.Path), Edits: []workspace.Edit{edit}}
	if err := x.checkWrite(request); err != nil {
		finishRun(x.turn.StartTool(tool), err)
		return nil, err
	}
	tool.Diffs = []state.Diff{files.Diff(edit)}
	run, err := x.authorize(ctx, tool, request)
	if err != nil {
		return nil, err
	}
	if run != nil { // Otherwise that came with the agent's request for permission.
		x.beforeEdits(ctx, request.Edits)
	}
	applied, err := x.turn.Edits.Apply(ctx, edit)
	finishRun(run, err)
	if err == nil {
		x.known.edited(edit)
		x.root().turn.Errors.Reported(edit)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if applied.Unsaved {
		x.unsaved[edit.Path] = edit.After
	}
	return struct{}{}, err
}

// editFor starts from the text that the agent saw. That is the disk's, unless it read a buffer through us.
func (x *exchange) editFor(path, content string) (workspace.Edit, error) {
	before, err := x.turn.Files.ReadText(path)
	if x.turn.Files.Unsaved(path) {
		x.mu.Lock()
		seen, ok := x.unsaved[path]
		x.mu.Unlock()
		if ok {
			before = seen
		} else if disk, err := os.ReadFile(path); err == nil {
			before = disk
		}
	}
	// The lines that the agent has left alone get their secrets back.
	content = x.turn.Masks.MaskerFor(path, string(before)).Restore(string(before), content)
	edit := workspace.Edit{Path: path, Before: before, After: workspace.Overwrite(before, content)}
	if errors.Is(err, fs.ErrNotExist) {
		edit.Created = true
		return edit, nil
	}
	return edit, err
}
