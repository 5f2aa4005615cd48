package session

import (
	"cmp"
	"context"

	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/rewrite"
	"agentls/session/state"
)

// Rewriter is the settings, rules and secrets with which a selection is rewritten.
type Rewriter interface {
	// Rewrite returns the text to put in place of a selection. No transcript shows it.
	Rewrite(ctx context.Context, c *client.Client, selection rewrite.Selection, instruction string) (string, error)
}

// Rewriter returns one for a client that has no session. It is a session that is never stored.
func (m *Manager) Rewriter(cwd string, chosen config.Chosen) (Rewriter, error) {
	cwd, err := config.RealFolder(cwd)
	if err != nil {
		return nil, err
	}
	return m.newSession(Record{Session: state.Session{ID: random.ID(), Cwd: cwd}, Chosen: chosen}), nil
}

// Rewrite implements Rewriter. A hosted agent cannot give a single answer, so the native one stands in.
func (s *Session) Rewrite(
	ctx context.Context, c *client.Client, selection rewrite.Selection, instruction string,
) (string, error) {
	if err := selection.Check(instruction); err != nil {
		return "", err
	}
	next := s.NextTurn(c, config.Chosen{})
	if next.Hosted() {
		next = s.NextTurn(c, config.Chosen{Agent: config.NativeAgent})
	}
	model, able := next.Agent.(rewrite.Model)
	if next.Err != nil || !able {
		return "", cmp.Or(next.Err, problem.NoModel.Errorf("a rewrite needs a model for the native agent; set one"))
	}
	return selection.Rewrite(ctx, model, s.masks(next.Config), instruction)
}
