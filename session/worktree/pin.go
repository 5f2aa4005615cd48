package worktree

import (
	"context"
	"os"

	"agentls/internal/base/wholefile"
)

// Pin has worktrees of one checkout that were never made start from its files as they are now,
// whatever the person changes until each is made.
func Pin(ctx context.Context, worktrees ...Git) error {
	if len(worktrees) == 0 {
		return nil
	}
	first := worktrees[0]
	if err := first.borrow(ctx); err != nil {
		return err
	}
	tree, err := first.snapshot(ctx, first.Checkout, nil)
	if err != nil {
		return err
	}
	for _, g := range worktrees[1:] {
		if err := os.MkdirAll(g.kept(""), 0o700); err != nil {
			return err
		}
		if err := os.CopyFS(g.kept("objects"), os.DirFS(first.kept("objects"))); err != nil {
			return err
		}
	}
	for _, g := range worktrees {
		if err := wholefile.Write(g.kept("pin"), []byte(tree), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// takePin returns the tree that Pin has left, or "". It holds for one worktree, and the next starts afresh.
func (g Git) takePin() string {
	tree, _ := os.ReadFile(g.kept("pin"))
	_ = os.Remove(g.kept("pin"))
	return string(tree)
}
