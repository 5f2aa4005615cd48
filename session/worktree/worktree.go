// Package worktree keeps a session's work in a git worktree of its own. A [Review] shows it, updates it,
// and lands or discards it. The person's HEAD, index and stash never move, and a branch is made only if they ask.
package worktree

import (
	"context"
	"path/filepath"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/session/workspace"
)

// Tree is the place of a worktree, which exists only from Prepare until Remove.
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
				"run `git init` and commit", folder, err)
	}
	if _, err := g.line(ctx, call{dir: folder}, "rev-parse", "--verify", "HEAD"); err != nil {
		return Tree{}, "", problem.InvalidParams.Errorf(
			"a worktree needs a commit, and %s has none yet; make one first", top)
	}
	top = workspace.RealPath(filepath.FromSlash(top))
	dir := filepath.Join(Home(env), id, filepath.Base(top))
	below, _ := workspace.Within(top, folder)
	return Tree{Checkout: top, Dir: dir}, filepath.Join(dir, below), nil
}

// Home returns the folder of all worktrees. It is beside the data folder, since agents may not write in that.
func Home(env environ.Env) string { return workspace.RealPath(env.DataDir() + "-worktrees") }

// TrackedThoughIgnored returns the files below a folder that git tracks although a pattern matches them.
func TrackedThoughIgnored(ctx context.Context, env environ.Env, folder string) ([]string, error) {
	return Git{Env: env}.list(ctx, call{dir: folder}, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
}

// Exists reports whether the worktree has been made and not removed.
func (t Tree) Exists() bool { return t.Dir != "" && exists(t.Dir) }

// Ready reports whether the worktree exists, and is neither being made nor was left half made by a crash.
func (t Tree) Ready() bool { return t.Exists() && !exists(t.unfinished()) }

// unfinished returns the path of a mark beside the worktree.
func (t Tree) unfinished() string { return t.Dir + ".unfinished" }
