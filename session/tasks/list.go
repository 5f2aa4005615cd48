package tasks

import (
	"cmp"
	"maps"
	"slices"

	"agentls/session/state"
)

// closedRows is a cache of the store's. To read those takes time for each session that there has ever been.
type closedRows struct {
	rows     map[string]state.Task // Nil until it is read.
	revision int64
}

// List returns the tasks by state, and within a state the newest first.
func (b *Board) List() (listed []state.Task, _ error) {
	b.recover()
	err := b.closed.Try(func(cache *closedRows) error {
		if _, err := b.refresh(cache); err != nil {
			return err
		}
		rows := maps.Clone(cache.rows)
		b.state.With(func(s *board) { s.overlay(rows) })
		listed = slices.DeleteFunc(slices.Collect(maps.Values(rows)), func(t state.Task) bool { return !isListed(t) })
		return nil
	})
	b.addOwnPorts(listed)
	slices.SortFunc(listed, compare)
	return Fit(listed), err
}

// refresh reads the store at first, and whenever another process has written to it. It returns what it has read.
func (b *Board) refresh(cache *closedRows) ([]Record, error) {
	revision, err := b.store.Revision()
	if err != nil || cache.rows != nil && cache.revision == revision {
		return nil, err
	}
	cache.rows = nil
	b.state.With(func(s *board) { clear(s.closedLately) })
	records, err := b.store.Tasks()
	if err != nil {
		return nil, err
	}
	*cache = closedRows{rows: map[string]state.Task{}, revision: revision}
	for _, record := range records {
		if record.Session.Status == state.SessionIdle { // Any other is open, here or in a process of its own.
			cache.rows[record.Session.ID] = record.Row()
		}
	}
	return records, nil
}

// overlay puts what is newer than the cache over its rows.
func (s *board) overlay(rows map[string]state.Task) {
	for id, task := range s.closedLately {
		delete(rows, id)
		if task != nil {
			rows[id] = *task
		}
	}
	for id, e := range s.entries {
		rows[id] = e.row()
	}
}

func compare(a, b state.Task) int {
	order := []state.TaskState{
		state.TaskWaiting, state.TaskFailed, state.TaskReady, state.TaskRunning, state.TaskServing,
	}
	// The time of the latest change would have rows trade places under the cursor.
	return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State),
		cmp.Compare(b.Session.CreatedAt, a.Session.CreatedAt), cmp.Compare(a.Session.ID, b.Session.ID))
}
