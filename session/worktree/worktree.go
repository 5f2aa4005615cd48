// Package worktree keeps a session's work in a git worktree of its own, and tells what that work is.
// It never touches the index, stash or branches of the person's checkout.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agentls/internal/environ"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Tree is the place of a worktree, which exists only from Make until Remove.
type Tree struct {
	// Checkout is the top of the person's own, and Dir that of the worktree.
	Checkout string `json:"checkout"`
	Dir      string `json:"dir"`
	// Base is the ref of the files that the work started from.
	Base string `json:"base"`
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
		return Tree{}, "", state.ReasonInvalidParams.Errorf("a worktree needs a git repository, and %s is in none that can be used (%v); run `git init` and commit, or work without one", folder, err)
	}
	if _, err := g.line(ctx, call{dir: folder}, "rev-parse", "--verify", "HEAD"); err != nil {
		return Tree{}, "", state.ReasonInvalidParams.Errorf("a worktree needs a commit, and %s has none yet; make one first", top)
	}
	top = workspace.RealPath(filepath.FromSlash(top))
	// Beside the data folder, since agents may not write in that.
	dir := filepath.Join(workspace.RealPath(env.DataDir()+"-worktrees"), id, filepath.Base(top))
	below, _ := workspace.Within(top, folder)
	return Tree{Checkout: top, Dir: dir, Base: "refs/agentls/" + id}, filepath.Join(dir, below), nil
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
	base, err := g.snapshot(ctx, g.Checkout, nil)
	if err != nil {
		return err
	}
	return g.MakeFrom(ctx, base)
}

// MakeFrom makes the worktree with the files of one of git's trees.
func (g Git) MakeFrom(ctx context.Context, base string) (err error) {
	there := call{dir: g.Checkout}
	if err = g.SetBase(ctx, base); err == nil {
		// Forced, for when the person has deleted an earlier one by hand.
		_, err = g.run(ctx, there, "worktree", "add", "--force", "--no-checkout", "--detach", g.Dir, "HEAD")
	}
	if err == nil {
		_, err = g.run(ctx, call{dir: g.Dir}, "read-tree", "--reset", "-u", "--no-recurse-submodules", base)
	}
	if err == nil { // Staged, the person's untracked files would go with the agent's first commit, stash or reset.
		_, err = g.run(ctx, call{dir: g.Dir}, "read-tree", "--reset", "HEAD")
	}
	if err != nil {
		return errors.Join(err, g.Remove(context.WithoutCancel(ctx)))
	}
	return nil
}

// BaseTree returns the id of the tree that the work is compared with.
func (g Git) BaseTree(ctx context.Context) (string, error) {
	return g.line(ctx, call{dir: g.Checkout}, "rev-parse", "--verify", g.Base)
}

// SetBase has the work compared with another tree.
func (g Git) SetBase(ctx context.Context, tree string) error {
	_, err := g.run(ctx, call{dir: g.Checkout}, "update-ref", g.Base, tree)
	return err
}

// Remove removes the worktree, whatever it holds.
func (g Git) Remove(ctx context.Context) error {
	if _, err := g.run(ctx, call{dir: g.Checkout}, "worktree", "remove", "--force", g.Dir); err != nil && g.Exists() {
		return err
	}
	_ = os.Remove(filepath.Dir(g.Dir))                                   // The session's own, and empty now.
	_, _ = g.run(ctx, call{dir: g.Checkout}, "update-ref", "-d", g.Base) // One that stays does no harm.
	return nil
}

// snapshot stores a folder's files that git does not ignore, and returns the tree's id.
// It works on a copy of the index, which more, if set, may go on with.
func (g Git) snapshot(ctx context.Context, dir string, more func(scratch call) error) (string, error) {
	index, err := g.line(ctx, call{dir: dir}, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	temporary, err := os.MkdirTemp("", "agentls-index")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temporary)
	scratch := call{dir: dir, index: filepath.Join(temporary, "index")}
	if err := copyIndex(index, scratch.index); err != nil {
		return "", err
	}
	if _, err := g.run(ctx, scratch, "add", "--all"); err != nil {
		return "", err
	}
	tree, err := g.line(ctx, scratch, "write-tree")
	if err == nil && more != nil {
		err = more(scratch)
	}
	return tree, err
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

// call tells how git runs: in a folder, perhaps with another index and with input.
type call struct {
	dir, index string
	input      []byte
}

func (g Git) run(ctx context.Context, c call, args ...string) ([]byte, error) {
	git, err := g.Env.LookPath("git")
	if err != nil {
		return nil, errors.New("git is not on the PATH")
	}
	// No hook or monitor runs, least of all one from a repository that the agent has made.
	cmd := exec.CommandContext(ctx, git, append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, bytes.NewReader(c.input), &complaint
	cmd.Env = g.Env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(g.Dir)) // A damaged worktree must not pass for a repository above it.
	if c.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index)
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error())))
	}
	return output, nil
}

func (g Git) line(ctx context.Context, c call, args ...string) (string, error) {
	output, err := g.run(ctx, c, args...)
	return strings.TrimSuffix(string(output), "\n"), err
}

// list returns the entries of a command that ends each with a NUL.
func (g Git) list(ctx context.Context, c call, args ...string) ([]string, error) {
	output, err := g.run(ctx, c, args...)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}
