package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/repo"
	"agentls/internal/base/wholefile"
)

// A worktree's base and results hold the person's untracked files. So they are kept out of their repository, in a
// folder of objects that borrows from it. A ref would leave with `git push --mirror`, and git's gc does not heed
// the refs of other worktrees.

// id returns that of the worktree's session.
func (t Tree) id() string { return filepath.Base(filepath.Dir(t.Dir)) }

// kept returns a path in the folder of what is kept for this worktree.
func (g Git) kept(name string) string { return filepath.Join(keptFor(g.Env, g.id()), name) }

func keptFor(env environ.Env, id string) string { return filepath.Join(env.DataDir(), "bases", id) }

// private returns a call that sees our objects too, and adds to those alone.
func (g Git) private(dir string) call { return call{dir: dir, objects: g.kept("objects")} }

// borrow makes the folder of objects.
func (g Git) borrow() error {
	_, common := repo.Dirs(g.Checkout)
	theirs, err := filepath.EvalSymlinks(common + string(filepath.Separator) + "objects")
	if err != nil {
		return err
	}
	for _, dir := range []string{"objects/info", "objects/pack"} {
		if err := os.MkdirAll(g.kept(dir), 0o700); err != nil {
			return err
		}
	}
	return wholefile.Write(g.kept("objects/info/alternates"), []byte(theirs+"\n"), 0o600)
}

// BaseTree returns the id of the tree that the work is compared with.
func (g Git) BaseTree(ctx context.Context) (string, error) {
	if g.Ref != "" && g.lacksBase() {
		if err := g.MoveRefs(ctx); err != nil {
			return "", err
		}
	}
	note, err := os.ReadFile(g.kept("base"))
	tree, _, _ := strings.Cut(string(note), " ")
	if err != nil {
		return "", fmt.Errorf("the files that the work started from are not known: %w", err)
	}
	return tree, nil
}

func (g Git) lacksBase() bool {
	_, err := os.Stat(g.kept("base"))
	return errors.Is(err, fs.ErrNotExist)
}

// SetBase has the work compared with another tree. It copies what the tree borrows and the
// worktree's HEAD does not hold, such as a staged file, since git's gc may drop that.
func (g Git) SetBase(ctx context.Context, tree string) error {
	pack := g.private(g.Dir)
	pack.input = []byte(tree + "\n")
	head, err := g.line(ctx, call{dir: g.Dir}, "rev-parse", "--verify", "HEAD^{tree}")
	if err == nil { // A new branch may have no commit.
		pack.input = append(pack.input, "^"+head+"\n"...)
	}
	note := tree + " " + head
	if before, _ := os.ReadFile(g.kept("base")); string(before) == note {
		return nil
	}
	into := g.kept("objects/pack/pack")
	if _, err := g.run(ctx, pack, "pack-objects", "--revs", "--quiet", "--window=0", "--non-empty", into); err != nil {
		return err
	}
	return wholefile.Write(g.kept("base"), []byte(note), 0o600)
}

// Forget removes all that is kept for a worktree which is gone, once its session is deleted.
func (g Git) Forget(ctx context.Context) {
	if g.Dir == "" || g.Exists() {
		return
	}
	_ = g.Remove(ctx) // Git still lists one that was removed by hand.
	_ = os.RemoveAll(g.kept(""))
}
