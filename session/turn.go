package session

import (
	"cmp"
	"slices"
	"sync"

	"agentls/internal/base/guarded"
	"agentls/session/budget"
	"agentls/session/config"
	"agentls/session/diagnose"
	"agentls/session/edits"
	"agentls/session/history"
	"agentls/session/ledger"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/quota"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/workspace"
)

// Turn is an agent's view of a session while it answers one prompt. Its methods
// may be called from several goroutines, and change nothing once the turn has ended.
type Turn struct {
	config.Config
	Parts
	ID string
	// Info is the session as the turn found it.
	Info   state.Session
	Files  *workspace.Workspace
	Errors *diagnose.Checker // It finds what edits break. A subagent has its own.

	work *work
	// agent is the one that works on the turn now.
	agent Agent
	// runsAs is who works on the turn, as its relay knows them.
	runsAs quota.Candidate
}

// Parts are a turn's features. Its subagents share them, and so have the same limits, masks and sandbox.
type Parts struct {
	Budget *budget.Meter
	Ledger ledger.Ledger
	Masks  masks.Masks
	Edits  *edits.Recorder
	Shell  *shell.Shell

	relay *quota.Relay
}

// PromptText returns the turn's prompt as it was sent, masked, and without what the history adds to it.
// For /fix it returns "", so that a hosted agent does not run a /fix command of its own.
func (t *Turn) PromptText() string {
	if t.work.prompt.Target.IsFix() {
		return ""
	}
	return t.Masks.Mask(t.work.prompt.Text)
}

// Attended reports whether there is a person to ask.
func (t *Turn) Attended() bool { return !t.Root().work.prompt.Unattended }

// Kept returns where an agent keeps values with the session.
func (t *Turn) Kept() stored.Session { return t.work.session }

// History returns the model's history, oldest first. It ends with the turn's
// prompt until the agent records more. The caller must not change it.
func (t *Turn) History() []history.Message {
	return guarded.Get(&t.work.session.state, func(l *locked) []history.Message { return l.history.Messages() })
}

// Record adds messages to the history and stores them. A reply must be recorded
// before its calls run, so that a crash cannot hide what was done.
// All that a model is told passes here, so their text is masked.
func (t *Turn) Record(messages ...history.Message) (err error) {
	masker := sync.OnceValue(t.Masks.Masker)
	messages = slices.Clone(messages)
	for i := range messages {
		if messages[i].Text != "" {
			messages[i].Text = masker().Mask(messages[i].Text)
		}
	}
	t.work.update(func(l *locked) {
		for _, message := range messages {
			if message.Role == history.RoleAssistant && message.Text != "" {
				message.ItemID = l.view.LatestReply(t.ID)
			}
			l.history.Add(t.ID, message)
		}
		l.saveSoon()
		err = l.save()
	})
	return err
}

// ReplaceHistory makes these messages the history, which then takes about this many tokens.
// A message that was changed must have an ID of 0. /edit and /fork can still go back to the old history.
func (t *Turn) ReplaceHistory(messages []history.Message, tokens int64) (err error) {
	t.work.update(func(l *locked) {
		l.running.compactions++
		l.history.Replace(t.ID, messages)
		l.describe(func(info *state.Session) { info.Usage.ContextTokens = tokens })
		l.saveSoon()
		err = l.save()
	})
	return err
}

// Compactions counts the turn's calls of ReplaceHistory. What the model was told before one may be gone.
func (t *Turn) Compactions() (count int) {
	t.work.update(func(l *locked) { count = l.running.compactions })
	return count
}

// Steer adds the steering prompts that wait to the history, and reports whether
// there were any. An agent calls it between steps, when every call has its result.
func (t *Turn) Steer() (steered bool, _ error) {
	for {
		var next *Incoming
		t.work.update(func(l *locked) {
			steers := func(in *Incoming) bool { return in.Delivery == state.DeliverySteer && !l.running.cancelled }
			next = l.dequeue(steers)
			if next != nil {
				l.showPrompt(next)
			}
		})
		if next == nil {
			return steered, nil
		}
		steered = true
		if err := t.recordPrompt(next); err != nil {
			return steered, err
		}
	}
}

// Mode returns the mode in force, which the person may change during the turn.
func (t *Turn) Mode() state.Mode { return t.Rules().Mode }

// Rules returns the permissions in force, for judging many actions without asking.
func (t *Turn) Rules() policy.Rules {
	root := t.Root()
	rules := guarded.Get(&root.work.session.state, func(l *locked) policy.Rules { return l.rulesOf(root) })
	rules.Only = t.Role().Only
	return rules
}

// Notice tells the person something, outside the model's history.
func (t *Turn) Notice(text string) {
	t.work.update(func(l *locked) { l.notice(t.ID, state.ItemDone, text) })
}

// NoticeOnce is Notice for a standing problem: it tells of each topic once while the session is open.
func (t *Turn) NoticeOnce(topic, text string) {
	root := t.Root()
	root.work.update(func(l *locked) {
		if !l.noticed[topic] {
			l.noticed[topic] = true
			l.notice(root.ID, state.ItemDone, text)
		}
	})
}

// Plan shows the agent's checklist as it now stands.
func (t *Turn) Plan(steps []state.PlanStep) {
	t.work.update(func(l *locked) {
		l.add(state.Item{Kind: state.ItemPlan, Status: state.ItemDone, TurnID: t.ID, Plan: slices.Clone(steps)})
	})
}

// AddUsage adds one request's tokens and cost. Its context figures, where set, replace the session's.
func (t *Turn) AddUsage(request state.Usage) {
	t.Budget.Charge(request)
	t.showUsage(request)
}

func (t *Turn) showUsage(request state.Usage) {
	t.work.update(func(l *locked) {
		l.describe(func(info *state.Session) {
			total := &info.Usage
			total.Add(request)
			total.ContextTokens = cmp.Or(request.ContextTokens, total.ContextTokens)
			total.ContextWindow = cmp.Or(request.ContextWindow, total.ContextWindow)
		})
	})
}

// UsageBefore returns the session's usage at the start of its latest turn.
func (s *Session) UsageBefore() state.Usage {
	return guarded.Get(&s.state, func(l *locked) state.Usage { return l.record.UsageBefore })
}
