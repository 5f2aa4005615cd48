package worktree

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
)

// MadeEarlier returns the sessions whose worktrees an earlier agentls has made, until each is adopted.
func MadeEarlier(env environ.Env) (ids []string) {
	entries, _ := os.ReadDir(Home(env)) // There may never have been one.
	for _, entry := range entries {
		inside, _ := os.ReadDir(filepath.Join(Home(env), entry.Name()))
		if len(inside) > 0 && !exists(filepath.Join(keptFor(env, entry.Name()), "origins")) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Adopt notes what a worktree that an earlier agentls made has started from. If it fails, so does what needs that.
func (g Git) Adopt(ctx context.Context) {
	if !g.Ready() || len(g.origins()) > 0 {
		return
	}
	base, err := g.BaseTree(ctx)
	if err != nil {
		return
	}
	if first, err := g.originOf(ctx, base); err == nil {
		_ = g.addOrigin(first)
	}
}

// MoveAllRefs takes the refs that earlier worktrees had out of people's repositories, where a push could
// publish them. It does not wait for their sessions to be opened, and has nothing to do once it has succeeded.
func MoveAllRefs(env environ.Env, withRefs func() ([]Tree, error)) {
	done := filepath.Join(env.DataDir(), "refs-moved")
	if _, err := os.Stat(done); err == nil {
		return
	}
	trees, err := withRefs()
	complete := err == nil
	for _, tree := range trees {
		if _, err := os.Stat(filepath.Join(tree.Checkout, ".git")); err != nil {
			// A disk that is not mounted takes the repository away, but leaves its worktree.
			complete = complete && !tree.Exists()
			continue
		}
		if err := (Git{Tree: tree, Env: env}).MoveRefs(context.Background()); err != nil {
			slog.Warn("cannot move refs/agentls/ out of a repository", "repository", tree.Checkout, "error", err)
			complete = false
		}
	}
	if complete {
		_ = os.WriteFile(done, nil, 0o600) // The next start only looks again.
	}
}

// MoveRefs takes the base of a worktree that an earlier agentls made out of the repository.
// It also deletes the refs that such worktrees left behind when they were removed by hand.
func (g Git) MoveRefs(ctx context.Context) error {
	there := call{dir: g.Checkout}
	refs, err := g.line(ctx, there, "for-each-ref", "--format=%(objectname) %(refname)", "refs/agentls/")
	if err != nil {
		return err
	}
	worktrees, err := g.line(ctx, there, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	for line := range strings.Lines(refs) {
		tree, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case ref == g.Ref && g.Exists() && g.lacksBase():
			if err = g.borrow(); err == nil {
				err = g.SetBase(ctx, tree)
			}
		case ref != g.Ref && strings.Contains(worktrees, "/"+strings.TrimPrefix(ref, "refs/agentls/")+"/"):
			continue // Another session still needs it.
		}
		if err == nil {
			_, err = g.run(ctx, there, "update-ref", "-d", ref)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
