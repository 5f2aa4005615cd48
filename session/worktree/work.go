package worktree

import (
	"context"
	"maps"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/stored"
	"agentls/session/workspace"
)

// appliedByTurn tells what each /worktree apply carried over, by the id of its turn.
const appliedByTurn stored.Key[map[string][]Applied] = "applied"

// Work is a session's worktree, and what has been applied of it. It implements undo.Worktree.
// Its Tree is zero for a session that works in the person's own folder.
type Work struct {
	Git
	Stored stored.Session
	// Open returns a folder as the client's editor has it.
	Open func(folder string) *workspace.Workspace
}

// Missing tells that the worktree is yet to be made or has been removed, or returns nil.
func (t Tree) Missing() error {
	if t.Dir == "" || t.Exists() {
		return nil
	}
	return problem.InvalidParams.Errorf("this session has no worktree now, and so no changes; " +
		"its next prompt makes one, and /recover has what an earlier one held")
}

// ApplyingTurns returns the turns whose changes were made in the checkout.
func (w Work) ApplyingTurns() []string { return slices.Collect(maps.Keys(appliedByTurn.Get(w.Stored))) }

// appliedIn returns what was applied in some turns, oldest first.
func (w Work) appliedIn(turns []string) (applied []Applied) {
	byTurn := appliedByTurn.Get(w.Stored)
	for _, turnID := range turns {
		applied = append(applied, byTurn[turnID]...)
	}
	return applied
}

func noteApplied(turnID string, applied []Applied) func(stored.Values) stored.Values {
	return appliedByTurn.Changing(func(byTurn *map[string][]Applied) {
		if *byTurn == nil {
			*byTurn = map[string][]Applied{}
		}
		(*byTurn)[turnID] = applied
	})
}

// AppliedTo implements undo.Worktree.
func (w Work) AppliedTo(turns []string) *workspace.Workspace {
	if w.appliedIn(turns) == nil {
		return nil
	}
	return w.Open(w.Checkout)
}

// Renumber implements undo.Worktree.
func (w Work) Renumber(turns []string, as string) func(stored.Values) stored.Values {
	applied := w.appliedIn(turns)
	if applied == nil {
		return nil
	}
	return noteApplied(as, applied)
}

// Reopen implements undo.Worktree. It fails if git has dropped the trees, or if later work is in the way.
// The undo goes on all the same, and the work is then in /redo and /recover alone.
func (w Work) Reopen(ctx context.Context, turns []string) (base string) {
	applied := w.appliedIn(turns)
	if !w.Exists() && w.MakeFrom(ctx, applied[len(applied)-1].Result) != nil {
		return ""
	}
	base, err := w.BaseTree(ctx)
	for _, each := range slices.Backward(applied) {
		if err == nil {
			err = w.Unapply(ctx, each)
		}
	}
	return base
}

// ResetBase implements undo.Worktree. If it fails, work that the checkout has already
// shows as not applied, and applying it again changes nothing.
func (w Work) ResetBase(ctx context.Context, base string) {
	if base != "" && w.Exists() {
		_ = w.SetBase(context.WithoutCancel(ctx), base)
	}
}
