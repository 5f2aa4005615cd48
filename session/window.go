package session

import (
	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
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
		return nil, problem.NoTerminal.Errorf("there is no terminal %q; `agentls term list` shows the ids", id)
	case t == nil:
		return nil, problem.NoTerminal.Errorf(
			"this does not run in `agentls shell` or an editor's terminal; name one with --terminal and an id from `agentls term list`")
	}
	now := m.terminals.status(t)
	return &Window{
		manager: m, registry: &m.terminals, session: now.session, owner: t.owner, target: t, caller: caller,
		own: pid != 0 && now.pid == pid && !caller.FromAgent,
	}, nil
}

// terminalConfig returns the settings that govern a client's terminals. The session may be nil.
func (m *Manager) terminalConfig(s *Session, owner *Client) (config Config, err error) {
	config.Env = owner.Env
	if s == nil {
		config.Settings, err = settings.Load(owner.Env, settings.Folder{})
	} else {
		config.Settings, err = s.loadSettings(owner, new([]problem.Problem))
	}
	return config, err
}

func (w *Window) config() (Config, error) {
	if w.owner == nil {
		return Config{}, problem.NoTerminal.Errorf("this session has no terminal; `agentls shell`, Neovim and VS Code provide them")
	}
	return w.manager.terminalConfig(w.session, w.owner)
}

func (w *Window) mask(text string) string {
	config, _ := w.config() // Broken settings name no keys, and the environment's are still known.
	text = redact.Mask(text, append(config.Secrets(), redact.Secrets(w.caller.Env)...))
	if w.session == nil {
		return text
	}
	return w.session.maskerOutsideTurn(config).Mask(text)
}

// current returns the target's status, if it is there to be used.
func (w *Window) current() (status, error) {
	if w.target == nil {
		return status{}, problem.NoTerminal.Errorf("no terminal was open in this session's window when the prompt was sent")
	}
	now := w.registry.status(w.target)
	if now.closed {
		return now, problem.NoTerminal.Errorf("the terminal has been closed")
	}
	return now, nil
}
