package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/state"
)

func undo(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (state.Undone, error) {
	wait, err := s.Undo(c.client)
	if err != nil {
		return state.Undone{}, err
	}
	jsonrpc2.Async(ctx) // This client may be the editor whose buffers must follow.
	result, err := wait()
	return result.Undone, err
}

func revert(ctx context.Context, c *connection, s *session.Session, p api.RevertParams) (api.Null, error) {
	wait, err := s.Revert(c.client, p.Path, p.Line)
	if err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	result, err := wait()
	if result.InEditorAlone {
		c.actions.Inform(result.Notice)
	}
	return nil, err
}
