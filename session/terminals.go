package session

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/terminals"
)

func (m *Manager) newTerminals() *terminals.Registry {
	acquire := func(id string) (terminals.Session, error) {
		s, err := m.Acquire(id)
		if err != nil {
			return nil, err
		}
		return terminalSession{s}, nil
	}
	return &terminals.Registry{
		Acquire: acquire, Program: m.providers.Delegate, PolicyDir: m.policyDir,
		ListChanged: m.watchers.Notify, Post: m.Tasks.PostExternal,
	}
}

// AdoptDelegate makes a new session the task of the one that has delegated to its client, if any has.
func (s *Session) AdoptDelegate(c *client.Client) {
	delegate, found := s.manager.Terminals.ClaimDelegate(c.Env.Get(state.DelegateVariable))
	if !found || delegate.StartedBy == "" {
		return
	}
	s.StartedBy(delegate.StartedBy, tasks.InBackground)
	s.state.With(func(l *locked) {
		l.describe(func(info *state.Session) { info.Project = delegate.Project })
	})
}

// Terminal returns the terminal that a client's prompt would be about.
func (s *Session) Terminal(c *client.Client) terminals.Target {
	return s.manager.Terminals.Target(terminalSession{s}, c)
}

// TargetFailure makes the prompt one about the command that has last failed in the session's terminals.
func (in *Incoming) TargetFailure() (err error) {
	in.Target, err = in.session.manager.Terminals.Fix(terminalSession{in.session}, in.Client)
	return err
}

// Repeats returns the /fix for the same failure that runs or waits already, if this one says no more than that.
func (in *Incoming) Repeats() (itemID string) {
	in.session.state.With(func(l *locked) {
		taken := slices.Clone(l.queue)
		if l.running != nil && !l.running.cancelled {
			taken = append(taken, l.running.prompt)
		}
		for _, other := range taken {
			if other.Target.FixesSame(in.Target) && strings.HasPrefix(other.Text, in.Text) {
				itemID = other.itemID
			}
		}
	})
	return itemID
}

// Window returns the person's own way to the prompt's terminal.
func (in *Incoming) Window() *terminals.Window { return in.window(nil) }

// HasWindow reports whether the prompt came from a place with terminals.
func (t *Turn) HasWindow() bool { return t.work.prompt.Target.Owner != nil }

// Window returns the call's way to the terminal that the turn's prompt is about.
func (r *ToolRun) Window() *terminals.Window {
	return r.turn.work.prompt.window(&terminals.Tool{Rules: r.turn.Rules, Confirm: r.confirm})
}

func (in *Incoming) window(tool *terminals.Tool) *terminals.Window {
	return in.session.manager.Terminals.ForPrompt(terminalSession{in.session}, in.Client, in.Target, tool)
}

// terminalSession implements terminals.Session.
type terminalSession struct{ *Session }

func (t terminalSession) Cwd() string { return t.cwd }

func (t terminalSession) Origin() string { return t.Info().Origin }

func (t terminalSession) Project() string { return t.Info().ListedIn() }

func (t terminalSession) Settings(owner *client.Client) (config.Config, error) {
	cfg, _, err := t.Folder().Load(owner.Env)
	return cfg, err
}

func (t terminalSession) Mask(cfg config.Config, text string) string {
	return t.masks(cfg).Mask(text)
}

func (t terminalSession) Confirm(ctx context.Context, card state.Approval) (state.Answer, error) {
	a := &approval{Approval: card}
	return a.result(t.await(ctx, nil, "", a))
}

func (t terminalSession) ShowFailure(failure *state.Failure) {
	t.state.With(func(l *locked) {
		l.describe(func(info *state.Session) { info.Failure = failure })
	})
}

func (t terminalSession) SuggestFix(target terminals.Target) {
	in := t.incoming(target.Owner, Prompt{Text: "/fix"})
	in.Target = target
	t.state.With(func(l *locked) {
		if l.view.Session.Status != state.SessionIdle || !l.view.Draft.Empty() {
			return
		}
		if err := l.enqueue(in); err != nil {
			slog.Warn("cannot suggest a fix", "session", t.id, "error", err)
		}
	})
}
