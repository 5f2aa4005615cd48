package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/settings"
	"agentls/session/state"
	"agentls/terminal"
)

// Window is one caller's way to a person's terminals. Whether the caller is a tool or a
// script, all that it does there passes the confirm settings of the terminals' owner.
type Window struct {
	manager  *Manager
	registry *terminals
	// session shows the cards. It is nil for a terminal that has none.
	session *Session
	owner   *Client
	target  *hosted
	caller  *Client
	// prompt and run are a tool's. A script has neither.
	prompt *prompt
	run    *ToolRun
	// own tells that the caller is a script that runs in the target.
	own bool
}

// HasWindow reports whether the prompt came from a place with terminals.
func (t *Turn) HasWindow() bool { return t.prompt.window != nil }

// Window returns the terminals as they were aimed at when the turn's prompt was sent.
func (r *ToolRun) Window() *Window { return r.turn.session.window(r.turn.prompt, r) }

func (s *Session) window(p *prompt, run *ToolRun) *Window {
	return &Window{
		manager: s.manager, registry: &s.manager.terminals, session: s,
		owner: p.window, target: p.terminal, caller: p.client, prompt: p, run: run,
	}
}

// Window returns a script's way to the terminal with this id, or else to the one whose first process is pid.
func (m *Manager) Window(caller *Client, id string, pid int) (*Window, error) {
	t := m.terminals.first(func(t *hosted) bool { return t.id == id || id == "" && pid != 0 && t.pid == pid })
	switch {
	case t == nil && id != "":
		return nil, state.ReasonNoTerminal.Errorf("there is no terminal %q; `agentls term list` shows the ids", id)
	case t == nil:
		return nil, state.ReasonNoTerminal.Errorf(
			"this does not run in `agentls shell` or an editor's terminal; name one with --terminal and an id from `agentls term list`")
	}
	now := m.terminals.status(t)
	return &Window{
		manager: m, registry: &m.terminals, session: now.session, owner: t.owner, target: t, caller: caller,
		own: pid != 0 && now.pid == pid && !caller.FromAgent,
	}, nil
}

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

// terminalConfig returns the settings that govern a client's terminals. The session may be nil.
func (m *Manager) terminalConfig(s *Session, owner *Client) (config Config, err error) {
	config.Env = owner.Env
	if s == nil {
		config.Settings, err = settings.Load(owner.Env, settings.Folder{})
	} else {
		config.Settings, err = s.loadSettings(owner, new([]state.Problem))
	}
	return config, err
}

func (w *Window) config() (Config, error) {
	if w.owner == nil {
		return Config{}, state.ReasonNoTerminal.Errorf("this session has no terminal; `agentls shell`, Neovim and VS Code provide them")
	}
	return w.manager.terminalConfig(w.session, w.owner)
}

// secretsOf returns the keys that a client holds.
func secretsOf(config Config) []string {
	secrets, headers := terminal.Secrets(config.Env), []string{}
	for _, provider := range config.Settings.Providers {
		secrets = append(secrets, config.Env.Get(provider.APIKeyEnv))
		headers = append(headers, provider.Headers...)
	}
	for _, agent := range config.Settings.Agents {
		secrets = append(secrets, terminal.Secrets(agent.Env)...)
	}
	for _, server := range config.Settings.MCP {
		secrets, headers = append(secrets, terminal.Secrets(server.Env)...), append(headers, server.Headers...)
	}
	for _, header := range headers {
		_, value, _ := strings.Cut(header, ":")
		secrets = append(secrets, value)
	}
	return secrets
}

func (w *Window) mask(text string) string {
	config, _ := w.config() // Broken settings name no keys, and the environment's are still known.
	return terminal.Mask(text, append(secretsOf(config), terminal.Secrets(w.caller.Env)...))
}

// current returns the target's status, if it is there to be used.
func (w *Window) current() (status, error) {
	if w.target == nil {
		return status{}, state.ReasonNoTerminal.Errorf("no terminal was open in this session's window when the prompt was sent")
	}
	now := w.registry.status(w.target)
	if now.closed {
		return now, state.ReasonNoTerminal.Errorf("the terminal has been closed")
	}
	return now, nil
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
			return "", state.ReasonNoTerminal.Errorf("this window has no terminal %q", id)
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
		err = deniedBy("read")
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
	return w.mask(terminal.Excerpt(text)), nil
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
