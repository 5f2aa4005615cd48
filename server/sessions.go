package server

import (
	"cmp"
	"context"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/bound"
	"agentls/session/config"
	"agentls/session/state"
)

func newSession(ctx context.Context, c *connection, p api.NewParams) (state.Snapshot, error) {
	create := c.sessions.Create
	if p.Worktree {
		create = func(cwd string, chosen config.Chosen) (*session.Session, error) {
			return c.sessions.CreateInWorktree(c.client, cwd, chosen)
		}
	}
	s, err := create(c.resolve(p.Cwd), config.Chosen{
		Agent: cmp.Or(p.Agent, c.peer.Agent), Model: cmp.Or(p.Model, c.peer.Model), Mode: cmp.Or(p.Mode, state.Mode(c.peer.Mode)),
	})
	if err != nil {
		return state.Snapshot{}, err
	}
	defer s.Release()
	return attach(ctx, c, s, api.AttachParams{})
}

func attach(_ context.Context, c *connection, s *session.Session, p api.AttachParams) (state.Snapshot, error) {
	subscription, snapshot, err := s.Attach(c.client, p.Limit, c.feed.wake)
	if err != nil {
		return snapshot, err
	}
	c.commands.SetAttached(s.ID(), true)
	c.feed.replace(s.ID(), nil)
	// No update may overtake the snapshot that it follows.
	c.rpc.AfterReply(func() { c.feed.replace(s.ID(), subscription) })
	return bound.Snapshot(snapshot), nil
}

func detach(_ context.Context, c *connection, p api.SessionParams) (api.Null, error) {
	c.commands.SetAttached(p.SessionID, false)
	c.feed.replace(p.SessionID, nil)
	return nil, nil
}

func pageItems(_ context.Context, _ *connection, s *session.Session, p api.ItemsParams) (api.ItemsResult, error) {
	items, hasMore, err := s.Items(p.Before, p.Limit)
	return api.ItemsResult{Items: bound.Items(items), HasMore: hasMore}, err
}

func listSessions(_ context.Context, c *connection, p api.ListParams) (api.ListResult, error) {
	if p.Watch {
		c.feed.watchList(c.sessions)
	}
	filter := session.Filter{Query: p.Query, Limit: p.Limit, Unused: !p.Used}
	if p.Cwd != "" {
		filter.Cwd = c.resolve(p.Cwd)
	}
	list := c.sessions.List
	if p.External {
		list = c.sessions.ListAll
	}
	sessions, err := list(filter)
	return api.ListResult{Sessions: sessions}, err
}

func configure(_ context.Context, c *connection, s *session.Session, p api.ConfigureParams) (api.Null, error) {
	if chosen := (config.Chosen{Agent: p.Agent, Model: p.Model, Mode: p.Mode}); chosen != (config.Chosen{}) {
		if err := s.Configure(c.client, chosen); err != nil {
			return nil, err
		}
	}
	if p.Title != "" {
		return nil, s.Rename(p.Title)
	}
	return nil, nil
}

func fork(_ context.Context, _ *connection, s *session.Session, _ api.SessionParams) (state.Session, error) {
	return s.Fork()
}

func deleteSession(_ context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.Null, error) {
	return nil, s.Delete(c.client)
}

func export(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.ExportResult, error) {
	return exportMore(ctx, c, s, api.ExportMoreParams{})
}

func exportMore(_ context.Context, _ *connection, s *session.Session, p api.ExportMoreParams) (api.ExportResult, error) {
	transcript, err := s.Export()
	if err != nil {
		return api.ExportResult{}, err
	}
	markdown, next, err := transcript.Part(p.Cursor, bound.Frame)
	return api.ExportResult{Markdown: markdown, Next: next}, err
}
