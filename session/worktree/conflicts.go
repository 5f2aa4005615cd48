package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// plan returns the moves that apply a result to the checkout, or undo.Conflicts.
// The files that overwrite names get the worktree's version, whatever the person has done to them.
func (r Review) plan(ctx context.Context, result Result, overwrite []string) ([]writer.Move, error) {
	changes, err := carrier{Git: r.Git, from: r.Dir, to: r.Checkout}.changes(ctx, result)
	if err != nil {
		return nil, err
	}
	checkout := r.Open(r.Checkout)
	moves, err := undo.Carry(checkout, changes)
	conflicts, found := errors.AsType[undo.Conflicts](err)
	if !found {
		return moves, err
	}
	untouched, err := r.untouched(ctx, result)
	if err != nil {
		return nil, err
	}
	for i, change := range changes {
		name := checkout.Display(change.Path)
		if !slices.Contains(conflicts, name) {
			continue
		}
		theirs, err := checkpoint.Read(change.Path)
		if err != nil {
			continue
		}
		if slices.Contains(overwrite, name) || untouched[change.Path] || r.mergedByHand(change, theirs) {
			changes[i].Before = theirs
		}
	}
	return undo.Carry(checkout, changes)
}

// untouched returns the checkout's files that differ from the base although the person has not changed them:
// those that worktree.setup has changed, and those that a sparse checkout leaves out.
func (g Git) untouched(ctx context.Context, result Result) (map[string]bool, error) {
	last, err := g.originOf(ctx, result.base)
	if err != nil {
		return nil, err
	}
	made, err := g.madeBySetup(ctx, last)
	if err != nil || len(made) == 0 && !isSparse(g.Checkout) {
		return nil, err
	}
	_, tree, err := g.checkoutNow(ctx)
	if err != nil {
		return nil, err
	}
	differing, err := g.compare(ctx, result.base, tree)
	theirs, beforeSetup := sides(differing, after), sides(made, before)
	untouched := map[string]bool{}
	for _, f := range result.Files {
		path := filepath.Join(g.Checkout, f.path)
		if theirs.has(f.path) {
			untouched[path] = theirs[f.path] == beforeSetup[f.path]
		} else {
			untouched[path] = f.before.isBlob() && !exists(path)
		}
	}
	return untouched, err
}

// undeletable returns the files that the work deletes and a sparse checkout leaves out. Only its index has them.
func (g Git) undeletable(ctx context.Context, result Result) (paths []string) {
	if !isSparse(g.Checkout) {
		return nil
	}
	untouched, _ := g.untouched(ctx, result) // They are only to be named.
	for _, f := range result.Files {
		if path := filepath.Join(g.Checkout, f.path); f.after.mode == absent && untouched[path] && !exists(path) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// unsaved returns those of the checkout's files that have unsaved changes in an editor. No update brings these.
func (r Review) unsaved(names []string) []string {
	checkout := r.Open(r.Checkout)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		buffers := checkout.Buffers(checkout.Resolve(name))
		return !slices.ContainsFunc(buffers, func(b workspace.Buffer) bool { return b.Unsaved })
	})
}
