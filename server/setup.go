package server

import (
	"context"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/found"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/setup"
	"agentls/session/state"
)

// These start the options of setup/choose that answer the question of trust. The seal of what was shown follows.
const (
	trustOption    = "trust"
	distrustOption = "distrust"
)

func trust(_ context.Context, c *connection, p api.TrustParams) (api.TrustResult, error) {
	cwd := c.resolve(p.Cwd)
	files, err := c.sessions.Trust(c.client, cwd, "")
	if err != nil {
		return api.TrustResult{}, err
	}
	folder, err := c.sessions.Folder(cwd)
	if err != nil {
		return api.TrustResult{}, err
	}
	all, err := c.sessions.Setup(c.client, folder)
	return api.TrustResult{Files: files, Broken: c.linesOf(folder, all, found.Broken)}, err
}

// linesOf returns a line for each of a folder's files that is in a state.
func (c *connection) linesOf(folder config.Folder, files []found.File, wanted found.State) (lines []string) {
	view := setup.View{Dir: folder.Origin, Home: folder.Place(c.client.Env).Home}
	for _, file := range files {
		if file.State == wanted {
			lines = append(lines, view.Line(file))
		}
	}
	return lines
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
		return trustDialog(c, s)
	case problem.NoModel:
		offered, err := setupOptions(ctx, c, s, api.SessionParams{})
		return api.Dialog{
			Title:     "Choose a model or an agent",
			Text:      "The choice is remembered. For a tour without a model, run: agentls demo",
			Options:   offered.Options,
			KeyPrompt: "Paste the API key",
		}, err
	default:
		return api.Dialog{}, problem.InvalidParams.Errorf("no dialog settles %q; use noModel or untrusted", p.Reason)
	}
}

func trustDialog(c *connection, s *session.Session) (api.Dialog, error) {
	seal, err := s.Folder().Seal(c.client.Env) // First, so that it covers no more than the list names.
	if err != nil {
		return api.Dialog{}, err
	}
	// No file of the agent's waits for trust, and a search for those would hold up the question.
	files, err := setup.Files(s.Folder(), c.client.Env, func(config.Config) []found.File { return nil })
	waiting := c.linesOf(s.Folder(), files, found.Waiting)
	return api.Dialog{
		Title: "Trust this folder's settings?",
		Text: "They can run programs, allow commands and choose where your code is sent. " +
			"Read them first, in " + s.Info().Folder() + ":\n• " + strings.Join(waiting, "\n• "),
		Options: []state.SetupOption{{ID: trustOption + seal, Label: "Trust them as they are now"}},
		Decline: "Go on without them", DeclineID: distrustOption + seal, Declined: s.Folder().Declined(seal),
		Done: "Trusted. /setup lists what is in use.",
	}, err
}

// chooseSetup also goes on with a prompt that was sent before there was a model, once there is one.
func chooseSetup(ctx context.Context, c *connection, s *session.Session, p api.SetupChooseParams) (api.Null, error) {
	return nil, c.input.SetUp(s, c.client, func() error { return applyChoice(ctx, c, s, p.SetupChoice) })
}

func applyChoice(ctx context.Context, c *connection, s *session.Session, choice state.SetupChoice) error {
	if seal, trusts := strings.CutPrefix(choice.OptionID, trustOption); trusts {
		_, err := c.sessions.Trust(c.client, s.Info().Cwd, seal)
		return err
	}
	if seal, declines := strings.CutPrefix(choice.OptionID, distrustOption); declines {
		return s.Folder().Decline(seal)
	}
	jsonrpc2.Async(ctx) // The keyring may ask the person to unlock it.
	told, err := s.ChooseSetup(ctx, c.client, choice)
	if err == nil && told != "" {
		s.Notify(state.Item{Kind: state.ItemNotice, Status: state.ItemDone, Text: told})
	}
	return err
}
