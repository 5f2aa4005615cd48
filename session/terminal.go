package session

import (
	"cmp"
	"context"

	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/session/state"
)

// Registration is what a host says of a terminal.
type Registration struct {
	TerminalID, SessionID, Shell, Cwd string
	Pid                               int
	Busy                              bool
}

// RegisterTerminal adds a terminal, or describes it anew.
func (m *Manager) RegisterTerminal(owner *Client, r Registration) (err error) {
	if owner.Host == nil {
		return problem.InvalidRequest.Errorf(`to host terminals, send "terminals": true beside the version in initialize`)
	}
	var bound *Session
	if r.SessionID != "" {
		if bound, err = m.Acquire(r.SessionID); err != nil {
			return err
		}
	}
	t, former, err := m.terminals.register(owner, r, bound)
	if former != nil {
		if former != bound {
			former.forgetFailure(t)
		}
		former.Release()
	}
	return err
}

// FocusTerminal makes a terminal the active one.
func (m *Manager) FocusTerminal(owner *Client, terminalID string) error {
	_, _, err := m.terminals.change(owner, terminalID, m.terminals.activate)
	return err
}

// CommandStarted marks a terminal as busy.
func (m *Manager) CommandStarted(owner *Client, terminalID, command string) error {
	_, _, err := m.terminals.change(owner, terminalID, func(t *hosted) {
		m.terminals.activate(t)
		t.busy = true
		t.record(state.TerminalEvent{Type: state.CommandStarted, Command: redact.Excerpt(command), Cwd: t.cwd})
	})
	return err
}

// CommandFinished records a command, after which the shell is in cwd.
func (m *Manager) CommandFinished(owner *Client, terminalID, command string, exitCode int, output, cwd string) error {
	event := state.TerminalEvent{
		Type: state.CommandFinished, Command: redact.Excerpt(command), ExitCode: &exitCode, Output: redact.Excerpt(output),
	}
	t, now, err := m.terminals.change(owner, terminalID, func(t *hosted) {
		if !t.busy { // Else it became active when the command started, and the person may have moved on.
			m.terminals.activate(t)
		}
		event.Cwd, t.cwd, t.busy = t.cwd, cmp.Or(cwd, t.cwd), false
		t.record(event)
	})
	m.logCommand(now.session, owner, event)
	if err == nil && now.session != nil {
		now.session.commandFinished(failure{terminal: t, shell: now.shell, TerminalEvent: event}, now.cwd)
	}
	return err
}

// CloseTerminal forgets a terminal.
func (m *Manager) CloseTerminal(owner *Client, terminalID string) error {
	t, now, err := m.terminals.change(owner, terminalID, func(t *hosted) {
		m.terminals.remove(t)
		t.closed, t.busy = true, false
		t.record(state.TerminalEvent{Type: state.TerminalClosed})
	})
	if err != nil {
		return err
	}
	if now.session != nil {
		now.session.forgetFailure(t)
		now.session.Release()
	}
	m.endExternal(t.id)
	return nil
}

// CloseTerminals forgets the terminals of a client that has left.
func (m *Manager) CloseTerminals(owner *Client) {
	owner.Left.Store(true)
	for _, t := range m.terminals.matching(func(t *hosted) bool { return t.owner == owner }) {
		_ = m.CloseTerminal(owner, t.terminalID) // Closed twice is closed.
	}
}

// askHost does something with a host in the background, and shows its failure. A request cannot
// wait for that: the host may be its sender, whose messages are taken in order.
func (s *Session) askHost(ask func(context.Context) error) {
	s.start(func() {
		if err := ask(s.ctx); err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.notice("", state.ItemFailed, err.Error())
		}
	})
}
