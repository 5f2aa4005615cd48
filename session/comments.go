package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"agentls/session/client"
	"agentls/session/comments"
	"agentls/session/config"
	"agentls/session/scope"
	"agentls/session/state"
)

// commenting lies outside the session's lock, since comments follow their lines by reading files.
type commenting struct {
	mu  sync.Mutex  // Held while comments are changed.
	any atomic.Bool // Whether there is a comment to follow.
	due atomic.Bool // Whether the timer for that is set.
}

// Comments returns the session's, with the changes that they are on.
func (s *Session) Comments(c *client.Client) comments.Book {
	cfg, _, _ := s.Folder().Resolve(c.Env, config.Chosen{}) // Broken settings leave the usual secrets known.
	source := scope.Source{Journal: s.Journal(c), Masks: s.masks(cfg)}
	if s.worktree.Dir != "" {
		source.Worktree = s.Worktree(c)
	}
	return comments.Book{Session: commented{s}, Source: source}
}

// commented implements comments.Session.
type commented struct{ *Session }

func (s commented) ChangeComments(change func() (bool, error)) error {
	s.commenting.mu.Lock()
	defer s.commenting.mu.Unlock()
	if differs, err := change(); !differs {
		return err
	}
	s.state.With(func(l *locked) {
		all := comments.Of(l.record.Values)
		s.commenting.any.Store(len(all) > 0)
		if len(all) > 0 && l.unused() { // A session without a title could not be found again.
			l.describe(func(info *state.Session) { info.Title = "Comments on " + all[0].Path })
		}
		if !slices.Equal(all, l.view.Comments) {
			l.publish(state.Change{Type: state.ChangeComments, Comments: all})
		}
	})
	return nil
}

func (s commented) SaveComments() { s.state.With((*locked).saveOrWarn) }

func (m *Manager) followComments() {
	for _, s := range m.openSessions() {
		commented{s}.follow()
	}
}

// follow has the comments find their lines again soon. It waits for no lock.
func (s commented) follow() {
	if s.commenting.any.Load() && s.commenting.due.CompareAndSwap(false, true) {
		s.after(comments.FollowDelay, func() {
			s.commenting.due.Store(false)
			if s.hasFolder() {
				comments.Follow(s, s.Journal(&client.Client{}))
			}
		})
	}
}
