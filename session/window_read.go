package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/state"
	"agentls/terminal"
)

// Terminals lists every terminal for a script, but for those whose owners deny reading.
func (m *Manager) Terminals(ctx context.Context, caller *Client, pid int) ([]state.Terminal, error) {
	var listed []state.Terminal
	var refusal error
	for _, t := range m.terminals.matching(func(*hosted) bool { return true }) {
		w, err := m.Window(caller, t.id, pid)
		if err == nil {
			err = w.confirmRead(ctx, "List your terminal")
		}
		if refusal = cmp.Or(refusal, err); err == nil {
			info := w.describe(t)
			info.Current = w.own
			listed = append(listed, info)
		}
	}
	if len(listed) == 0 {
		return nil, refusal
	}
	return listed, nil
}

// reachable are the owner's terminals, and the session's in other panes of tmux.
func (w *Window) reachable(t *hosted) bool {
	return t.owner == w.owner && t.session == nil || w.session != nil && t.session == w.session
}

func (w *Window) describe(t *hosted) state.Terminal {
	now := w.registry.status(t)
	info := state.Terminal{ID: t.id, Shell: terminal.ShellName(now.shell), Cwd: now.cwd, Busy: now.busy, Current: t == w.target}
	if now.session != nil {
		info.SessionID = now.session.id
	}
	return info
}

// List returns the window's terminals, the most recently active first.
func (w *Window) List(ctx context.Context) (listed []state.Terminal, err error) {
	if err := w.confirmRead(ctx, "List your terminals"); err != nil {
		return nil, err
	}
	for _, t := range w.registry.matching(w.reachable) {
		listed = append(listed, w.describe(t))
	}
	return listed, nil
}

// Read returns the end of the text of a terminal that List names, or else of the target.
func (w *Window) Read(ctx context.Context, id string) (string, error) {
	aimed := *w
	if id != "" {
		if aimed.target = w.registry.first(func(t *hosted) bool { return t.id == id && w.reachable(t) }); aimed.target == nil {
			return "", problem.NoTerminal.Errorf("this window has no terminal %q", id)
		}
		aimed.owner = aimed.target.owner
	}
	if err := aimed.confirmRead(ctx, "Read your terminal"); err != nil {
		return "", err
	}
	return aimed.text(ctx)
}

// mentioned is Read for the person's own request, which needs no card.
func (w *Window) mentioned(ctx context.Context) (string, error) {
	config, err := w.config()
	if err == nil && config.Settings.Confirm.Read == settings.ConfirmDeny {
		err = deniedBySetting("read")
	}
	if err != nil {
		return "", err
	}
	return w.text(ctx)
}

// text asks the host, and makes do with the recorded commands if that cannot tell.
func (w *Window) text(ctx context.Context) (string, error) {
	now, err := w.current()
	if err != nil {
		return "", err
	}
	text, err := w.owner.Host.Read(ctx, w.target.terminalID)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return "", err
	}
	if text == "" {
		var commands strings.Builder
		for _, event := range now.events {
			if event.Type == state.CommandFinished {
				fmt.Fprintf(&commands, "$ %s\n%s\n[exit code %d]\n", event.Command, event.Output, *event.ExitCode)
			}
		}
		text = commands.String()
	}
	return w.mask(redact.Excerpt(text)), nil
}

// Events waits for the target's events after a seq. Without one it returns the latest at once.
func (w *Window) Events(ctx context.Context, after *int64) (state.Terminal, []state.TerminalEvent, error) {
	if err := w.confirmRead(ctx, "Watch your terminal"); err != nil {
		return state.Terminal{}, nil, err
	}
	if after == nil {
		now := w.registry.status(w.target)
		return w.describe(w.target), w.eventsAfter(now, now.lastSeq()-1), nil
	}
	now, err := w.registry.await(ctx, w.target, func(now status) bool { return now.lastSeq() > *after })
	return w.describe(w.target), w.eventsAfter(now, *after), err
}

func (w *Window) eventsAfter(now status, seq int64) []state.TerminalEvent {
	events := slices.DeleteFunc(slices.Clone(now.events), func(event state.TerminalEvent) bool { return event.Seq <= seq })
	for i, event := range events {
		events[i].Command, events[i].Output = w.mask(event.Command), w.mask(event.Output)
	}
	return events
}
