package server

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/bound"
	"agentls/session/config"
	"agentls/session/state"
)

func open(ctx context.Context, c *connection, p api.OpenParams) (result api.OpenResult, err error) {
	s, err := c.existing(p)
	if err != nil {
		result.Cause = new(problem.From(err))
		if !slices.Contains(p.NewIf, result.Cause.Reason) {
			return result, err
		}
	}
	if s == nil {
		if s, err = c.create(p.NewParams); err == nil {
			s.AdoptDelegate(c.client)
		}
	}
	if err != nil {
		return result, err
	}
	defer s.Release()
	result.Snapshot, err = attach(ctx, c, s, api.AttachParams{Limit: p.Limit})
	if err == nil && p.Only {
		for _, id := range c.feed.sessionIDs() { // The one just attached joins the feed after the reply.
			c.detach(id)
		}
	}
	return result, err
}

// existing acquires the session that the params ask for, or returns nil if they ask for a new one.
func (c *connection) existing(p api.OpenParams) (*session.Session, error) {
	if p.SessionID == "" && p.Latest {
		var err error
		if p.SessionID, err = c.sessions.Latest(c.resolve(p.Cwd), !p.Used); err != nil {
			return nil, err
		}
	}
	if p.SessionID == "" {
		return nil, nil
	}
	s, err := c.sessions.Acquire(p.SessionID)
	if err != nil || !p.Configure {
		return s, err
	}
	if err := c.choose(s, config.Chosen{Agent: p.Agent, Model: p.Model, Mode: p.Mode}); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

func (c *connection) choose(s *session.Session, chosen config.Chosen) error {
	switch {
	case chosen == config.Chosen{}:
		return nil
	case c.peer.FromAgent:
		return refusedToAgents(string(api.SessionConfigure))
	default:
		return s.Configure(c.client, chosen)
	}
}

// create starts a session and acquires it. What the params leave out follows the flags of `serve`.
func (c *connection) create(p api.NewParams) (*session.Session, error) {
	chosen := config.Chosen{
		Agent: cmp.Or(p.Agent, c.peer.Agent),
		Model: cmp.Or(p.Model, c.peer.Model),
		Mode:  cmp.Or(p.Mode, state.Mode(c.peer.Mode)),
	}
	switch {
	case c.peer.FromAgent:
		return nil, refusedToAgents(string(api.SessionNew))
	case p.Worktree:
		return c.sessions.CreateInWorktree(c.client, c.resolve(p.Cwd), chosen)
	default:
		return c.sessions.Create(c.resolve(p.Cwd), chosen)
	}
}

func newSession(ctx context.Context, c *connection, p api.NewParams) (state.Snapshot, error) {
	opened, err := open(ctx, c, api.OpenParams{NewParams: p})
	return opened.Snapshot, err
}

func attach(_ context.Context, c *connection, s *session.Session, p api.AttachParams) (state.Snapshot, error) {
	subscription, snapshot, err := s.Attach(c.client, p.Limit, c.feed.woken.Raise)
	if err != nil {
		return snapshot, err
	}
	c.actions.SetAttached(s.ID(), true)
	c.feed.replace(s.ID(), nil)
	// No update may overtake the snapshot that it follows.
	c.rpc.AfterReply(func() { c.feed.replace(s.ID(), subscription) })
	return bound.Snapshot(snapshot), nil
}

func detach(_ context.Context, c *connection, p api.SessionParams) (api.Null, error) {
	c.detach(p.SessionID)
	return nil, nil
}

func (c *connection) detach(sessionID string) {
	c.actions.SetAttached(sessionID, false)
	c.feed.replace(sessionID, nil)
}
