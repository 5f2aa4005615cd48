// Package tasks is the one view of all that runs, waits or has work to land. Each open session has a [Tracker],
// which posts its row and its news on the [Board]. So a list takes no session's lock, and opens and saves none.
package tasks

import (
	"cmp"
	"context"
	"sync"

	"agentls/internal/base/guarded"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/stored"
)

// Record is what is stored of a session.
type Record struct {
	Session state.Session `json:"session"`
	Values  stored.Values `json:",embed"` //nolint:staticcheck // It does not know this option of JSON v2.
}

// Store has the sessions that are closed.
type Store interface {
	// Tasks returns the sessions that are not idle, have work to land, or have a value under MarkKey.
	Tasks() ([]Record, error)
	// Revision changes whenever another process has written.
	Revision() (int64, error)
}

// Manager is what the board needs of the sessions' manager.
type Manager interface {
	// With keeps a session open during use.
	With(id string, use func(Session)) error
	// Go runs work in the background, unless the server is stopping. The server stays meanwhile.
	Go(work func(context.Context))
	// Notifier returns the means to run notify.command for an event, as a client's settings have it.
	Notifier(*client.Client, state.TaskEvent) Notifier
	// CountEarlierWork counts the work in the worktrees that an earlier agentls has made, which did not.
	CountEarlierWork()
}

// Board has the rows of all tasks, and tells watchers what becomes of them.
type Board struct {
	store   Store
	manager Manager
	// recover deals, once, with what the server before has left.
	recover func()

	state  guarded.Value[board]
	closed guarded.Value[closedRows]
	// telling keeps a parent from being told the same twice.
	telling sync.Mutex
}

// board is the part that sessions change under their own locks. Nothing slow is done with it held.
type board struct {
	// entries are the open sessions, listed or not, and the agents that run as programs of their own.
	entries map[string]*entry
	// closedLately stands over the cache of closed sessions. It has nil for one that is no longer listed.
	closedLately map[string]*state.Task
	audience
}

type entry struct {
	task state.Task
	// counted is what its journal says that it has changed.
	counted state.Lines
	jobs    []Job
	// viewers are the person's clients that are attached to it.
	viewers []*client.Client
	// mayBeCached tells that it has been in a state that a closed session is listed for.
	mayBeCached bool
	// unheard is news of a question for which notify.command has not run.
	unheard *news
}

// NewBoard returns an empty board.
func NewBoard(store Store, manager Manager) *Board {
	b := &Board{store: store, manager: manager}
	b.recover = sync.OnceFunc(b.settleInterrupted)
	b.state.With(func(s *board) {
		s.entries = map[string]*entry{}
		s.closedLately = map[string]*state.Task{}
		s.watchers = map[*client.Client]*watcher{}
	})
	return b
}

// Find returns the row of an open session, listed or not, or of an agent that runs as a program of its own.
func (b *Board) Find(id string) (task state.Task, found bool) {
	b.state.With(func(s *board) {
		if e := s.entries[id]; e != nil {
			task, found = e.row(), true
		}
	})
	return task, found
}

// change changes an entry, which it adds if need be, and tells the watchers.
func (b *Board) change(id string, change func(*entry)) {
	b.state.With(func(s *board) {
		e := s.entries[id]
		if e == nil {
			e = &entry{task: state.Task{State: state.TaskDone}}
			s.entries[id] = e
		}
		before := e.row()
		change(e)
		e.mayBeCached = e.mayBeCached || e.task.CanLand || e.task.State == state.TaskFailed
		if e.task.State != state.TaskWaiting {
			e.unheard = nil
		}
		if serves(before) != serves(e.task) {
			b.timeAbandonment(s)
		}
		b.changed(s, before, e.row())
	})
}

// remove takes an entry away. What is left is its row as a closed session, or nil if it has none.
func (b *Board) remove(id string, left *state.Task) {
	b.state.With(func(s *board) {
		e := s.entries[id]
		if e == nil {
			return
		}
		delete(s.entries, id)
		if left != nil || e.mayBeCached {
			s.closedLately[id] = left
		}
		if serves(e.task) {
			b.timeAbandonment(s)
		}
		b.changed(s, e.row(), *cmp.Or(left, &state.Task{State: state.TaskDone}))
	})
}

func (e *entry) row() state.Task {
	task := e.task
	// Git has counted a worktree's work when the latest turn ended.
	if info := task.Session; info.Origin == "" || info.Working() {
		task.Changed = cmp.Or(e.counted, task.Changed)
	}
	return task
}
