package terminals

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
	"agentls/session/client"
	"agentls/session/state"
	"agentls/terminal"
)

// NothingCaptured is what a model is told in place of a terminal's text that is empty.
const NothingCaptured = "No text was captured of the user's terminal, which may show some all the same."

// ListAll lists every terminal for a script, but for those whose owners deny reading.
func (r *Registry) ListAll(ctx context.Context, caller *client.Client, pid int) ([]state.Terminal, error) {
	var listed []state.Terminal
	var refusal error
	for _, t := range r.matching(func(*hosted) bool { return true }) {
		w, err := r.ForScript(caller, t.id, pid)
		if err == nil {
			err = w.confirmRead(ctx, "List your terminal")
		}
		refusal = cmp.Or(refusal, err)
		if err == nil {
			info := w.describe(t)
			info.Current = w.inside
			listed = append(listed, info)
		}
	}
	if len(listed) == 0 {
		return nil, refusal
	}
	return listed, nil
}

// reachable reports whether a terminal is the session's, as in another pane of tmux, or the owner's and no session's.
func (w *Window) reachable(t *hosted) bool {
	if bound := t.now().session; bound != nil {
		return bound == w.session
	}
	return t.owner == w.Owner
}

func (w *Window) describe(t *hosted) state.Terminal {
	now := t.now()
	info := state.Terminal{ID: t.id, Shell: terminal.ShellName(now.shell), Cwd: now.cwd, Busy: now.busy}
	info.Current = t == w.terminal
	if now.session != nil {
		info.SessionID = now.session.ID()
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
	reader := w
	if id != "" {
		t := w.registry.first(func(t *hosted) bool { return t.id == id && w.reachable(t) })
		if t == nil {
			return "", problem.NoTerminal.Errorf("this window has no terminal %q", id)
		}
		reader = w.onto(t)
	}
	if err := reader.confirmRead(ctx, "Read your terminal"); err != nil {
		return "", err
	}
	return reader.text(ctx)
}

// readUnasked is Read for the person's own request, which needs no card.
func (w *Window) readUnasked(ctx context.Context) (string, error) {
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
	text, err := w.Owner.Host.Read(ctx, w.terminal.terminalID)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return "", err
	}
	if text == "" {
		var commands strings.Builder
		for _, event := range now.events {
			if event.Type == state.CommandFinished {
				commands.WriteString(recorded(event))
			}
		}
		text = commands.String()
	}
	return w.mask(redact.Excerpt(text)), nil
}

func recorded(event state.TerminalEvent) string {
	output := event.Output
	if event.OutputMissed {
		output = strings.TrimSpace("[" + Gap(event) + "]\n" + output)
	}
	return fmt.Sprintf("$ %s\n%s\n[exit code %d]\n", event.Command, output, *event.ExitCode)
}

// Gap tells a model why a command has no output, or only a part. It is empty if there is nothing to explain.
func Gap(ended state.TerminalEvent) string {
	switch {
	case ended.OutputMissed && ended.Output == "":
		return "The terminal did not capture its output, so what it printed is not known."
	case ended.OutputMissed:
		return "The terminal may have missed the start of its output."
	case ended.Output == "":
		return "It printed nothing."
	}
	return ""
}

// Events waits for the target's events after a seq. Without one it returns the latest at once.
func (w *Window) Events(ctx context.Context, after *int64) (state.Terminal, []state.TerminalEvent, error) {
	if err := w.confirmRead(ctx, "Watch your terminal"); err != nil {
		return state.Terminal{}, nil, err
	}
	if after == nil {
		now := w.terminal.now()
		return w.describe(w.terminal), w.eventsAfter(now, now.lastSeq()-1), nil
	}
	now, err := w.terminal.await(ctx, func(now status) bool { return now.lastSeq() > *after })
	return w.describe(w.terminal), w.eventsAfter(now, *after), err
}

func (w *Window) eventsAfter(now status, seq int64) []state.TerminalEvent {
	seen := func(event state.TerminalEvent) bool { return event.Seq <= seq }
	events := slices.DeleteFunc(slices.Clone(now.events), seen)
	for i, event := range events {
		events[i].Command, events[i].Output = w.mask(event.Command), w.mask(event.Output)
	}
	return events
}
