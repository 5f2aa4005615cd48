package server

import (
	"context"

	"go.lsp.dev/protocol"

	"agentls/server/editor"
	"agentls/session/inline"
	"agentls/session/workspace"
)

func completionMethods() []method {
	return []method{
		lsp(protocol.MethodTextDocumentInlineCompletion, (*connection).inlineCompletion),
		lsp(protocol.MethodWorkspaceDidChangeWorkspaceFolders, (*connection).changeFolders),
	}
}

func (c *connection) openCompletions(life context.Context) {
	c.completions = editor.NewCompletions(life, c.editor, inline.Host{
		Env: c.client.Env, Hub: c.sessions.Hub(), Folder: c.sessions.Folder, Open: c.OpenCompleter,
	})
}

// offerCompletion is the part of initialize that is for inline completion.
func (c *connection) offerCompletion(params *protocol.InitializeParams, capabilities *protocol.ServerCapabilities) {
	if c.peer.FromAgent {
		return
	}
	named, _ := params.WorkspaceFolders.Get()
	folders := editor.Dirs(named)
	// An editor with no folder starts its servers in the home folder, which is no workspace.
	if len(folders) == 0 && !workspace.Holds(workspace.RealPath(c.folder), workspace.RealPath(c.client.Env.Home())) {
		folders = []string{c.folder}
	}
	c.completions.Negotiate(params.Capabilities, folders, capabilities)
}

func (c *connection) inlineCompletion(ctx context.Context, params *protocol.InlineCompletionParams) (any, error) {
	return c.completions.Complete(ctx, params)
}

func (c *connection) changeFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) (any, error) {
	c.editor.ChangeFolders(params.Event)
	c.completions.ChangeFolders(params.Event)
	return nil, nil
}

func (c *connection) didOpen(_ context.Context, params *editor.SyncParams) (any, error) {
	c.completions.Review()
	return nil, c.editor.DidOpen(*params)
}

func (c *connection) didSave(_ context.Context, params *editor.SyncParams) (any, error) {
	c.completions.Saved()
	return nil, c.editor.DidSave(*params)
}
