package edits

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"agentls/session/checkpoint"
	"agentls/session/consult"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/worktree"
)

// slowCheckpoint is how long a checkpoint may hold up a turn unexplained.
const slowCheckpoint = 500 * time.Millisecond

// checkpoints is the span between two of them. Commands that overlap share one.
type checkpoints struct {
	span  *checkpoint.Span
	users int
	// gap tells that some of the turn's changes are not known.
	gap    bool
	closed bool
}

// Checkpoint records what changes in the folder, until done is called or the turn ends.
// If the turn is cancelled before the first checkpoint is taken, nothing is recorded.
func (r *Recorder) Checkpoint() (done func()) {
	if consult.Is(r.Session.Stored()) { // It changes nothing, and would make another session's changes look shared.
		return func() {}
	}
	r.checkpoints.With(func(c *checkpoints) {
		c.users++
		if c.span == nil && !c.closed {
			r.begin(c)
		}
	})
	return func() {
		r.checkpoints.With(func(c *checkpoints) {
			c.users--
			if c.users == 0 {
				r.end(c)
			}
		})
	}
}

// Expect names a command that is about to run. Undo then knows if it uses up a file that checkpoints do not cover.
func (r *Recorder) Expect(line, dir string) {
	r.checkpoints.With(func(c *checkpoints) {
		if c.span != nil {
			c.span.Name(policy.Operands(line, dir, r.Env.Home()))
		}
	})
}

// Close ends the recording with the turn. What its jobs change later cannot be told from the person's work.
func (r *Recorder) Close() {
	r.checkpoints.With(func(c *checkpoints) {
		c.closed = true
		r.end(c)
	})
}

func (r *Recorder) begin(c *checkpoints) {
	defer r.showIfSlow()()
	// The keeper holds on to found, which must not keep the session in memory.
	journal := undo.Journal{Store: r.Journal.Store, SessionID: r.Journal.SessionID}
	turnID := r.TurnID
	found := func(changes []checkpoint.Change) error { return journal.Found(turnID, changes) }

	var err error
	c.span, err = r.Keeper.Begin(r.Context, r.scope(), found)
	if err == nil && !c.gap {
		err = r.setGap("the server stopped before the second checkpoint") // End takes this back.
	}
	if err != nil && r.Context.Err() == nil {
		r.leaveGap(c, err)
	}
}

func (r *Recorder) end(c *checkpoints) {
	span := c.span
	if span == nil {
		return
	}
	c.span = nil
	defer r.showIfSlow()()
	err := span.End()
	if err == nil && !c.gap {
		err = r.setGap("")
	}
	if err != nil {
		r.leaveGap(c, err)
	}
}

// showIfSlow shows a checkpoint as a running call, from when it has become slow until hide.
func (r *Recorder) showIfSlow() (hide func()) {
	shown := make(chan func(), 1)
	timer := time.AfterFunc(slowCheckpoint, func() {
		const title = "copying the folder's files for /undo"
		shown <- r.ShowBusy(state.Tool{Name: "checkpoint", Kind: state.ToolOther, Title: title})
	})
	return func() {
		if !timer.Stop() {
			remove := <-shown
			remove()
		}
	}
}

func (r *Recorder) setGap(cause string) error {
	return r.Journal.Store.SetGap(r.Journal.SessionID, r.TurnID, cause)
}

func (r *Recorder) leaveGap(c *checkpoints, cause error) {
	if c.gap {
		return
	}
	c.gap = true
	_ = r.setGap(cause.Error()) // The notice is all that is left then.
	if errors.Is(cause, checkpoint.ErrOff) {
		r.Turn.NoticeOnce("checkpoints", "Undo will not cover what commands and hosted agents change, because "+
			cause.Error()+". Start in a project's folder, or list large folders in its .gitignore.")
		return
	}
	r.Turn.Notice("Undo will not cover all of this turn: " + cause.Error())
}

func (r *Recorder) scope() checkpoint.Scope {
	env, root := r.Env, r.Journal.Files.Root()
	scope := checkpoint.Scope{Root: root, Scratch: r.Scratch, Owner: r.Journal.SessionID}
	scope.Tracked = func(ctx context.Context) ([]string, error) { return worktree.TrackedThoughIgnored(ctx, env, root) }
	for _, own := range []string{env.DataDir(), env.StateDir(), env.RuntimeDir(), filepath.Dir(r.Scratch)} {
		scope.Excluded = append(scope.Excluded, workspace.RealPath(own))
	}
	_, scope.Home = workspace.Within(root, workspace.RealPath(env.Home()))
	return scope
}
