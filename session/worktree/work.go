package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/stored"
	"agentls/session/workspace"
)

// appliedByTurn tells what each /worktree apply and update carried over, by the id of its turn.
const appliedByTurn stored.Key[map[string][]Applied] = "applied"

// Applied is what was carried over once, as the ids of git's trees: the worktree's base before, and after.
type Applied struct {
	Base   string `json:"base"`
	Result string `json:"result"`
	// Update tells that it went from the checkout into the worktree.
	Update bool `json:"update,omitzero"`
}

func (a Applied) landed() bool { return !a.Update }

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
	if t.Dir == "" || t.Ready() {
		return nil
	}
	return problem.InvalidParams.Errorf("this session has no worktree now, and so no changes; " +
		"its next prompt makes one, and /recover has what an earlier one held")
}

// CarryingTurns returns the turns that carried changes over, to the checkout or from it.
func (w Work) CarryingTurns() []string { return slices.Collect(maps.Keys(appliedByTurn.Get(w.Stored))) }

// ApplyingTurns returns those of them whose changes were made in the checkout.
func (w Work) ApplyingTurns() []string {
	return slices.DeleteFunc(w.CarryingTurns(), func(turnID string) bool {
		return !slices.ContainsFunc(w.appliedIn([]string{turnID}), Applied.landed)
	})
}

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
	if !slices.ContainsFunc(w.appliedIn(turns), Applied.landed) {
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

// Reopen implements undo.Worktree. An apply is undone even if git has dropped its trees, or later work is in the way:
// the work is then in /redo and /recover alone. An update is not, since landing would take back the person's work.
func (w Work) Reopen(ctx context.Context, turns []string) (base string, _ error) {
	steps := w.appliedIn(turns)
	if steps != nil && !w.Ready() {
		for steps[len(steps)-1].Update { // That worktree was discarded. An undo needs one, or an apply.
			steps = steps[:len(steps)-1]
		}
		if w.remake(ctx, steps[len(steps)-1].Result) != nil {
			steps = nil
		}
	}
	if steps == nil {
		return "", nil
	}
	base, err := w.BaseTree(ctx)
	earlier := base
	for _, step := range slices.Backward(steps) {
		if err == nil {
			earlier, err = w.without(ctx, earlier, step)
		}
		if err != nil && step.Update {
			return "", fmt.Errorf("the worktree has moved on too far since its update: %w", err)
		}
	}
	w.ResetBase(ctx, earlier)
	return base, nil
}

// without returns a base with one step taken back, or as it is with the error.
func (g Git) without(ctx context.Context, base string, step Applied) (string, error) {
	if base == step.Result || base == step.Base {
		return step.Base, nil
	}
	earlier := base
	err := g.withIndex(g.Checkout, func(scratch call) (err error) { // It may run a merge driver.
		if _, err := g.run(ctx, scratch, "read-tree", base); err != nil {
			return err
		}
		patch := scratch
		patch.input, err = g.run(ctx, scratch,
			"diff-tree", "--binary", "--full-index", "--ignore-submodules", step.Result, step.Base)
		if err == nil {
			_, err = g.run(ctx, patch, "apply", "--cached", "--3way", "--whitespace=nowarn")
		}
		if err == nil {
			earlier, err = g.line(ctx, scratch, "write-tree")
		}
		return err
	})
	return cmp.Or(earlier, base), err
}

// ResetBase implements undo.Worktree. If it fails, work that the checkout has already
// shows as not applied, and applying it again changes nothing.
func (w Work) ResetBase(ctx context.Context, base string) {
	if base == "" || !w.Ready() {
		return
	}
	ctx = context.WithoutCancel(ctx)
	if o, err := w.originOf(ctx, base); err != nil || w.buildOn(ctx, o, base) != nil {
		_ = w.SetBase(ctx, base)
	}
}
