package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/commands"
)

func listAttempts(
	ctx context.Context, c *connection, s *session.Session, _ api.SessionParams,
) (api.AttemptsResult, error) {
	jsonrpc2.Async(ctx) // It may have to ask git.
	set, check, rows, err := c.input.Attempts(ctx, s, c.client)
	return api.AttemptsResult{Prompt: set.Prompt, Check: check, Attempts: rows}, err
}

func diffAttempt(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.PatchResult, error) {
	jsonrpc2.Async(ctx)
	shown, err := commands.WorktreeDiff(ctx, s, c.client)
	if shown.Notice == nil { // It only says that there are no changes.
		return api.PatchResult{}, err
	}
	return api.PatchResult{Patch: shown.Text + "\n"}, err
}
