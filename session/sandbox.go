package session

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agentls/internal/base/guarded"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/state"
)

// gate implements boundary.Gate, for a program that was started with a config.
type gate struct {
	session *Session
	config  config.Config
}

// place returns a command's place in the session's sandbox, or nil if it gets none.
func (t *Turn) place(rules policy.Rules, line string, outside bool) *boundary.Program {
	g := gate{t.work.session, t.Config}
	command := boundary.Command{Line: line, Outside: outside, OfAgent: t.Hosted() && t.Info.NoSandbox == ""}
	return g.boundary().Place(g.setup(rules), command)
}

func (g gate) setup(rules policy.Rules) boundary.Setup {
	s, env := g.session, g.config.Env
	return boundary.Setup{
		Gate: g, Rules: rules, Settings: g.config.Settings, Checkout: s.worktree.Checkout,
		Shown:   []string{s.manager.store.Folder(s.id), filepath.Join(env.ConfigDir(), "skills")},
		Tracked: func(path string) bool { return s.manager.hub.Tracks(s.ctx, env, path) },
		Mask:    s.masks(g.config).Mask,
	}
}

// boundary returns the session's, which closes with it.
func (g gate) boundary() *boundary.Boundary {
	s := g.session
	showPorts := func(ports []state.Port) {
		s.state.With(func(l *locked) {
			l.describe(func(info *state.Session) { info.Ports = ports })
			l.task.Serves()
		})
	}
	return guarded.Get(&s.state, func(l *locked) *boundary.Boundary {
		if l.boundary == nil {
			l.boundary = boundary.New(s.ctx, g.config.Env, s.origin, showPorts)
			context.AfterFunc(s.ctx, l.boundary.Close)
		}
		return l.boundary
	})
}

// refreshPorts brings Session.Ports up to date. Nothing tells when a server of a hosted agent's ends, such as a
// test's, and one that seemed to run on would keep the session open and the daemon busy.
func (s *Session) refreshPorts() {
	if b := guarded.Get(&s.state, func(l *locked) *boundary.Boundary { return l.boundary }); b != nil {
		b.RefreshPorts()
	}
}

func (g gate) turn() *Turn { return guarded.Get(&g.session.state, (*locked).turn) }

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
	return g.session.rulesOutsideTurn(g.config)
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
	if err != nil && t.work.prompt.Unattended {
		rule := strings.Join(t.Rules().Judge(host).Grants, "")
		err = fmt.Errorf("%w: nobody attends this run, so it needs the allow rule %s", policy.ErrDenied, rule)
	}
	run.Describe(func(tool *state.Tool) { tool.Summary, tool.Denied = summary, err != nil })
	run.Finish(status, "")
	return consent.Note, err
}

func (g gate) Notice(text string) {
	g.session.state.With(func(l *locked) { l.notice("", state.ItemDone, text) })
}
