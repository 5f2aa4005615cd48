package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/state"
)

// trustOption is the option of setup/choose that trusts the session's folder.
const trustOption = "trust"

func trust(_ context.Context, c *connection, p api.TrustParams) (api.TrustResult, error) {
	files, err := c.sessions.Trust(c.client, c.resolve(p.Cwd))
	return api.TrustResult{Files: files}, err
}

func setupOptions(
	ctx context.Context, c *connection, s *session.Session, _ api.SessionParams,
) (api.SetupOptionsResult, error) {
	jsonrpc2.Async(ctx) // Local servers are asked for their models.
	return api.SetupOptionsResult{Options: s.SetupOptions(ctx, c.client)}, ctx.Err()
}

func setupDialog(ctx context.Context, c *connection, s *session.Session, p api.DialogParams) (api.Dialog, error) {
	switch p.Reason {
	case problem.Untrusted:
		return api.Dialog{
			Title: "Trust this folder's settings?",
			Text: "They can run programs, allow commands and choose where your code is sent. " +
				"Read them first, in " + s.Info().Folder() + ".",
			Options: []state.SetupOption{{ID: trustOption, Label: "Trust them as they are now"}},
			Decline: "Go on without them",
		}, nil
	case problem.NoModel:
		found, err := setupOptions(ctx, c, s, api.SessionParams{})
		return api.Dialog{
			Title:     "Choose a model or an agent",
			Text:      "The choice is remembered. For a tour without a model, run: agentls demo",
			Options:   found.Options,
			KeyPrompt: "Paste the API key; it goes into the system keyring",
		}, err
	default:
		return api.Dialog{}, problem.InvalidParams.Errorf("no dialog settles %q; use noModel or untrusted", p.Reason)
	}
}

func chooseSetup(ctx context.Context, c *connection, s *session.Session, p api.SetupChooseParams) (api.Null, error) {
	if p.OptionID == trustOption {
		_, err := c.sessions.Trust(c.client, s.Info().Cwd)
		return nil, err
	}
	jsonrpc2.Async(ctx) // The keyring may ask the person to unlock it.
	return nil, s.ChooseSetup(ctx, c.client, p.OptionID, p.Key)
}
