package server

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"agentls/internal/base/rpc"
	"agentls/internal/base/wake"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/bound"
	"agentls/session/state"
)

// feed carries the changes of a connection's sessions to its client. It alone
// waits for a slow client; meanwhile the changes gather in the subscriptions.
type feed struct {
	rpc         *rpc.Conn
	woken       wake.Signal
	listChanged atomic.Bool
	// takeTasks is set once the client watches the tasks.
	takeTasks atomic.Pointer[func() (*state.TaskSummary, []state.TaskEvent)]

	mu            sync.Mutex // Held while sending, which keeps updates in order.
	subscriptions map[string]*session.Subscription
	stopWatching  func()
	closed        bool
}

func newFeed(conn *rpc.Conn) *feed {
	return &feed{rpc: conn, woken: wake.NewSignal(), subscriptions: map[string]*session.Subscription{}}
}

func (f *feed) run(ctx context.Context) {
	for {
		select {
		case <-f.woken:
			f.flush(ctx)
		case <-f.rpc.Gone():
			return
		case <-ctx.Done():
			return
		}
	}
}

// flush sends all that waits. A send fails only when the connection has ended.
func (f *feed) flush(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, subscription := range f.subscriptions {
		if update, ok := subscription.Take(); ok {
			_ = f.rpc.Notify(ctx, string(api.SessionUpdate), bound.Update(update))
		}
	}
	if f.listChanged.Swap(false) {
		_ = f.rpc.Notify(ctx, string(api.SessionListChanged), struct{}{})
	}
	if take := f.takeTasks.Load(); take != nil {
		summary, events := (*take)()
		if summary != nil {
			_ = f.rpc.Notify(ctx, string(api.TasksChanged), summary)
		}
		for _, event := range events {
			_ = f.rpc.Notify(ctx, string(api.TasksEvent), event)
		}
	}
}

// replace makes a subscription the one for its session. A nil one detaches.
func (f *feed) replace(sessionID string, subscription *session.Subscription) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if old, attached := f.subscriptions[sessionID]; attached {
		old.Close()
		delete(f.subscriptions, sessionID)
	}
	switch {
	case subscription == nil:
	case f.closed:
		subscription.Close()
	default:
		f.subscriptions[sessionID] = subscription
		f.woken.Raise()
	}
}

func (f *feed) sessionIDs() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.subscriptions))
}

func (f *feed) watchList(sessions *session.Manager) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopWatching == nil && !f.closed {
		f.stopWatching = sessions.Watch(func() {
			f.listChanged.Store(true)
			f.woken.Raise()
		})
	}
}

func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, subscription := range f.subscriptions {
		subscription.Close()
	}
	if f.stopWatching != nil {
		f.stopWatching()
	}
	f.subscriptions = nil
	f.closed = true
}
