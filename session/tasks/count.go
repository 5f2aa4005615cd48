package tasks

import (
	"sync/atomic"
	"time"

	"agentls/internal/base/bug"
	"agentls/session/client"
	"agentls/session/state"
)

const (
	// countDelay lets one count cover a burst of edits.
	countDelay = 250 * time.Millisecond
	// countShare keeps counting to a twentieth of the time, in a session that has changed much.
	countShare = 20
)

// counter counts a session's changed lines beside its turn, so that no list has to.
type counter struct {
	board   *Board
	id      string
	session Session
	due     atomic.Bool
	took    atomic.Int64 // By the latest count, in nanoseconds.
	begun   atomic.Int64 // The number of counts so far.
}

func (c *counter) countSoon(by *client.Client) {
	if !c.due.Swap(true) {
		delay := max(countDelay, countShare*time.Duration(c.took.Load()))
		time.AfterFunc(delay, func() { _ = bug.Contain("counting a task's lines", func() { c.count(by) }) })
	}
}

func (c *counter) count(by *client.Client) {
	c.due.Store(false)
	if task, _ := c.board.Find(c.id); c.session.Context().Err() != nil || !isListed(task) {
		return
	}
	number, began := c.begun.Add(1), time.Now()
	changes, err := c.session.Changes(by)
	c.took.Store(int64(time.Since(began)))
	if err != nil {
		return // The last count stands, and /changes says why.
	}
	lines := state.Lines{Files: len(changes)}
	for _, change := range changes {
		lines.Added += change.Diff.Added
		lines.Removed += change.Diff.Removed
	}
	c.board.state.With(func(s *board) {
		if e := s.entries[c.id]; e != nil && c.begun.Load() == number {
			before := e.row()
			e.counted = lines
			c.board.changed(s, before, e.row())
		}
	})
}
