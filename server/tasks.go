package server

import (
	"context"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session/state"
	"agentls/session/tasks"
)

func listTasks(ctx context.Context, c *connection, _ struct{}) (api.TasksResult, error) {
	c.yield(ctx)
	all, err := c.sessions.Tasks.List()
	return api.TasksResult{Tasks: all}, err
}

func watchTasks(_ context.Context, c *connection, p api.WatchParams) (state.TaskSummary, error) {
	board := c.sessions.Tasks
	take := func() (*state.TaskSummary, []state.TaskEvent) { return board.Take(c.client) }
	c.feed.takeTasks.Store(&take)
	attention := tasks.Attention{
		Rows: p.Rows, Away: p.Away, AwayIn: time.Duration(p.AwayInMs) * time.Millisecond, Since: p.Since,
	}
	return board.Watch(c.client, attention, c.feed.woken.Raise), nil
}

func stopTask(ctx context.Context, c *connection, p api.SessionParams) (api.TaskResult, error) {
	jsonrpc2.Async(ctx) // Its programs get a moment to tidy up.
	text, err := c.input.StopTask(ctx, p.SessionID)
	return api.TaskResult{Text: text}, err
}

func landTask(ctx context.Context, c *connection, p api.SessionParams) (api.TaskResult, error) {
	jsonrpc2.Async(ctx) // This client's editor may be asked to change its buffers.
	text, asks, err := c.input.LandTask(ctx, c.client, p.SessionID)
	return api.TaskResult{Text: text, Asks: asks}, err
}
