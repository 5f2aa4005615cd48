package session

import (
	"cmp"
	"math"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/tasks"
)

// History returns the model's history, oldest first. The caller must not change it.
func (s *Session) History() (past []history.Message, err error) {
	s.state.With(func(l *locked) {
		err = l.history.Load(func() ([]history.Message, error) { return s.manager.store.Messages(s.id) })
		past = l.history.Messages()
	})
	return past, err
}

// Clear makes the model start afresh. The transcript stays.
func (s *Session) Clear() error {
	return s.state.Try(func(l *locked) error {
		if err := l.requireIdle("clear"); err != nil {
			return err
		}
		l.record.Link.ID = ""
		l.record.Notes = nil
		l.moveHead(0)
		l.withdrawRetry()
		return nil
	})
}

// GoBack makes the model's history end just before a prompt, and returns that prompt.
// The transcript and the files stay as they are.
func (s *Session) GoBack(itemID string) (prompt state.Item, _ error) {
	err := s.state.Try(func(l *locked) error {
		if err := l.requireIdle("go back in"); err != nil {
			return err
		}
		at, err := l.findPoint(itemID)
		if err != nil {
			return err
		}
		if at.Item.Kind != state.ItemUser {
			return problem.InvalidParams.Errorf("that is a reply; pick a prompt, or go on from the reply with /fork")
		}
		prompt = at.Item
		l.record.Notes = nil
		l.moveHead(at.Head)
		l.withdrawRetry()
		return nil
	})
	return prompt, err
}

// Fork copies the conversation into a session with this id, without the draft and the session's grants.
// With an item, the copy ends just before that prompt or just after that reply.
func (s *Session) Fork(id, itemID string) (info state.Session, _ error) {
	err := s.state.Try(func(l *locked) (err error) {
		var at history.Point
		if itemID != "" {
			if at, err = l.findPoint(itemID); err != nil {
				return err
			}
		}
		fork, err := l.fork(id)
		info = fork.Session
		if err != nil || itemID == "" {
			return err
		}
		return s.manager.store.Save(cutOff(fork, at))
	})
	return info, err
}

// fork stores the copy, unless an earlier attempt has.
func (l *locked) fork(id string) (Record, error) {
	s := l.session
	if err := l.requireIdle("fork"); err != nil {
		return Record{}, err
	}
	if s.origin != s.cwd {
		return Record{}, problem.InvalidParams.Errorf(
			"cannot fork a session in a worktree, which is its alone; /worktree new starts another")
	}
	if err := l.save(); err != nil {
		return Record{}, err
	}
	fork := l.batch().Record
	fork.Draft = state.Draft{}
	fork.Grants = nil
	fork.Link.ID = ""
	fork.Values = tasks.Unmarked(fork.Values)
	fork.Session.ID = id
	fork.Session.StartedBy = ""
	fork.Session.UpdatedAt = now()
	fork.Session.Title = cmp.Or(fork.Session.Title, "Untitled") + " (fork)"
	if _, err := s.manager.store.Load(id); !problem.Is(err, problem.SessionNotFound) {
		return fork, err
	}
	defer s.manager.watchers.Notify()
	return fork, s.manager.store.Fork(s.id, fork)
}

// cutOff returns the batch that ends a fork at a point. A prompt there becomes the draft.
func cutOff(fork Record, at history.Point) Batch {
	retyped := history.Retyped(at.Item)
	text := strings.Join(retyped.Prompts, "")
	fork.Draft = state.Draft{Text: text, Cursor: len(text), Attachments: retyped.Attachments}
	fork.Head = at.Head
	fork.Notes = nil
	fork.Session.Usage.ContextTokens = 0
	return Batch{Record: fork, DraftChanged: true, Removed: idsOf(at.Later)}
}

func (l *locked) findPoint(itemID string) (history.Point, error) {
	if agent := l.view.Session.Agent; agent != config.NativeAgent {
		return history.Point{}, problem.InvalidParams.Errorf(
			"%s keeps its own history, which agentls cannot go back in", agent)
	}
	past, err := l.past()
	if err != nil {
		return history.Point{}, err
	}
	return past.Find(itemID)
}

func (l *locked) past() (past history.Past, err error) {
	if past.Items, _, err = l.itemsBefore("", math.MaxInt32); err != nil {
		return past, err
	}
	past.Head = l.history.Head()
	past.Messages, err = l.session.manager.store.Messages(l.session.id)
	return past, err
}

func (l *locked) moveHead(head int64) {
	l.history.MoveHead(head)
	l.describe(func(info *state.Session) { info.Usage.ContextTokens = 0 })
	l.saveSoon()
}
