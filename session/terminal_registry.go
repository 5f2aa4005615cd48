package session

import (
	"context"
	"slices"
	"sync"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

const (
	maxTerminals = 256 // Of one client.
	maxEvents    = 40  // Of one terminal.
)

// terminals knows every client's terminals, in memory only. Its lock guards them
// too, and no other is taken under it.
type terminals struct {
	mu sync.Mutex
	// all has the most recently active one last.
	all []*hosted
	// opened holds the ids of terminals that were asked for and are not yet registered.
	opened []string
}

// hosted is one terminal.
type hosted struct {
	owner *Client
	// id is unique, and terminalID only within the owner.
	id, terminalID string
	status
	changed chan struct{} // Closed and replaced at each event.
}

// status is the part of a terminal that changes.
type status struct {
	session      *Session // Held open for it; nil when it has none.
	shell, cwd   string
	pid          int
	busy, closed bool
	events       []state.TerminalEvent // Never changed in place.
}

func (s status) lastSeq() int64 {
	if len(s.events) == 0 {
		return 0
	}
	return s.events[len(s.events)-1].Seq
}

// register returns the session whose hold the caller must give up.
func (ts *terminals) register(owner *Client, r Registration, bound *Session) (t *hosted, former *Session, err error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if owner.Left.Load() { // Its connection closed while this request was under way.
		return nil, bound, context.Canceled
	}
	if t = ts.find(owner, r.TerminalID); t == nil {
		if len(ts.where(func(t *hosted) bool { return t.owner == owner })) >= maxTerminals {
			return nil, bound, problem.TooLarge.Errorf("a client may host %d terminals; close some", maxTerminals)
		}
		t = &hosted{owner: owner, id: newID()[:6], terminalID: r.TerminalID, changed: make(chan struct{})}
		if i := slices.Index(ts.opened, r.TerminalID); i >= 0 {
			t.id, ts.opened = r.TerminalID, slices.Delete(ts.opened, i, i+1)
			ts.all = slices.Insert(ts.all, 0, t) // The person has not been in it yet.
		} else {
			ts.all = append(ts.all, t)
		}
	}
	former, t.session = t.session, bound
	t.shell, t.cwd, t.pid, t.busy = r.Shell, r.Cwd, r.Pid, t.busy || r.Busy
	return t, former, nil
}

// reserve returns the id for a terminal that is about to be opened.
func (ts *terminals) reserve() string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	id := newID()[:6]
	ts.opened = append(ts.opened[max(0, len(ts.opened)-maxTerminals):], id)
	return id
}

func (ts *terminals) change(owner *Client, terminalID string, change func(*hosted)) (*hosted, status, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.find(owner, terminalID)
	if t == nil {
		return nil, status{}, problem.NoTerminal.Errorf("there is no terminal %q; register it first", terminalID)
	}
	change(t)
	return t, t.status, nil
}

// matching returns the terminals that pass a test, which runs under the lock. The most recently active is first.
func (ts *terminals) matching(test func(*hosted) bool) []*hosted {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.where(test)
}

// first returns the most recently active terminal that passes the earliest test, or nil.
func (ts *terminals) first(tests ...func(*hosted) bool) *hosted {
	for _, test := range tests {
		if found := ts.matching(test); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

func (ts *terminals) status(t *hosted) status {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return t.status
}

// await returns a terminal's status once that meets a condition or the terminal has closed.
func (ts *terminals) await(ctx context.Context, t *hosted, holds func(status) bool) (status, error) {
	for {
		ts.mu.Lock()
		now, changed := t.status, t.changed
		ts.mu.Unlock()
		if now.closed || holds(now) {
			return now, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return now, ctx.Err()
		}
	}
}

// The rest of this file expects the lock.

func (ts *terminals) where(test func(*hosted) bool) (found []*hosted) {
	for _, t := range slices.Backward(ts.all) {
		if test(t) {
			found = append(found, t)
		}
	}
	return found
}

func (ts *terminals) find(owner *Client, terminalID string) *hosted {
	for _, t := range ts.all {
		if t.owner == owner && t.terminalID == terminalID {
			return t
		}
	}
	return nil
}

func (ts *terminals) remove(t *hosted) {
	ts.all = slices.DeleteFunc(ts.all, func(other *hosted) bool { return other == t })
}

func (ts *terminals) activate(t *hosted) {
	ts.remove(t)
	ts.all = append(ts.all, t)
}

func (t *hosted) record(event state.TerminalEvent) {
	event.Seq = t.lastSeq() + 1
	t.events = append(slices.Clip(t.events[max(0, len(t.events)-maxEvents+1):]), event)
	close(t.changed)
	t.changed = make(chan struct{})
}
