package session

import (
	"time"

	"agentls/internal/base/bug"
	"agentls/session/state"
	"agentls/session/tasks"
)

// contain runs work that has a goroutine to itself. A panic there ends what this session is doing, and nothing else.
func (s *Session) contain(work func()) {
	cause := bug.Contain("session "+s.id, work)
	if cause == nil {
		return
	}
	abort := func() { s.state.With(func(l *locked) { l.abort(cause) }) }
	_ = bug.Contain("ending the work of session "+s.id, abort) // The log has both.
}

// after runs work once, later.
func (s *Session) after(delay time.Duration, work func()) *time.Timer {
	return time.AfterFunc(delay, func() { s.contain(work) })
}

// abort leaves the session idle without waiting for its turn, which may never report back.
func (l *locked) abort(cause error) {
	turnID := ""
	if r := l.running; r != nil {
		turnID = r.id
		r.cancel(nil)
		r.closeBudget()
		l.running = nil
		l.denyApprovals(r.work)
	}
	for _, cancel := range l.ownCommands {
		cancel()
	}
	clear(l.ownCommands)
	l.interrupt(turnID, cause)
}

// interrupt closes all that is open, and tells why.
func (l *locked) interrupt(turnID string, cause error) {
	l.returnQueue()
	l.closeItems(state.ItemFailed, state.Item.Open)
	l.add(state.Item{
		Kind: state.ItemNotice, Text: cause.Error(), Status: state.ItemFailed, TurnID: turnID, Retryable: turnID != "",
	})
	announce := l.task.Ended(tasks.Ending{Status: state.ItemFailed, Why: cause.Error()})
	l.announceStatus()
	announce()
}
