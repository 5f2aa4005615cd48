package session

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agentls/session/boundary"
	"agentls/session/policy"
	"agentls/session/state"
)

// gate implements boundary.Gate, for a program that was started with a config.
type gate struct {
	session *Session
	config  Config
}

func (g gate) setup(rules policy.Rules) boundary.Setup {
	s := g.session
	return boundary.Setup{
		Gate: g, Rules: rules, Settings: g.config.Settings, Checkout: s.worktree.Checkout,
		Shown:   []string{s.manager.store.Folder(s.id), filepath.Join(g.config.Env.ConfigDir(), "skills")},
		Tracked: func(path string) bool { return s.manager.hub.Tracks(s.ctx, g.config.Env, path) },
		Mask:    func(text string) string { return g.idle().Mask(text) },
	}
}

// boundary returns the session's, which closes with it.
func (g gate) boundary() *boundary.Boundary {
	s := g.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.boundary == nil {
		s.boundary = boundary.New(s.ctx, g.config.Env, s.origin, func(ports []state.Port) {
			s.locked(func() { s.describe(func(info *state.Session) { info.Ports = ports }) })
		})
		context.AfterFunc(s.ctx, s.boundary.Close)
	}
	return s.boundary
}

// turn returns the one that runs and has its settings, or nil.
func (g gate) turn() *Turn {
	g.session.mu.Lock()
	defer g.session.mu.Unlock()
	if t := g.session.turn; t != nil && t.Cwd != "" {
		return t
	}
	return nil
}

func (g gate) TurnID() string {
	if t := g.turn(); t != nil {
		return t.ID
	}
	return ""
}

func (g gate) Rules() policy.Rules {
	if t := g.turn(); t != nil {
		return t.Rules()
	}
	return g.idle().Rules()
}

// idle returns a turn with the config that never runs, for its rules and masks.
func (g gate) idle() *Turn {
	saved, _ := g.session.savedRules(g.config.Env) // They only allow.
	return &Turn{Config: g.config, session: g.session, prompt: &prompt{}, saved: saved}
}

func (g gate) Ask(ctx context.Context, host policy.Action, command string) (string, error) {
	t := g.turn()
	if t == nil {
		return "", boundary.ErrNoTurn
	}
	run := t.StartTool(state.Tool{Name: "connect", Kind: state.ToolOther, Title: hostName(host.Target)})
	consent, err := run.Authorize(ctx, Request{Actions: []policy.Action{host}, Command: command})
	status, summary := state.ItemDone, "allowed"
	if err != nil {
		status, summary = state.ItemCancelled, "denied"
	}
	if err != nil && t.prompt.Unattended {
		err = fmt.Errorf("%w: nobody attends this run, so it needs the allow rule %s", ErrDenied, strings.Join(t.Rules().Judge(host).Grants, ""))
	}
	run.Describe(func(tool *state.Tool) { tool.Summary = summary })
	run.Finish(status, "")
	return consent.Note, err
}

func (g gate) Notice(text string) {
	g.session.locked(func() { g.session.notice("", state.ItemDone, text) })
}
