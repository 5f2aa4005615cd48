package terminals

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
	"agentls/terminal"
)

// Proposal is a command for the person's terminal.
type Proposal struct {
	Summary, Reason, Command string
	// InsertOnly leaves Enter to the person.
	InsertOnly bool
}

// Typed is the outcome of a Proposal.
type Typed struct {
	Ran bool
	// Deferred tells that it is put to the person once the script that made it has ended.
	Deferred bool
	// After is the seq of the terminal's last event before.
	After int64
}

// Propose types a command into the target, if the person agrees and no program runs there.
func (w *Window) Propose(ctx context.Context, p Proposal) (Typed, error) {
	now, err := w.current()
	if err != nil {
		return Typed{}, err
	}
	line, err := terminal.OneLine(now.shell, p.Command)
	switch {
	case err != nil:
		return Typed{}, problem.InvalidParams.Errorf("%v", err)
	case now.busy && w.inside:
		return Typed{Deferred: true}, w.proposeLater(p)
	case now.busy:
		return Typed{}, errTerminalBusy()
	}
	if w.fix != nil {
		w.fix.proposed.Store(true)
	}
	choice, err := w.confirmInput(ctx, p.card())
	if err != nil {
		return Typed{}, err
	}
	// The card may have waited for long.
	if now, err = w.current(); err != nil {
		return Typed{}, err
	}
	if now.busy {
		return Typed{}, errTerminalBusy()
	}
	typing := state.Typing{Clear: terminal.ClearLine(now.shell), Text: line, Run: choice == state.OptionRun}
	w.terminal.status.With(func(now *status) { now.dictated = now.dictated || typing.Run })
	return Typed{Ran: typing.Run, After: now.lastSeq()}, w.Owner.Host.Type(ctx, w.terminal.terminalID, typing)
}

func errTerminalBusy() error {
	return problem.Busy.Errorf(
		"a program is running in the terminal, so nothing was typed; wait for it, or open another terminal")
}

func (p Proposal) card() state.Approval {
	card := state.Approval{
		Kind:    state.ApprovalTerminal,
		Title:   cmp.Or(cut.Headline(p.Summary), "A command for your terminal"),
		Command: strings.TrimSpace(p.Command),
		Options: []state.Option{{ID: state.OptionRun, Label: "Run"}, {ID: state.OptionInsert, Label: "Insert"}},
	}
	if reason := strings.Join(strings.Fields(p.Reason), " "); reason != "" {
		card.Title += ": " + cut.Head(reason, 400)
	}
	if p.InsertOnly {
		card.Options = card.Options[1:]
	}
	return card
}

// proposeLater serves a script that sends to its own terminal, which is busy until the script ends.
func (w *Window) proposeLater(p Proposal) error {
	config, err := w.config()
	switch {
	case err != nil:
		return err
	case config.Settings.Confirm.Input == settings.ConfirmDeny:
		return deniedBySetting("input")
	case w.session == nil:
		return errTerminalBusy()
	}
	ctx := w.session.Context()
	later := *w
	later.inside = false
	go bug.Contain("a script's deferred command", func() { //nolint:errcheck // A panic is logged, and nobody waits.
		_, err := later.terminal.await(ctx, func(now status) bool { return !now.busy })
		if err == nil {
			_, err = later.Propose(ctx, p)
		}
		slog.Debug("a script's deferred command has ended", "error", err)
	})
	return nil
}

// ErrSilent tells that a terminal's host will not learn how a command ends.
var ErrSilent = errors.New("the terminal reports no commands")

// Outcome waits for the first command to finish after a seq.
func (w *Window) Outcome(ctx context.Context, after int64) (state.TerminalEvent, error) {
	if w.terminal.now().silent {
		return state.TerminalEvent{}, ErrSilent
	}
	finished := func(event state.TerminalEvent) bool { return event.Seq > after && event.Type == state.CommandFinished }
	now, err := w.terminal.await(ctx, func(now status) bool { return slices.ContainsFunc(now.events, finished) })
	i := slices.IndexFunc(now.events, finished)
	if i < 0 {
		return state.TerminalEvent{}, cmp.Or(err, errors.New(w.loss()+", so how the command ended is not known"))
	}
	event := now.events[i]
	event.Command, event.Output = w.mask(event.Command), w.mask(event.Output)
	if config, err := w.config(); err != nil || config.Settings.Confirm.Read == settings.ConfirmDeny {
		event.Output, event.OutputMissed = "(confirm.read withholds the output)", false
	}
	return event, nil
}

// Focus shows the target. That changes where the person's keys go, so a script needs what typing does.
func (w *Window) Focus(ctx context.Context) error {
	if _, err := w.confirmInput(ctx, allowCard("Switch to terminal "+w.terminal.id)); err != nil {
		return err
	}
	return w.Owner.Host.Focus(ctx, w.terminal.terminalID)
}

// Close closes the target.
func (w *Window) Close(ctx context.Context) error {
	if _, err := w.confirmInput(ctx, allowCard("Close terminal "+w.terminal.id+" and what runs in it")); err != nil {
		return err
	}
	return w.Owner.Host.Close(ctx, w.terminal.terminalID)
}

// Bind makes the target the active terminal of a session, to which its host is asked to move it.
func (w *Window) Bind(ctx context.Context, sessionID string) error {
	if w.caller == w.Owner {
		return problem.InvalidRequest.Errorf("a host binds its own terminal with terminal/register")
	}
	if err := w.registry.Focus(w.Owner, w.terminal.terminalID); err != nil {
		return err
	}
	if w.session != nil && w.session.ID() == sessionID {
		return nil
	}
	return w.Owner.Host.Bind(ctx, w.terminal.terminalID, sessionID)
}
