package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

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
	case now.busy && w.own:
		return Typed{Deferred: true}, w.proposeLater(p)
	case now.busy:
		return Typed{}, errTerminalBusy()
	}
	if w.run != nil {
		w.run.turn.update(func(*Session) { w.prompt.proposed = true })
	}
	choice, err := w.confirmInput(ctx, p.card())
	if err != nil {
		return Typed{}, err
	}
	// The card may have waited for long.
	if now, err = w.current(); err != nil {
		return Typed{}, err
	} else if now.busy {
		return Typed{}, errTerminalBusy()
	}
	typing := state.Typing{Clear: terminal.ClearLine(now.shell), Text: line, Run: choice == state.OptionRun}
	return Typed{Ran: typing.Run, After: now.lastSeq()}, w.owner.Host.Type(ctx, w.target.terminalID, typing)
}

func errTerminalBusy() error {
	return problem.Busy.Errorf("a program is running in the terminal, so nothing was typed; wait for it, or open another terminal")
}

func (p Proposal) card() card {
	c := card{
		kind: state.ApprovalTerminal, title: headline(p.Summary), command: strings.TrimSpace(p.Command),
		options: []state.Option{{ID: state.OptionRun, Label: "Run"}, {ID: state.OptionInsert, Label: "Insert"}},
	}
	if c.title == "" {
		c.title = "A command for your terminal"
	}
	if reason := strings.Join(strings.Fields(p.Reason), " "); reason != "" {
		c.title += ": " + cut.Head(reason, 400)
	}
	if p.InsertOnly {
		c.options = c.options[1:]
	}
	return c
}

// proposeLater serves a script that sends to its own terminal, which it keeps busy itself.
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
	later, ctx := *w, w.session.ctx
	later.own = false
	go w.session.contain(func() {
		_, err := later.registry.await(ctx, later.target, func(now status) bool { return !now.busy })
		if err == nil {
			_, err = later.Propose(ctx, p)
		}
		slog.Debug("a script's deferred command has ended", "error", err)
	})
	return nil
}

// Outcome waits for the first command to finish after a seq.
func (w *Window) Outcome(ctx context.Context, after int64) (state.TerminalEvent, error) {
	finished := func(event state.TerminalEvent) bool { return event.Seq > after && event.Type == state.CommandFinished }
	now, err := w.registry.await(ctx, w.target, func(now status) bool { return slices.ContainsFunc(now.events, finished) })
	i := slices.IndexFunc(now.events, finished)
	if i < 0 {
		return state.TerminalEvent{}, cmp.Or(err, errors.New("the terminal closed before the command finished"))
	}
	event := now.events[i]
	event.Command, event.Output = w.mask(event.Command), w.mask(event.Output)
	if config, err := w.config(); err != nil || config.Settings.Confirm.Read == settings.ConfirmDeny {
		event.Output = "(confirm.read withholds the output)"
	}
	return event, nil
}

// Opened is a terminal that its host has opened.
type Opened struct {
	ID string
	// Note is the host's, where it could not place the terminal as asked.
	Note string
}

// Open opens a terminal with the user's shell, which runs command if there is one.
func (w *Window) Open(ctx context.Context, summary string, place state.Place, command string) (Opened, error) {
	opening, err := w.opening(summary, place)
	if err != nil {
		return Opened{}, err
	}
	if strings.TrimSpace(command) != "" {
		if opening.Text, err = terminal.OneLine(w.owner.Env.Get("SHELL"), command); err != nil {
			return Opened{}, problem.InvalidParams.Errorf("%v", err)
		}
	}
	if err := w.confirmCreate(ctx, opening, command); err != nil {
		return Opened{}, err
	}
	return w.open(ctx, opening)
}

func (w *Window) open(ctx context.Context, opening state.Opening) (Opened, error) {
	note, err := w.owner.Host.Open(ctx, opening)
	return Opened{ID: opening.TerminalID, Note: note}, err
}

// confirmCreate holds a terminal that comes with a command to the stricter of create and input.
func (w *Window) confirmCreate(ctx context.Context, opening state.Opening, command string) error {
	config, err := w.config()
	if err != nil {
		return err
	}
	setting, level := "create", config.Settings.Confirm.Create
	if input := config.Settings.Confirm.Input; opening.Text != "" && level != settings.ConfirmDeny && input != settings.ConfirmAuto {
		setting, level = "input", input
	}
	_, err = w.confirmAction(ctx, setting, level, card{
		kind: state.ApprovalTerminal, title: opening.Title + " (a new terminal in " + opening.Cwd + ")", command: strings.TrimSpace(command),
		options: []state.Option{{ID: state.OptionRun, Label: "Open"}},
	})
	return err
}

// opening checks a place, and fills its gaps.
func (w *Window) opening(title string, place state.Place) (state.Opening, error) {
	if _, err := w.config(); err != nil {
		return state.Opening{}, err
	}
	o := state.Opening{Title: cmp.Or(headline(title), "Terminal"), Place: state.Place{
		Placement: cmp.Or(place.Placement, state.NewTab), Direction: cmp.Or(place.Direction, state.DirectionRight),
	}}
	if o.Placement != state.NewTab && o.Placement != state.NewSplit {
		return o, problem.InvalidParams.Errorf("unknown placement %q; use new_tab or new_split", o.Placement)
	}
	if !slices.Contains([]state.Direction{state.DirectionRight, state.DirectionLeft, state.DirectionUp, state.DirectionDown}, o.Direction) {
		return o, problem.InvalidParams.Errorf("unknown direction %q; use right, left, up or down", o.Direction)
	}
	if w.session != nil {
		o.SessionID, o.Cwd = w.session.id, w.session.cwd
	}
	if now, err := w.current(); err == nil {
		o.Near, o.Cwd = w.target.terminalID, cmp.Or(now.cwd, o.Cwd)
	}
	if filepath.IsAbs(place.Cwd) {
		o.Cwd = ""
	}
	var err error
	o.Cwd, err = realFolder(filepath.Join(o.Cwd, place.Cwd))
	o.TerminalID = w.registry.reserve()
	return o, err
}

// Focus shows the target. That changes where the person's keys go, so a script needs what typing does.
func (w *Window) Focus(ctx context.Context) error {
	if _, err := w.confirmInput(ctx, allowCard("Switch to terminal "+w.target.id)); err != nil {
		return err
	}
	return w.owner.Host.Focus(ctx, w.target.terminalID)
}

// Close closes the target.
func (w *Window) Close(ctx context.Context) error {
	if _, err := w.confirmInput(ctx, allowCard("Close terminal "+w.target.id+" and what runs in it")); err != nil {
		return err
	}
	return w.owner.Host.Close(ctx, w.target.terminalID)
}

// Bind makes the target the active terminal of a session, to which its host is asked to move it.
func (w *Window) Bind(ctx context.Context, sessionID string) error {
	if w.caller == w.owner {
		return problem.InvalidRequest.Errorf("a host binds its own terminal with terminal/register")
	}
	if err := w.manager.FocusTerminal(w.owner, w.target.terminalID); err != nil || w.session != nil && w.session.id == sessionID {
		return err
	}
	return w.owner.Host.Bind(ctx, w.target.terminalID, sessionID)
}
