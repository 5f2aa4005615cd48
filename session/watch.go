package session

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"agentls/session/checkpoint"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/worktree"
)

// watch is a turn's one span, which its commands, jobs and subagents share.
type watch struct {
	mu         sync.Mutex
	users      int
	span       *checkpoint.Span
	gap, ended bool
}

// Watch counts what changes in the folder among the turn's changes, until done is called or the turn ends.
// If the turn is cancelled before the first checkpoint is taken, nothing is counted.
func (t *Turn) Watch() (done func()) {
	t = t.root()
	w := &t.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users++; w.span == nil && !w.ended {
		t.beginSpan()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.users--; w.users == 0 {
			t.endSpan()
		}
	}
}

// watchOperands has the open span, if any, notice when a command uses up a file that checkpoints do not cover.
func (t *Turn) watchOperands(line, dir string) {
	w := &t.root().watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.span != nil {
		w.span.Name(policy.Operands(line, dir, t.Env.Home()))
	}
}

// endWatch leaves out what jobs change after the turn, which cannot be told from the person's work.
func (t *Turn) endWatch() {
	t.watch.mu.Lock()
	defer t.watch.mu.Unlock()
	t.watch.ended = true
	t.endSpan()
}

func (t *Turn) beginSpan() {
	defer t.showIfSlow()()
	s := t.session
	span, err := s.manager.checkpoints.Begin(t.ctx, t.scope(), s.foundIn(t.ID))
	if t.watch.span = span; err == nil && !t.watch.gap {
		// It stands if the server dies before the span ends.
		err = s.manager.store.SetGap(s.id, t.ID, "the server stopped before the second checkpoint")
	}
	if err != nil && t.ctx.Err() == nil {
		t.leaveGap(err)
	}
}

func (t *Turn) endSpan() {
	span := t.watch.span
	if span == nil {
		return
	}
	t.watch.span = nil
	defer t.showIfSlow()()
	err := span.End()
	if err == nil && !t.watch.gap {
		err = t.session.manager.store.SetGap(t.session.id, t.ID, "")
	}
	if err != nil {
		t.leaveGap(err)
	}
}

// slowCheckpoint is how long a checkpoint may hold up a turn unexplained.
const slowCheckpoint = 500 * time.Millisecond

// showIfSlow shows a checkpoint as a running call, from when it has become slow until hide. It takes the lock.
func (t *Turn) showIfSlow() (hide func()) {
	var shown string // Guarded by the session's lock, like over.
	over := false
	timer := t.session.after(slowCheckpoint, func() {
		t.update(func(s *Session) {
			if !over {
				shown = newID()
				tool := &state.Tool{Name: "checkpoint", Kind: state.ToolOther, Title: "copying the folder's files for /undo"}
				s.put(state.Item{ID: shown, Kind: state.ItemTool, Status: state.ItemRunning, TurnID: t.ID, Tool: tool})
			}
		})
	})
	return func() {
		timer.Stop()
		t.update(func(s *Session) {
			if over = true; shown != "" {
				s.remove(shown)
			}
		})
	}
}

// leaveGap notes that the turn's changes are not all known. It expects the watch's lock.
func (t *Turn) leaveGap(cause error) {
	if t.watch.gap {
		return
	}
	t.watch.gap = true
	_ = t.session.manager.store.SetGap(t.session.id, t.ID, cause.Error()) // The notice is all that is left then.
	if errors.Is(cause, checkpoint.ErrOff) {
		t.NoticeOnce("checkpoints", "Undo will not cover what commands and hosted agents change, because "+cause.Error()+
			". Start in a project's folder, or list large folders in its .gitignore.")
	} else {
		t.Notice("Undo will not cover all of this turn: " + cause.Error())
	}
}

func (t *Turn) scope() checkpoint.Scope {
	s := t.session
	scope := checkpoint.Scope{Root: t.Files.Root(), Scratch: s.manager.scratch(), Owner: s.id}
	env, root := t.Env, scope.Root
	scope.Tracked = func(ctx context.Context) ([]string, error) { return worktree.TrackedThoughIgnored(ctx, env, root) }
	for _, own := range []string{t.Env.DataDir(), t.Env.StateDir(), t.Env.RuntimeDir(), filepath.Dir(scope.Scratch)} {
		scope.Excluded = append(scope.Excluded, workspace.RealPath(own))
	}
	_, scope.Home = workspace.Within(scope.Root, workspace.RealPath(t.Env.Home()))
	return scope
}
