package tui

import (
	"context"
	"slices"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/board"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

// watch follows the tasks of all sessions.
type watch struct {
	// told is what this server knows of the client, or nil.
	told    *api.WatchParams
	asking  bool
	waiting []string
}

// watchTasks tells the server what the client now needs. One request is in flight at most, so the latest counts.
func (a *app) watchTasks() {
	w := &a.watch
	isBoard := func(s sheet.Sheet) bool { _, ok := s.(*board.Board); return ok }
	wanted := api.WatchParams{Rows: slices.ContainsFunc(a.sheets.stack, isBoard), Away: a.blurred}
	if w.asking || w.told != nil && *w.told == wanted || !a.inSession() || a.offline != "" || a.away || a.closed {
		return
	}
	w.told, w.asking = new(wanted), true
	conn.Go(a.client, api.TasksWatch, wanted, func(summary state.TaskSummary, err error) {
		w.asking = false
		if err == nil { // Else the connection's state shows elsewhere.
			a.tasksChanged(summary)
		}
	})
}

// sayAway runs without the lock, before the process stops. It waits briefly, since nothing is sent after that.
func (a *app) sayAway() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_, _ = conn.Call(ctx, a.client, api.TasksWatch, api.WatchParams{Away: true}) // Suspending matters more.
}

func (a *app) tasksChanged(summary state.TaskSummary) {
	a.watch.waiting = summary.Waiting
	a.tellSheets(sheet.TasksChanged)
}

func (a *app) waitingElsewhere() int {
	if slices.Contains(a.watch.waiting, a.session.ID) {
		return len(a.watch.waiting) - 1
	}
	return len(a.watch.waiting)
}
