package worktree

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"agentls/internal/base/environ"
)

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
