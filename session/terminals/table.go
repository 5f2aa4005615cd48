package terminals

import (
	"context"
	"slices"
	"time"

	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/client"
	"agentls/session/state"
)

const maxEvents = 40 // Of one terminal.

// hosted is one terminal.
type hosted struct {
	owner *client.Client
	// id is unique, and terminalID only within the owner.
	id, terminalID string
	status         guarded.Value[status]
}

// status is the part of a terminal that changes.
type status struct {
	session      Session // Nil when it is bound to none.
	shell, cwd   string
	pid          int
	busy, closed bool
	// silent tells that its host reports no commands.
	silent bool
	// occupied tells that the terminal was opened for a delegate or a command, which has not ended.
	occupied bool
	// dictated tells that a command was typed and run for an agent or a script, and has not ended.
	dictated bool
	// carried is its failure, on the way from one session to the next.
	carried *failure
	events  []state.TerminalEvent // Never changed in place.
	changed chan struct{}         // Closed and replaced at each event.
}

func (t *hosted) now() status {
	return guarded.Get(&t.status, func(now *status) status { return *now })
}

// await returns the status once that meets a condition or the terminal has closed.
func (t *hosted) await(ctx context.Context, holds func(status) bool) (status, error) {
	for {
		now := t.now()
		if now.closed || holds(now) {
			return now, nil
		}
		select {
		case <-now.changed:
		case <-ctx.Done():
			return now, ctx.Err()
		}
	}
}

func (s *status) lastSeq() int64 {
	if len(s.events) == 0 {
		return 0
	}
	return s.events[len(s.events)-1].Seq
}

func (s *status) record(event state.TerminalEvent) {
	event.Seq = s.lastSeq() + 1
	kept := s.events[max(0, len(s.events)-maxEvents+1):]
	s.events = append(slices.Clip(kept), event)
	close(s.changed)
	s.changed = make(chan struct{})
}

func newID() string { return random.ID()[:6] }

// reservation is a terminal that is about to be opened.
type reservation struct {
	id       string
	occupied bool
	at       time.Time
}

func (tb *table) reserve(o state.Opening) {
	asked := reservation{id: o.TerminalID, occupied: o.Text != "" || o.Argv != nil, at: time.Now()}
	tb.reserved = append(tb.reserved[max(0, len(tb.reserved)-maxTerminals):], asked)
}

func (tb *table) findOrAdd(owner *client.Client, terminalID string) (*hosted, error) {
	if owner.Left.Load() { // Its connection closed while this request was under way.
		return nil, context.Canceled
	}
	if t := tb.find(owner, terminalID); t != nil {
		return t, nil
	}
	if len(tb.where(func(t *hosted) bool { return t.owner == owner })) >= maxTerminals {
		return nil, problem.TooLarge.Errorf("a client may host %d terminals; close some", maxTerminals)
	}
	t := &hosted{owner: owner, id: newID(), terminalID: terminalID}
	t.status.With(func(now *status) { now.changed = make(chan struct{}) })
	if i := slices.IndexFunc(tb.reserved, func(r reservation) bool { return r.id == terminalID }); i >= 0 {
		t.id = terminalID
		t.status.With(func(now *status) { now.occupied = tb.reserved[i].occupied })
		tb.reserved = slices.Delete(tb.reserved, i, i+1)
		tb.all = slices.Insert(tb.all, 0, t) // The person has not been in it yet.
	} else {
		tb.all = append(tb.all, t)
	}
	return t, nil
}

func (tb *table) find(owner *client.Client, terminalID string) *hosted {
	for _, t := range tb.all {
		if t.owner == owner && t.terminalID == terminalID {
			return t
		}
	}
	return nil
}

// where returns the terminals that pass a test, the most recently active first.
func (tb *table) where(test func(*hosted) bool) (found []*hosted) {
	for _, t := range slices.Backward(tb.all) {
		if test(t) {
			found = append(found, t)
		}
	}
	return found
}

func (tb *table) remove(t *hosted) {
	tb.all = slices.DeleteFunc(tb.all, func(other *hosted) bool { return other == t })
}

func (tb *table) activate(t *hosted) {
	tb.remove(t)
	tb.all = append(tb.all, t)
}

// change changes a terminal and its place in the table in one step.
func (r *Registry) change(owner *client.Client, terminalID string, f func(*table, *hosted, *status)) (*hosted, error) {
	t := guarded.Get(&r.table, func(tb *table) *hosted {
		t := tb.find(owner, terminalID)
		if t != nil {
			t.status.With(func(now *status) { f(tb, t, now) })
		}
		return t
	})
	if t == nil {
		return nil, problem.NoTerminal.Errorf("there is no terminal %q; register it first", terminalID)
	}
	return t, nil
}

func (r *Registry) matching(test func(*hosted) bool) []*hosted {
	return guarded.Get(&r.table, func(tb *table) []*hosted { return tb.where(test) })
}

// first returns the most recently active terminal that passes a test, or nil.
func (r *Registry) first(test func(*hosted) bool) *hosted {
	if found := r.matching(test); len(found) > 0 {
		return found[0]
	}
	return nil
}
