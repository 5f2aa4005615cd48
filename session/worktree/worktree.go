// Package worktree keeps a session's work in a git worktree of its own. A [Review] shows, applies or discards it.
// It never touches the index, stash or refs of the person's checkout.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/session/workspace"
)

// Tree is the place of a worktree, which exists only from Make until Remove.
type Tree struct {
	// Checkout is the top of the person's own, and Dir that of the worktree.
	Checkout string `json:"checkout"`
	Dir      string `json:"dir"`
	// Ref held the base of a worktree that an earlier agentls made, and is empty otherwise. See MoveRefs.
	Ref string `json:"base,omitzero"`
}

// Git works on a Tree in a client's environment.
type Git struct {
	Tree
	Env environ.Env
}

// Plan picks the place for a worktree of the repository that holds folder, and returns folder's counterpart there.
func Plan(ctx context.Context, env environ.Env, folder, id string) (tree Tree, cwd string, err error) {
	g := Git{Env: env}
	top, err := g.line(ctx, call{dir: folder}, "rev-parse", "--show-toplevel")
	if err != nil {
		return Tree{}, "", problem.InvalidParams.Errorf(
			"a worktree needs a git repository, and %s is in none that can be used (%v); "+
				"run `git init` and commit, or work without one", folder, err)
	}
	if _, err := g.line(ctx, call{dir: folder}, "rev-parse", "--verify", "HEAD"); err != nil {
		return Tree{}, "", problem.InvalidParams.Errorf(
			"a worktree needs a commit, and %s has none yet; make one first", top)
	}
	top = workspace.RealPath(filepath.FromSlash(top))
	// Beside the data folder, since agents may not write in that.
	dir := filepath.Join(workspace.RealPath(env.DataDir()+"-worktrees"), id, filepath.Base(top))
	below, _ := workspace.Within(top, folder)
	return Tree{Checkout: top, Dir: dir}, filepath.Join(dir, below), nil
}

// TrackedThoughIgnored returns the files below a folder that git tracks although a pattern matches them.
func TrackedThoughIgnored(ctx context.Context, env environ.Env, folder string) ([]string, error) {
	return Git{Env: env}.list(ctx, call{dir: folder}, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
}

// Exists reports whether the worktree has been made and not removed.
func (t Tree) Exists() bool {
	_, err := os.Lstat(t.Dir)
	return t.Dir != "" && err == nil
}

// Make makes the worktree, with the checkout's files as they are now, committed or not.
func (g Git) Make(ctx context.Context) error {
	if pinned := g.takePin(); pinned != "" {
		return g.MakeFrom(ctx, pinned)
	}
	if err := g.borrow(ctx); err != nil {
		return err
	}
	base, err := g.snapshot(ctx, g.Checkout, nil)
	if err != nil {
		return err
	}
	return g.MakeFrom(ctx, base)
}

// MakeFrom makes the worktree with the files of one of git's trees.
func (g Git) MakeFrom(ctx context.Context, base string) (err error) {
	if err = g.borrow(ctx); err == nil {
		// Forced, for when the person has deleted an earlier one by hand.
		_, err = g.run(ctx, call{dir: g.Checkout},
			"worktree", "add", "--force", "--no-checkout", "--detach", g.Dir, "HEAD")
	}
	if err == nil {
		err = g.SetBase(ctx, base)
	}
	if err == nil {
		err = g.checkOut(ctx, base)
	}
	if err != nil {
		return errors.Join(err, g.Remove(context.WithoutCancel(ctx)))
	}
	return nil
}

// checkOut writes a tree's files. The worktree's index never names our objects, which the person's git cannot find.
func (g Git) checkOut(ctx context.Context, tree string) error {
	return g.withIndexCopy(ctx, g.Dir, func(scratch call, index string) error {
		if _, err := g.run(ctx, scratch, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree); err != nil {
			return err
		}
		// Staged, the person's untracked files would go with the agent's first commit, stash or reset.
		if _, err := g.run(ctx, scratch, "read-tree", "--reset", "HEAD"); err != nil {
			return err
		}
		return copyIndex(scratch.index, index)
	})
}

// Remove removes the worktree, whatever it holds. Its trees stay, for undoing an apply.
func (g Git) Remove(ctx context.Context) error {
	if _, err := g.run(ctx, call{dir: g.Checkout}, "worktree", "remove", "--force", g.Dir); err != nil && g.Exists() {
		return err
	}
	_ = os.Remove(filepath.Dir(g.Dir)) // The session's own, and empty now.
	_ = os.Remove(g.kept("base"))
	return nil
}

// snapshot stores a folder's files that git does not ignore, and returns the tree's id.
// It works on a copy of the index, which more, if set, may go on with.
func (g Git) snapshot(ctx context.Context, dir string, more func(scratch call) error) (tree string, err error) {
	err = g.withIndexCopy(ctx, dir, func(scratch call, _ string) (err error) {
		if _, err := g.run(ctx, scratch, "add", "--all"); err != nil {
			return err
		}
		if tree, err = g.line(ctx, scratch, "write-tree"); err != nil || more == nil {
			return err
		}
		return more(scratch)
	})
	return tree, err
}

// withIndexCopy gives use a private call with a copy of a folder's index, and the path of the real one.
func (g Git) withIndexCopy(ctx context.Context, dir string, use func(scratch call, index string) error) error {
	index, err := g.line(ctx, call{dir: dir}, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	temporary, err := os.MkdirTemp("", "agentls-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	scratch := g.private(dir)
	scratch.index = filepath.Join(temporary, "index")
	if err := copyIndex(index, scratch.index); err != nil {
		return err
	}
	return use(scratch, index)
}

// copyIndex keeps the time, by which git knows the entries that it must not trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	content, readErr := os.ReadFile(from)
	if err := cmp.Or(err, readErr); err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
