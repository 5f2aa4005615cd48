// Package terminals knows the person's terminals, which clients host. The [Registry] keeps what hosts report,
// in memory only. A [Window] is a tool's or a script's way to read, type and delegate there, with consent.
package terminals

import (
	"cmp"
	"context"
	"log/slog"

	"agentls/internal/base/guarded"
	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/tasks"
)

const maxTerminals = 256 // Of one client.

// Session is what terminals need of the session that they are bound to.
type Session interface {
	ID() string
	Cwd() string
	// Origin returns the person's own folder if the session works in a worktree, or else "".
	Origin() string
	// Project returns the folder with which it is listed.
	Project() string
	// Context ends when the session closes.
	Context() context.Context
	// Release gives up the hold that Registry.Acquire took.
	Release()
	// Settings returns those that hold in the session's folder for a client.
	Settings(owner *client.Client) (config.Config, error)
	Mask(config config.Config, text string) string
	// Confirm opens a script's card, and waits for its answer.
	Confirm(ctx context.Context, card state.Approval) (state.Answer, error)
	// ShowFailure shows the command that has failed, or with nil none.
	ShowFailure(failure *state.Failure)
	// SuggestFix starts a turn about a failure, unless that would get in the person's way.
	SuggestFix(target Target)
}

// Registry has every client's terminals.
type Registry struct {
	// Acquire holds a session open, for as long as a terminal is bound to it.
	Acquire func(id string) (Session, error)
	// Program returns how the delegate agent's own program is started.
	Program func(config config.Config) (Program, error)
	// ListChanged is called when Externals has changed.
	ListChanged func()
	// Post is told of each change to one of them, with its status before.
	Post      func(now tasks.External, before state.SessionStatus)
	PolicyDir string

	table     guarded.Value[table]
	failures  guarded.Value[map[Session]*failure]
	externals guarded.Value[externals]
}

type table struct {
	// all has the most recently active one last.
	all []*hosted
	// reserved holds the terminals that were asked for and are not yet registered.
	reserved []reservation
	// orphans holds the failures of the terminals whose hosts have left, the latest last.
	orphans []orphan
}

// Registration is what a host says of a terminal.
type Registration struct {
	TerminalID, SessionID, Shell, Cwd string
	Pid                               int
	Busy, Silent                      bool
}

// Register adds a terminal, or describes it anew.
func (r *Registry) Register(owner *client.Client, said Registration) (err error) {
	if owner.Host == nil {
		return problem.InvalidRequest.Errorf(
			`to host terminals, send "terminals": true beside the version in initialize`)
	}
	var bound, former Session
	if said.SessionID != "" {
		if bound, err = r.Acquire(said.SessionID); err != nil {
			return err
		}
	}
	var t *hosted
	r.table.With(func(table *table) {
		if t, err = table.findOrAdd(owner, said.TerminalID); err != nil {
			former = bound // Nothing took the hold.
			return
		}
		t.status.With(func(now *status) {
			former, now.session = now.session, bound
			now.shell, now.cwd, now.pid = said.Shell, said.Cwd, said.Pid
			now.busy, now.silent = now.busy || said.Busy, said.Silent
		})
	})
	if err == nil && former != bound {
		r.moveFailure(t, former, bound)
	}
	if former != nil {
		former.Release()
	}
	r.restoreFailures()
	return err
}

// Focus makes a terminal the active one.
func (r *Registry) Focus(owner *client.Client, terminalID string) error {
	_, err := r.change(owner, terminalID, func(table *table, t *hosted, _ *status) { table.activate(t) })
	return err
}

// CommandStarted marks a terminal as busy.
func (r *Registry) CommandStarted(owner *client.Client, terminalID, command string) error {
	_, err := r.change(owner, terminalID, func(table *table, t *hosted, now *status) {
		table.activate(t)
		now.busy = true
		now.record(state.TerminalEvent{Type: state.CommandStarted, Command: redact.Excerpt(command), Cwd: now.cwd})
	})
	return err
}

// Finished is what a host says of a command that has ended.
type Finished struct {
	TerminalID, Command string
	ExitCode            int
	Output              string
	OutputMissed        bool
	// Cwd is where the shell is afterwards.
	Cwd string
}

// CommandFinished records a command.
func (r *Registry) CommandFinished(owner *client.Client, said Finished) error {
	event := state.TerminalEvent{
		Type: state.CommandFinished, Command: redact.Excerpt(said.Command), ExitCode: &said.ExitCode,
		Output: redact.Excerpt(said.Output), OutputMissed: said.OutputMissed,
	}
	var after status
	t, err := r.change(owner, said.TerminalID, func(table *table, t *hosted, now *status) {
		if !now.busy { // Else it became active when the command started, and the person may have moved on.
			table.activate(t)
		}
		event.Cwd = now.cwd
		now.cwd = cmp.Or(said.Cwd, now.cwd)
		now.busy, now.occupied, now.dictated, now.carried = false, false, false, nil
		now.record(event)
		after = *now
	})
	logCommand(after.session, owner, event)
	if err == nil && after.session != nil {
		f := &failure{TerminalEvent: event, terminal: t, shell: after.shell, endedIn: after.cwd}
		r.noteOutcome(after.session, f)
	}
	return err
}

func logCommand(session Session, owner *client.Client, event state.TerminalEvent) {
	slog.Debug("a terminal's command ended", "exit", *event.ExitCode)
	if !logs.Tracing() {
		return
	}
	config, _ := settingsOf(session, owner) // Broken settings name no keys.
	var about []any
	if session != nil { // So that the line is deleted with the session.
		about = []any{"session", session.ID()}
	}
	logs.Trace("terminal", event.Command+"\n"+event.Output, config.Secrets(), about...)
}

// Close forgets a terminal.
func (r *Registry) Close(owner *client.Client, terminalID string) error {
	var bound Session
	t, err := r.change(owner, terminalID, func(table *table, t *hosted, now *status) {
		table.remove(t)
		now.closed = true
		now.busy = false
		now.record(state.TerminalEvent{Type: state.TerminalClosed})
		bound = now.session
	})
	if err != nil {
		return err
	}
	if bound != nil {
		if f := r.takeFailure(bound, t); f != nil && owner.Left.Load() {
			r.keepForReload(f, bound)
		}
		bound.Release()
	}
	r.endExternal(t.id, func(e *external) { e.Lost = owner.Dismissed.Load() })
	return nil
}

// CloseAll forgets the terminals of a client that has left.
func (r *Registry) CloseAll(owner *client.Client) {
	owner.Left.Store(true)
	for _, t := range r.matching(func(t *hosted) bool { return t.owner == owner }) {
		_ = r.Close(owner, t.terminalID) // It may have been closed meanwhile.
	}
}
