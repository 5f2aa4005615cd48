package session

import (
	"context"
	"time"

	"agentls/internal/base/guarded"
	"agentls/internal/base/random"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/worktree"
	"agentls/terminal"
)

// countTimeout bounds how long a git that hangs can keep a turn from ending.
const countTimeout = time.Minute

// Worktree returns the session's, which is zero if it works in the person's own folder.
func (s *Session) Worktree(c *client.Client) worktree.Work {
	return worktree.Work{
		Git: worktree.Git{Tree: s.worktree, Env: c.Env}, Stored: s,
		Open: func(folder string) *workspace.Workspace { return s.manager.hub.Open(folder, c.Editor) },
	}
}

func (s *Session) hasFolder() bool { return s.worktree.Missing() == nil }

// prepareWorktree gives a session that lacks its worktree one, and says so.
func (in *Incoming) prepareWorktree(ctx context.Context, turnID string) error {
	s := in.session
	s.makingWorktree.Lock()
	defer s.makingWorktree.Unlock()
	work := s.Worktree(in.Client)
	if work.Prepared() {
		return nil
	}
	cfg, _, err := s.Folder().Load(in.Client.Env)
	if err != nil {
		return err
	}
	host, isNew := worktreeHost{in, turnID}, !work.Ready()
	if err = work.Prepare(ctx, s.cwd, cfg.Settings.Worktree, host); err == nil && isNew && !in.Task {
		host.Notice("Working in a worktree, " + s.cwd)
	}
	return err
}

// worktreeHost implements worktree.Host, for the prompt whose work needs the worktree.
type worktreeHost struct {
	in     *Incoming
	turnID string
}

func (h worktreeHost) Notice(text string) {
	h.in.session.state.With(func(l *locked) { l.notice(h.turnID, state.ItemDone, text) })
}

func (h worktreeHost) Note(text string) { h.in.session.Note(text) }

func (h worktreeHost) Run(ctx context.Context, line, dir string) (terminal.Result, error) {
	s, item := h.in.session, commandItem(random.ID(), line)
	item.TurnID = h.turnID
	s.state.With(func(l *locked) { l.put(item) })
	result, err := h.in.run(ctx, item.ID, line, dir)
	s.state.With(func(l *locked) { l.closeCommand(ctx, item.ID, result, err) })
	return result, err
}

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
	serves := len(s.jobs.Running())+len(s.Info().Ports) > 0 // A hosted agent's server is known by its port alone.
	if s.worktree.Dir == "" || inUse || serves {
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

// Review returns the means to show, apply and discard the worktree's work.
func (op *Operation) Review() worktree.Review {
	s := op.work.session
	return worktree.Review{
		Conversation: op, Work: s.Worktree(op.work.prompt.Client), Files: op.work.files,
		Writer: op.writer(), Mask: op.mask(), Keep: s.manager.store.Keep, Title: s.Info().Title,
	}
}
