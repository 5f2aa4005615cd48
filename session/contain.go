package session

import (
	"time"

	"agentls/internal/base/bug"
	"agentls/session/state"
)

// contain runs work that has a goroutine to itself. A panic there ends what this session is
// doing, and nothing else. It takes the lock.
func (s *Session) contain(work func()) {
	if err := bug.Contain("session "+s.id, work); err != nil {
		_ = bug.Contain("ending the work of session "+s.id, func() { s.abort(err) }) // The log has both.
	}
}

// locked runs change under the lock, which a panic gives back.
func (s *Session) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// after runs work once, later, and without the lock.
func (s *Session) after(delay time.Duration, work func()) *time.Timer {
	return time.AfterFunc(delay, func() { s.contain(work) })
}

// abort leaves the session idle without waiting for its turn, which may never report back. It takes the lock.
func (s *Session) abort(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	turnID := ""
	if s.turn != nil {
		turnID = s.turn.ID
		s.turn.cancel()
		s.turn.meter.stopClock()
	}
	for _, cancel := range s.commands {
		cancel()
	}
	clear(s.commands)
	s.turn = nil
	s.denyApprovals()
	s.interrupt(turnID, cause)
}

// interrupt closes all that is open, and tells why.
func (s *Session) interrupt(turnID string, cause error) {
	s.returnQueue()
	s.closeItems(state.ItemFailed, state.Item.Open)
	s.notice(turnID, state.ItemFailed, cause.Error())
	s.announceStatus()
}
