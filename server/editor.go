package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"agentls/server/api"
	"agentls/server/editor"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
)

func editorMethods() []method {
	return append(slices.Concat(commentMethods(), completionMethods()),
		lsp(protocol.MethodTextDocumentDidOpen, (*connection).didOpen),
		documentSync(protocol.MethodTextDocumentDidChange, (*editor.Editor).DidChange),
		lsp(protocol.MethodTextDocumentDidSave, (*connection).didSave),
		documentSync(protocol.MethodTextDocumentDidClose, (*editor.Editor).DidClose),
		lsp(protocol.MethodInitialized, (*connection).initialized),
		lsp(protocol.MethodTextDocumentCodeAction, (*connection).codeActions),
		lsp(protocol.MethodWorkspaceExecuteCommand, (*connection).executeCommand),
		lsp(protocol.MethodWindowWorkDoneProgressCancel, (*connection).cancelProgress),
		serve(api.EditorRewrite, rewriteSelection),
	)
}

// openEditor treats the client as an editor, which it is once it opens a document.
func (c *connection) openEditor() (closeEditor func()) {
	c.editor = editor.New(c.rpc, c.sessions.Hub(), c.peer.Env)
	c.client.Editor = c.editor
	c.actions = editor.NewActions(c.editor, c.sessions, c.input, c.client, func() (*session.Session, error) {
		return c.sessions.Create(c.folder, c.chosen())
	})
	return func() {
		c.editor.Close()
		c.actions.Close()
	}
}

// chosen returns what the flags of `serve` ask for.
func (c *connection) chosen() config.Chosen {
	return config.Chosen{Agent: c.peer.Agent, Model: c.peer.Model, Mode: state.Mode(c.peer.Mode)}
}

func documentSync(name string, handler func(*editor.Editor, editor.SyncParams) error) method {
	return lsp(name, func(c *connection, _ context.Context, params *editor.SyncParams) (any, error) {
		return nil, handler(c.editor, *params)
	})
}

func (c *connection) codeActions(_ context.Context, params *protocol.CodeActionParams) (any, error) {
	return c.actions.CodeActions(params), nil
}

func (c *connection) executeCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	return c.actions.Execute(ctx, params)
}

func (c *connection) cancelProgress(_ context.Context, params *protocol.WorkDoneProgressCancelParams) (any, error) {
	c.actions.CancelProgress(params.Token)
	return nil, nil
}
