package server

import (
	"context"

	"agentls/internal/base/random"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/bound"
	"agentls/session/config"
	"agentls/session/state"
)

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
	if err := c.choose(s, config.Chosen{Agent: p.Agent, Model: p.Model, Mode: p.Mode}); err != nil {
		return nil, err
	}
	if p.Title != "" {
		return nil, s.Rename(p.Title)
	}
	return nil, nil
}

func fork(_ context.Context, _ *connection, s *session.Session, _ api.SessionParams) (state.Session, error) {
	return s.Fork(random.ID(), "")
}

func deleteSession(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.Null, error) {
	c.yield(ctx)
	return nil, s.Delete(c.client)
}

func export(ctx context.Context, c *connection, s *session.Session, _ api.SessionParams) (api.ExportResult, error) {
	return exportMore(ctx, c, s, api.ExportMoreParams{})
}

func exportMore(
	_ context.Context, _ *connection, s *session.Session, p api.ExportMoreParams,
) (api.ExportResult, error) {
	transcript, err := s.Export()
	if err != nil {
		return api.ExportResult{}, err
	}
	markdown, next, err := transcript.Part(p.Cursor, bound.Frame)
	return api.ExportResult{Markdown: markdown, Next: next}, err
}
