package session

import (
	"cmp"

	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/terminals"
)

// Incoming is a prompt that a session has received. Exactly one of Enqueue, RunShell, Operate
// and Conclude accepts it. If none does, the composer keeps its text.
type Incoming struct {
	Prompt
	Client *client.Client
	Target terminals.Target
	// Slash is set for a slash command that takes a turn.
	Slash SlashCommand
	// Task is set on the prompt that starts a background task. If that changes nothing, it leaves no worktree.
	Task bool

	session *Session
	itemID  string
	// title names the session, if that has no title yet.
	title  string
	parent *ToolRun // Set on a subagent's task.
	role   Role
	begun  bool // Set on a prompt that is retried, if the history has it and the work so far.
	// operates is set if the work is an Operation, and not a turn.
	operates bool
	// expansion, if it is set, goes to the model in place of the text.
	expansion string
	// then, if it is set, runs as the last part of a turn that has gone well.
	then Action
}

// SlashCommand is a command's name, without the slash, and what follows it.
type SlashCommand struct{ Name, Argument string }

// Outcome is what a slash command leaves behind.
type Outcome struct {
	// Notice is shown unless its text is empty.
	Notice state.Item
	// SwitchTo and Pick are as in state.Sent.
	SwitchTo, Pick string
	// View is shown in place of Notice, by a client that has views.
	View *state.View
	// Unsent goes into the draft.
	Unsent state.Unsent
	// Outdated is a text that an earlier command put into the draft. A draft that still is that text is cleared.
	Outdated string
}

// Receive checks a prompt, and has take decide what becomes of it. Prompts are taken one at a time,
// and one that is sent again is only acknowledged.
func (s *Session) Receive(c *client.Client, p Prompt, take func(*Incoming) (state.Sent, error)) (state.Sent, error) {
	if err := p.check(); err != nil {
		return state.Sent{}, err
	}
	in := s.incoming(c, p)
	in.Target = s.Terminal(c)
	s.receiving.Lock()
	defer s.receiving.Unlock()
	if sent, resent, err := in.resent(); resent || err != nil {
		return sent, err
	}
	someoneTypes := guarded.Get(&s.state, func(l *locked) bool { return !l.view.Draft.Empty() })
	if someoneTypes && !p.Typed() && !p.Force {
		return state.Sent{}, problem.DraftNotEmpty.Errorf(
			"someone is typing a prompt in this session; send again once it is sent or cleared, or use force")
	}
	return take(in)
}

func (s *Session) incoming(c *client.Client, p Prompt) *Incoming {
	return &Incoming{Prompt: p, Client: c, session: s, itemID: random.ID()}
}

// resent finds the item or the session that an earlier prompt with this message id made.
func (in *Incoming) resent() (sent state.Sent, resent bool, err error) {
	if in.MessageID == "" {
		return sent, false, nil
	}
	s := in.session
	sent.ItemID, resent, err = s.manager.store.Receipt(s.id, in.MessageID)
	if resent && sent.ItemID == "" && s.manager.has(in.NewSessionID()) {
		sent.SwitchTo = in.NewSessionID()
	}
	if resent && in.clearsDraft() {
		// After a reconnection, the draft's updates from before the submit come again too.
		s.state.With(func(l *locked) {
			if in.Client.Advance(s.id, *in.DraftSeq) && l.draftWriter == in.Client {
				l.setDraft(in.Client, state.Draft{}, false)
			}
		})
	}
	return sent, resent, err
}

// NewSessionID returns the id for a session that the prompt makes. It is the same when the
// prompt is sent again, since a kill may come between making that session and the receipt.
func (in *Incoming) NewSessionID() string {
	if in.MessageID == "" {
		return random.ID()
	}
	return random.IDFrom(in.session.id + " " + in.MessageID)
}

// Conclude accepts a slash command that has run, and shows its outcome.
func (in *Incoming) Conclude(outcome Outcome) (state.Sent, error) {
	if !in.Client.Views {
		outcome.View = nil
	} else if outcome.View != nil {
		outcome.Notice = state.Item{}
	}
	var items []state.Item
	if outcome.Notice.Text == "" {
		in.itemID = ""
	} else {
		outcome.Notice.ID = in.itemID
		items = append(items, outcome.Notice)
	}
	err := in.session.state.Try(func(l *locked) error {
		if err := l.accept(in, items...); err != nil {
			if len(outcome.Unsent.Prompts) == 0 {
				return err
			}
			// The prompts have left the queue, so they must reach the composer even on a full disk.
			l.clearSubmitted(in)
		}
		l.show(in, outcome)
		return nil
	})
	return state.Sent{ItemID: in.itemID, SwitchTo: outcome.SwitchTo, Pick: outcome.Pick, View: outcome.View}, err
}

func (l *locked) show(in *Incoming, outcome Outcome) {
	if outcome.Notice.Text != "" {
		outcome.Notice.ID = in.itemID
		l.put(outcome.Notice)
	}
	if outcome.Outdated != "" && l.view.Draft.Text == outcome.Outdated {
		l.setDraft(nil, state.Draft{}, false)
	}
	l.handBack(outcome.Unsent)
}

// Notify adds a notice.
func (s *Session) Notify(notice state.Item) { s.state.With(func(l *locked) { l.add(notice) }) }

// accept puts a prompt on disk, with the items that it makes, before anything is
// published: if the disk fails, the session is as it was and the composer keeps its text.
func (l *locked) accept(in *Incoming, items ...state.Item) error {
	if l.session.ctx.Err() != nil {
		return errStopped
	}
	clears := in.clearsDraft()
	if clears {
		l.rescueDraft(in.Client, in.Text)
	}
	batch := l.batch()
	batch.Durable = true
	batch.Record.Session.Title = cmp.Or(batch.Record.Session.Title, in.title)
	batch.Items = append(batch.Items, items...)
	batch.Prompts = append(batch.Prompts, PastPrompt{Text: in.Text, MessageID: in.MessageID, ItemID: in.itemID})
	if clears {
		batch.Record.Draft = state.Draft{Version: l.view.Draft.Version + 1}
		batch.DraftChanged = true
	}
	if err := l.commit(batch); err != nil {
		return err
	}
	l.clearSubmitted(in)
	l.touchedAt = now()
	return nil
}

// clearsDraft reports whether the draft is still the submitted one. The person may type on during a slow command.
func (in *Incoming) clearsDraft() bool {
	return in.Typed() && !in.Force && !in.Client.TypedAfter(in.session.id, *in.DraftSeq)
}

func (l *locked) clearSubmitted(in *Incoming) {
	if in.clearsDraft() {
		in.Client.Advance(l.session.id, *in.DraftSeq)
		l.setDraft(in.Client, state.Draft{}, false)
	}
}
