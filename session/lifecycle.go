package session

import (
	"cmp"
	"context"
	"os"

	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Rename sets the session's title.
func (s *Session) Rename(title string) error {
	if title = headline(title); title == "" {
		return problem.InvalidParams.Errorf("the title is empty")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.describe(func(info *state.Session) { info.Title = title })
	return s.save()
}

// Fork copies the conversation into a new session, without the draft and the session's grants.
func (s *Session) Fork() (state.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fork, err := s.fork(newID())
	return fork.Session, err
}

// fork stores the copy under an id, unless an earlier attempt has.
func (s *Session) fork(id string) (Record, error) {
	if err := s.requireIdle("fork"); err != nil {
		return Record{}, err
	}
	if s.origin != s.cwd {
		return Record{}, problem.InvalidParams.Errorf("cannot fork a session in a worktree, which is its alone; /worktree new starts another")
	}
	if err := s.save(); err != nil {
		return Record{}, err
	}
	fork := s.stored()
	fork.Draft, fork.Grants, fork.Link.ID = state.Draft{}, nil, ""
	fork.Session.ID, fork.Session.UpdatedAt = id, now()
	fork.Session.Title = cmp.Or(fork.Session.Title, "Untitled") + " (fork)"
	if _, err := s.manager.store.Load(id); err == nil || problem.From(err).Reason != problem.SessionNotFound {
		return fork, err
	}
	defer s.manager.watchers.notify()
	return fork, s.manager.store.Fork(s.id, fork)
}

// clearContext makes the model start afresh. The transcript stays. It takes the lock.
func (s *Session) clearContext() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.requireIdle("clear"); err != nil {
		return err
	}
	s.goBack(point{})
	s.link.ID = ""
	return nil
}

// Delete ends the session's work and removes it from the store. It refuses while a worktree holds work.
func (s *Session) Delete(client *Client) error {
	s.sending.Lock()
	err := s.dropWorktree(client)
	s.sending.Unlock()
	if err != nil {
		return err
	}
	// The store goes first: if it fails, the session goes on as it was.
	m := s.manager
	s.locked(func() {
		if err = m.store.Delete(s.id); err == nil {
			s.unsaved.retired = true
		}
	})
	if err != nil {
		return err
	}
	s.Cancel()
	s.halt()
	s.removeTraces(client)
	m.mu.Lock()
	defer m.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire()
	delete(m.open, s.id)
	s.describe(func(info *state.Session) {
		info.Warnings = []problem.Problem{{Reason: problem.SessionNotFound, Message: "this session was deleted; start a new one"}}
	})
	m.watchers.notify()
	return nil
}

// removeTraces removes what the store does not know of, and what the session's work wrote as it ended.
func (s *Session) removeTraces(client *Client) {
	_ = os.RemoveAll(s.manager.store.Folder(s.id))
	logs.Forget(s.id)
	s.manager.checkpoints.Drop(s.cwd)
	s.git(client.Env).Forget(context.Background())
}

func (s *Session) requireIdle(verb string) error {
	if s.view.Session.Status != state.SessionIdle {
		return problem.Busy.Errorf("cannot %s a session during a turn; wait for it, or /stop", verb)
	}
	return nil
}
