package terminals

import (
	"context"

	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/state"
)

// Window is one caller's way to a person's terminals. Whether the caller is a tool or a
// script, all that it does there passes the confirm settings of the terminals' owner.
type Window struct {
	Target
	registry *Registry
	// session shows the cards. It is nil for a terminal that is bound to none.
	session Session
	caller  *client.Client
	// tool is nil for a script, and for what the person has typed.
	tool *Tool
	// typed tells that the person asked for this in a prompt.
	typed bool
	// inside tells that the caller is a script that runs in the target.
	inside bool
}

// Tool is an agent's call that uses a window.
type Tool struct {
	// Rules returns those in force now.
	Rules func() policy.Rules
	// Confirm opens a card for the call, and waits for its answer.
	Confirm func(ctx context.Context, card state.Approval) (state.Answer, error)
}

// ForPrompt returns the way to a prompt's target: for one of its turn's calls, or with no tool for the person.
func (r *Registry) ForPrompt(session Session, sender *client.Client, target Target, tool *Tool) *Window {
	w := &Window{Target: target, registry: r, session: session, caller: sender, tool: tool, typed: tool == nil}
	w.followReload()
	return w
}

// onto returns the same caller's way to another terminal.
func (w *Window) onto(t *hosted) *Window {
	other := *w
	other.Target = Target{Owner: t.owner, terminal: t}
	return &other
}

// ForScript returns the way to the terminal with this id, or else to the one whose first process is pid.
func (r *Registry) ForScript(caller *client.Client, id string, pid int) (*Window, error) {
	t := r.first(func(t *hosted) bool { return t.id == id || id == "" && pid != 0 && t.now().pid == pid })
	switch {
	case t == nil && id != "":
		return nil, problem.NoTerminal.Errorf("there is no terminal %q; `agentls term list` shows the ids", id)
	case t == nil:
		return nil, problem.NoTerminal.Errorf("this does not run in `agentls shell` or an editor's terminal; " +
			"name one with --terminal and an id from `agentls term list`")
	}
	now := t.now()
	return &Window{
		Target: Target{Owner: t.owner, terminal: t}, registry: r, session: now.session, caller: caller,
		inside: pid != 0 && now.pid == pid && !caller.FromAgent,
	}, nil
}

// settingsOf returns the settings that govern a client's terminals. The session may be nil.
func settingsOf(session Session, owner *client.Client) (config.Config, error) {
	if session != nil {
		return session.Settings(owner)
	}
	loaded, err := settings.Load(owner.Env, settings.Folder{})
	return config.Config{Env: owner.Env, Settings: loaded}, err
}

func (w *Window) config() (config.Config, error) {
	if w.Owner == nil {
		return config.Config{}, problem.NoTerminal.Errorf(
			"this session has no terminal; `agentls shell`, Neovim and VS Code provide them")
	}
	return settingsOf(w.session, w.Owner)
}

func (w *Window) mask(text string) string {
	config, _ := w.config() // Broken settings name no keys, and the environment's are still known.
	text = redact.Mask(text, append(config.Secrets(), redact.Secrets(w.caller.Env)...))
	if w.session == nil {
		return text
	}
	return w.session.Mask(config, text)
}

// current returns the target's status, if it is there to be used.
func (w *Window) current() (status, error) {
	if w.terminal == nil {
		return status{}, problem.NoTerminal.Errorf(
			"no terminal was open in this session's window when the prompt was sent")
	}
	w.followReload()
	now := w.terminal.now()
	if now.closed {
		return now, problem.NoTerminal.Errorf("%s", w.loss())
	}
	return now, nil
}

// loss tells what has become of a target that is gone.
func (w *Window) loss() string {
	if w.Owner.Left.Load() {
		return "the terminal's window has been closed or reloaded"
	}
	return "the terminal has been closed"
}
