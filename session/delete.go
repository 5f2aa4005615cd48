package session

import (
	"context"
	"os"

	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/stored"
)

// OwnerKey names the id of the session that a subagent or a consultant works for.
const OwnerKey stored.Key[string] = "owner"

// own returns the values for a child that is to be deleted with this session.
func (s *Session) own(values stored.Values) stored.Values {
	return OwnerKey.Changing(func(id *string) { *id = s.id })(values)
}

// Delete ends the session's work and removes it from the store, with its subagents and reviewers.
// It refuses while a worktree holds work.
func (s *Session) Delete(c *client.Client) error {
	// The store goes first: if it fails, the session goes on as it was.
	if err := s.erase(c); err != nil {
		return err
	}
	s.closeDeleted()
	s.manager.checkpoints.Drop(s.cwd)
	s.Worktree(c).Forget(context.Background())
	s.manager.watchers.Notify()
	return s.manager.deleteChildren(s.id) // Only now can no more be started.
}

func (m *Manager) deleteChildren(ownerID string) error {
	ids, err := m.store.Children(ownerID)
	if len(ids) == 0 {
		return err
	}
	for _, id := range ids {
		if child := m.find(id); child != nil { // Somebody is reading its transcript.
			child.closeDeleted()
		}
	}
	return m.store.Delete(ids...)
}

// closeDeleted ends the work of a session that is not to be saved again, and tells its clients.
func (s *Session) closeDeleted() {
	s.state.With(func(l *locked) { l.unsaved.retired = true })
	s.Cancel()
	s.halt()

	// The store does not know of these, and the work may have added to them as it ended.
	m := s.manager
	_ = os.RemoveAll(m.store.Folder(s.id))
	logs.Forget(s.id)

	defer m.opening.Lock(s.id)()
	s.state.With(func(l *locked) {
		l.task.Delete()
		l.retire()
		gone := problem.Problem{Reason: problem.SessionNotFound, Message: "this session was deleted; start a new one"}
		l.describe(func(info *state.Session) { info.Warnings = []problem.Problem{gone} })
	})
}

// erase may take long in a large database. No session's lock is held meanwhile, so people can go on typing.
func (s *Session) erase(c *client.Client) error {
	s.receiving.Lock()
	defer s.receiving.Unlock()
	if err := s.removeWorktree(c); err != nil {
		return err
	}
	m := s.manager
	m.saving.Lock()
	defer m.saving.Unlock()
	s.state.With(func(l *locked) { l.unsaved.retired = true })
	err := m.store.Delete(s.id)
	if err != nil {
		s.state.With(func(l *locked) {
			l.unsaved.retired = false
			l.saveSoon()
		})
	}
	return err
}

func (s *Session) removeWorktree(c *client.Client) error {
	if !s.worktree.Exists() {
		return nil
	}
	wait, err := operate(s, c, "delete the worktree of", func(ctx context.Context, op *Operation) (any, error) {
		return nil, op.Review().RemoveIfEmpty(ctx)
	})
	if err != nil {
		return err
	}
	_, err = wait()
	return err
}
