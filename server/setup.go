package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session"
)

func trust(_ context.Context, c *connection, p api.TrustParams) (api.TrustResult, error) {
	files, err := c.sessions.Trust(c.client, c.resolve(p.Cwd))
	return api.TrustResult{Files: files}, err
}

func setupOptions(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.SetupOptionsResult, error) {
	jsonrpc2.Async(ctx) // Local servers are asked for their models.
	return api.SetupOptionsResult{Options: s.SetupOptions(ctx, c.client)}, ctx.Err()
}

func chooseSetup(ctx context.Context, c *connection, s *session.Session, p api.SetupChooseParams) (api.Null, error) {
	jsonrpc2.Async(ctx) // The keyring may ask the person to unlock it.
	return nil, s.ChooseSetup(ctx, c.client, p.OptionID, p.Key)
}
