package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/project"
	"agentls/internal/base/wholefile"
)

// Pin has worktrees of one checkout that were never made start from its files as they are now,
// whatever the person changes until each is made.
func Pin(ctx context.Context, worktrees ...Git) error {
	if len(worktrees) == 0 {
		return nil
	}
	first := worktrees[0]
	if err := first.borrow(); err != nil {
		return err
	}
	head, tree, err := first.checkoutNow(ctx)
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
		if err := wholefile.Write(g.kept("pin"), []byte(tree+" "+head), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// PinTask is Pin for the worktree of a task that is about to start in a folder.
// It tells why that can have none, or why one would be no fit copy of the folder.
func PinTask(ctx context.Context, env environ.Env, folder, id string) error {
	if project.Root(folder, env.Home()) == "" {
		return errors.New("this is in no project's git repository")
	}
	g, there := Git{Env: env}, call{dir: folder}
	below, err := g.line(ctx, there, "rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	if _, err := g.commit(ctx, folder, "HEAD"); err != nil {
		return errors.New("the repository has no commit yet")
	}
	if g.Tree, _, err = Plan(ctx, env, folder, id); err != nil {
		return err
	}
	if below != "" {
		if _, err := g.run(ctx, call{dir: g.Checkout}, "check-ignore", "--quiet", "./"+path.Clean(below)); err == nil {
			return errors.New("git ignores this folder")
		}
	}
	if exists(g.kept("origins")) { // The task was sent again.
		return nil
	}
	if err = Pin(ctx, g); err != nil {
		_ = os.RemoveAll(g.kept(""))
	}
	return err
}

// takePin returns what Pin has left, or zero. It holds for one worktree, and the next starts afresh.
func (g Git) takePin() (start origin) {
	pin, _ := os.ReadFile(g.kept("pin"))
	_ = os.Remove(g.kept("pin"))
	start.Base, start.Head, _ = strings.Cut(string(pin), " ")
	return start
}
