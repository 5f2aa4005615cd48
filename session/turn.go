package session

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

// Turn is an agent's view of a session while it answers one prompt. Its methods
// may be called from several goroutines, and do nothing once the turn has ended.
type Turn struct {
	Config
	ID string
	// Info is the session as the turn found it.
	Info  state.Session
	Files *workspace.Workspace

	session *Session
	prompt  *prompt
	ctx     context.Context
	cancel  context.CancelFunc
	watch   watch

	// Guarded by the session's lock.
	saved       []string // The folder's "always" rules.
	cancelled   bool
	compactions int
	meter       meter
}

// History returns the model's history, oldest first. It ends with the turn's
// prompt until the agent records more. The caller must not change it.
func (t *Turn) History() []history.Message {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.history)
}

// Record adds messages to the history and stores them. A reply must be recorded
// before its calls run, so that a crash cannot hide what was done.
// All that a model is told passes here, so their text is masked.
func (t *Turn) Record(messages ...history.Message) (err error) {
	masker := sync.OnceValue(t.Masker)
	messages = slices.Clone(messages)
	for i := range messages {
		if messages[i].Text != "" {
			messages[i].Text = masker().Mask(messages[i].Text)
		}
	}
	t.update(func(s *Session) {
		for _, message := range messages {
			if message.Role == history.RoleAssistant && message.Text != "" {
				message.ItemID = s.latestReply(t.ID)
			}
			s.record(t.ID, message)
		}
		err = s.save()
	})
	return err
}

// Steer adds the steering prompts that wait to the history, and reports whether
// there were any. An agent calls it between steps, when every call has its result.
func (t *Turn) Steer() (bool, error) {
	for steered := false; ; steered = true {
		var next *prompt
		t.update(func(s *Session) { next = s.dequeueSteering(t) })
		if next == nil {
			return steered, nil
		}
		if err := t.recordPrompt(next); err != nil {
			return true, err
		}
	}
}

// Mode returns the mode in force, which the person may change during the turn.
func (t *Turn) Mode() state.Mode { return t.Rules().Mode }

// Policy returns the permissions in force, for judging many actions without asking.
func (t *Turn) Rules() policy.Rules {
	t = t.root()
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return t.policy()
}

func (t *Turn) policy() policy.Rules {
	rules := t.Settings.Permissions
	return policy.Rules{
		Root: t.Cwd, Home: t.Env.Home(), Env: t.Env, Mode: t.prompt.limit(t.session.view.Session.Mode),
		Own:   []string{t.Env.ConfigDir(), t.Env.DataDir(), t.Env.StateDir(), t.Env.RuntimeDir()},
		Allow: slices.Concat(rules.Allow, t.saved, t.session.grants, []string{t.spillRule()}), Ask: rules.Ask, Deny: rules.Deny,
	}
}

// Notice tells the person something, outside the model's history.
func (t *Turn) Notice(text string) {
	t.update(func(s *Session) { s.notice(t.ID, state.ItemDone, text) })
}

// NoticeOnce is Notice for a standing problem: it tells of each topic once while the session is open.
func (t *Turn) NoticeOnce(topic, text string) {
	t = t.root()
	t.update(func(s *Session) {
		if s.noticed == nil {
			s.noticed = map[string]bool{}
		}
		if !s.noticed[topic] {
			s.noticed[topic] = true
			s.notice(t.ID, state.ItemDone, text)
		}
	})
}

// AddUsage adds one request's tokens and cost. Its context figures, where set, replace the session's.
func (t *Turn) AddUsage(request state.Usage) {
	t.charge(request)
	t.tally(request)
}

// tally is AddUsage for what the budget has been charged with already. It takes the lock.
func (t *Turn) tally(request state.Usage) {
	t.update(func(s *Session) {
		s.describe(func(info *state.Session) {
			total := &info.Usage
			total.InputTokens += request.InputTokens
			total.CachedTokens += request.CachedTokens
			total.OutputTokens += request.OutputTokens
			total.Cost += request.Cost
			total.ContextTokens = cmp.Or(request.ContextTokens, total.ContextTokens)
			total.ContextWindow = cmp.Or(request.ContextWindow, total.ContextWindow)
		})
	})
}

// RunCommand runs a command in the session's folder and the client's environment less
// the providers' keys, unless the command names others. Its output is masked. It does not ask: see Launch.
func (t *Turn) RunCommand(ctx context.Context, command terminal.Command) (terminal.Result, error) {
	if err := t.CheckMasks("", command.Line); err != nil {
		return terminal.Result{}, err
	}
	if !policy.OnlyReads(command.Line) && (command.Box == nil || !command.Box.ReadOnly) {
		defer t.Watch()()
	}
	if err := t.root().ctx.Err(); err != nil { // A job's context outlives the turn, which may have been cancelled during the checkpoint.
		return terminal.Result{}, err
	}
	command.Dir = cmp.Or(command.Dir, t.Cwd)
	t.watchOperands(command.Line, command.Dir)
	if command.Env == nil {
		command.Env = t.Env.Without(t.Settings.KeyVariables()...)
	}
	return t.session.manager.runMasked(ctx, command, t.Masker)
}

// update runs change under the session's lock, if the turn has not ended.
func (t *Turn) update(change func(s *Session)) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn == t {
		change(s)
	}
}
