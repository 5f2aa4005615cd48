package session

import (
	"context"
	"slices"
	"time"

	"agentls/internal/base/guarded"
	"agentls/session/client"
	"agentls/session/comments"
	"agentls/session/config"
	"agentls/session/edits"
	"agentls/session/recovery"
	"agentls/session/scope"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/worktree"
)

// countTimeout bounds how long a git that hangs can keep a turn from ending.
const countTimeout = time.Minute

// Journal returns what the session has done to files, as a client's editor has those now.
func (s *Session) Journal(c *client.Client) undo.Journal {
	return undo.Journal{
		Store: s.manager.store, SessionID: s.id, Files: s.manager.hub.Open(s.cwd, c.Editor),
		Unlisted: s.Worktree(c).CarryingTurns(),
	}
}

// Changes compares each file that the session has changed with what it would be otherwise.
func (s *Session) Changes(c *client.Client) ([]state.FileChange, error) {
	if !s.hasFolder() { // Its files would look deleted.
		return nil, nil
	}
	return s.Journal(c).Changes()
}

// Undo starts to take the last turn out of the conversation and to restore its files, for a program.
func (s *Session) Undo(c *client.Client) (wait func() (undo.Result, error), _ error) {
	return operate(s, c, "undo in", func(ctx context.Context, op *Operation) (undo.Result, error) {
		return op.Undoer().Rewind(ctx, "")
	})
}

// Revert starts to take back what the session did to a file, or with a line only the hunk there, for a program.
func (s *Session) Revert(c *client.Client, path string, line int) (wait func() (undo.Result, error), _ error) {
	return operate(s, c, "revert in", func(ctx context.Context, op *Operation) (undo.Result, error) {
		return op.Undoer().Revert(ctx, path, line)
	})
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
	s.commenting.Lock()
	defer s.commenting.Unlock()
	if differs, err := change(); !differs {
		return err
	}
	s.state.With(func(l *locked) {
		all := comments.Of(l.record.Values)
		s.hasComments.Store(len(all) > 0)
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
	if s.hasComments.Load() && s.following.CompareAndSwap(false, true) {
		s.after(comments.FollowDelay, func() {
			s.following.Store(false)
			if s.hasFolder() {
				comments.Follow(s, s.manager.hub.Open(s.cwd, nil))
			}
		})
	}
}

// Shelf returns the versions that /recover can bring back.
func (s *Session) Shelf(c *client.Client) recovery.Shelf {
	m := s.manager
	return recovery.Shelf{Store: m.store, Writer: m.writer, SessionID: s.id, Files: m.hub.Open(s.origin, c.Editor)}
}

// Worktree returns the session's, which is zero if it works in the person's own folder.
func (s *Session) Worktree(c *client.Client) worktree.Work {
	return worktree.Work{
		Git: worktree.Git{Tree: s.worktree, Env: c.Env}, Stored: s,
		Open: func(folder string) *workspace.Workspace { return s.manager.hub.Open(folder, c.Editor) },
	}
}

func (s *Session) hasFolder() bool { return s.worktree.Missing() == nil }

// finishInWorktree ends a turn: it runs what is to follow it, and tells what there is to land.
func (t *Turn) finishInWorktree(wentWell bool) {
	w, in := t.work, t.work.prompt
	s := w.session
	var shown state.Item
	if wentWell && in.then != nil {
		resume := t.Budget.Pause()
		shown = w.outcomeOf(in.then).Notice
		resume()
	}
	result := in.countUnlanded()
	removed := false
	if in.Task && s.ctx.Err() == nil {
		shown, removed = w.removeIfUnchanged(result)
	}
	if shown.Text != "" {
		w.update(func(l *locked) { l.add(shown) })
	} else if wentWell && !removed && in.then == nil {
		s.Worktree(in.Client).Announce(result, t)
	}
}

// removeIfUnchanged spares a worktree in which something still runs, or is about to.
func (w *work) removeIfUnchanged(result worktree.Result) (shown state.Item, removed bool) {
	s := w.session
	s.makingWorktree.Lock()
	defer s.makingWorktree.Unlock()
	inUse := guarded.Get(&s.state, func(l *locked) bool { return len(l.queue)+len(l.ownCommands) > 0 })
	if s.worktree.Dir == "" || inUse || len(s.jobs.Running()) > 0 {
		return shown, false
	}
	return (&Operation{w}).Review().RemoveIfUnchanged(context.WithoutCancel(w.ctx), result)
}

// countUnlanded brings Session.Unlanded up to date as the prompt's work ends, and returns what it has counted.
func (in *Incoming) countUnlanded() worktree.Result {
	s := in.session
	if s.worktree.Dir == "" {
		return worktree.Result{}
	}
	s.makingWorktree.Lock()
	defer s.makingWorktree.Unlock()
	// Work that was cancelled, or cut short by the server's end, has left its changes too.
	ctx, cancel := context.WithTimeout(context.Background(), countTimeout)
	defer cancel()
	work := s.Worktree(in.Client)
	result, err := work.Result(ctx)
	if err != nil {
		return worktree.Result{} // The last count stands, and /worktree says why it cannot be read.
	}
	if lines, err := work.Lines(ctx, result); err == nil {
		s.state.With(func(l *locked) { l.describe(func(info *state.Session) { info.Unlanded = lines }) })
	}
	return result
}

// Undoer returns the means to undo, redo and revert.
func (op *Operation) Undoer() undo.Undoer {
	s, in := op.work.session, op.work.prompt
	return undo.Undoer{
		Conversation: op, Journal: s.Journal(in.Client), Worktree: s.Worktree(in.Client),
		Writer: op.writer(), Mask: op.mask(), Unattended: in.Unattended,
	}
}

// Review returns the means to show, apply and discard the worktree's work.
func (op *Operation) Review() worktree.Review {
	s := op.work.session
	return worktree.Review{
		Conversation: op, Work: s.Worktree(op.work.prompt.Client), Files: op.work.files,
		Writer: op.writer(), Mask: op.mask(), Keep: s.manager.store.Keep, Title: s.Info().Title,
	}
}

func (op *Operation) writer() edits.Writer {
	return edits.Writer{Writer: op.work.session.manager.writer, Session: op.work.session}
}

func (op *Operation) mask() func(string) string { return op.work.session.Mask(op.work.prompt.Client) }
