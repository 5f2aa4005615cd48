package worktree

import (
	"context"
	"errors"
	"path"
	"path/filepath"

	"agentls/internal/base/random"
	"agentls/session/worktree/supplies"
	"agentls/session/writer"
)

// Restore puts the worktree's files back to an earlier result's tree. What git ignores stays as it is.
// The versions that go are given to keep, with the cause.
func (g Git) Restore(ctx context.Context, tree, cause string, keep func(writer.Batch) error) error {
	// A .gitignore that is put back may show more files that the tree lacks.
	for range 3 {
		now, err := g.Result(ctx)
		if err != nil || !g.Ready() || now.tree == tree {
			return err
		}
		names, err := g.list(ctx, g.private(g.Dir), "diff-tree", "-r", "-z", "--name-only", tree, now.tree)
		if err != nil {
			return err
		}
		var going Leftovers
		for _, name := range names {
			g.addLeftover(&going, filepath.Join(g.Dir, name))
		}
		if err := keep(writer.Batch{ID: random.ID(), SessionID: g.id(), Cause: cause, Files: going.Files}); err != nil {
			return err
		}
		_, err = g.snapshot(ctx, g.Dir, func(scratch call) error {
			_, err := g.run(ctx, scratch, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
			return err
		})
		if err != nil {
			return err
		}
	}
	return errors.New("the files keep changing")
}

// Disown has the ignored files that were written since a result count as supplies, and so not as the agent's.
func (g Git) Disown(ctx context.Context, since Result) error {
	ignored, err := g.ignoredIn(ctx, call{dir: g.Dir})
	if err != nil {
		return err
	}
	manifest, err := supplies.Take(g.Dir, ignored)
	if err != nil {
		return err
	}
	// What lies in a folder that the manifest lacks counts as changed with it.
	for _, own := range since.Ignored {
		delete(manifest, path.Clean(own))
	}
	return manifest.Save(g.kept("supplies"))
}

// Paths returns those of the result's files, from the top of the repository.
func (r Result) Paths() []string { return pathsOf(r.Files) }
