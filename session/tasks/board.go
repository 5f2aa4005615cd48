// Package tasks is the one view of all that runs, waits or has work to land. Each open session has a [Tracker],
// which posts its row and its news on the [Board]. So a list takes no session's lock, and opens and saves none.
package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"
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
	// closings counts the times that the list of closed sessions has become outdated.
	closings int64
	audience
}

type entry struct {
	task state.Task
	// counted is what its journal says that it has changed.
	counted state.Lines
	// viewers are the person's clients that are attached to it.
	viewers []*client.Client
	// wasListed tells that the cache of closed sessions may lack it, or have it wrongly.
	wasListed bool
	// unheard is news of a question for which notify.command has not run.
	unheard *news
}

// closedRows is a cache of the store's.
type closedRows struct {
	tasks              []state.Task
	closings, revision int64
	read               bool
}

// NewBoard returns an empty board.
func NewBoard(store Store, manager Manager) *Board {
	b := &Board{store: store, manager: manager}
	b.recover = sync.OnceFunc(b.settleInterrupted)
	b.state.With(func(s *board) {
		s.entries = map[string]*entry{}
		s.watchers = map[*client.Client]*watcher{}
	})
	return b
}

// List returns the tasks by state, and within a state the newest first.
func (b *Board) List() ([]state.Task, error) {
	b.recover()
	rows := map[string]state.Task{}
	var closings int64
	b.state.With(func(s *board) {
		closings = s.closings
		for id, e := range s.entries {
			rows[id] = e.row()
		}
	})
	closed, err := b.closedTasks(closings)
	for _, task := range closed {
		if _, open := rows[task.Session.ID]; !open {
			rows[task.Session.ID] = task
		}
	}
	listed := slices.DeleteFunc(slices.Collect(maps.Values(rows)), func(t state.Task) bool { return !isListed(t) })
	slices.SortFunc(listed, compare)
	return fit(listed), err
}

func compare(a, b state.Task) int {
	order := []state.TaskState{
		state.TaskWaiting, state.TaskFailed, state.TaskReady, state.TaskRunning, state.TaskServing,
	}
	// The time of the latest change would have rows trade places under the cursor.
	return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State),
		cmp.Compare(b.Session.CreatedAt, a.Session.CreatedAt), cmp.Compare(a.Session.ID, b.Session.ID))
}

func (b *Board) closedTasks(closings int64) (tasks []state.Task, _ error) {
	err := b.closed.Try(func(cache *closedRows) error {
		revision, err := b.store.Revision()
		if err != nil {
			return err
		}
		if !cache.read || cache.closings < closings || cache.revision != revision {
			records, err := b.store.Tasks()
			if err != nil {
				return err
			}
			*cache = closedRows{closings: closings, revision: revision, read: true}
			for _, record := range records {
				if record.Session.Status == state.SessionIdle { // Any other works in a process of its own.
					cache.tasks = append(cache.tasks, record.Row())
				}
			}
		}
		tasks = cache.tasks
		return nil
	})
	return tasks, err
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
		e.wasListed = e.wasListed || isListed(e.task)
		if e.task.State != state.TaskWaiting {
			e.unheard = nil
		}
		if serves(before) != serves(e.task) {
			b.timeAbandonment(s)
		}
		b.changed(s, before, e.row())
	})
}

// remove takes an entry away. If it is to be listed still, the store has it.
func (b *Board) remove(id string) {
	b.state.With(func(s *board) {
		e := s.entries[id]
		if e == nil {
			return
		}
		delete(s.entries, id)
		if e.wasListed && !e.task.Session.External {
			s.closings++
		}
		if serves(e.task) {
			b.timeAbandonment(s)
		}
		b.changed(s, e.row(), state.Task{State: state.TaskDone})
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
