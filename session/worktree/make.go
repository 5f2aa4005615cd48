package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sourcegraph/conc/pool"

	"agentls/internal/base/guarded"
	"agentls/internal/base/repo"
)

// registering is held, by repository, while git adds or removes a worktree. It fails at one that is half there.
var registering guarded.Keys

// makeUnfinished makes the worktree, with the checkout's files as they were pinned or are now, committed or not.
// It is not Ready until finish.
func (g Git) makeUnfinished(ctx context.Context) error {
	start := g.takePin()
	for _, name := range []string{"origins", "conflicts"} {
		_ = os.RemoveAll(g.kept(name)) // They are an earlier worktree's.
	}
	return g.makeWith(ctx, start)
}

// remake makes the worktree that was last removed again, with its commits and with the files of one of git's trees.
func (g Git) remake(ctx context.Context, tree string) error {
	last, _ := os.ReadFile(g.kept("head"))
	head, _ := g.commit(ctx, g.Checkout, string(last)) // Git's gc may have dropped it.
	if err := g.makeWith(ctx, origin{Base: tree, Head: head}); err != nil {
		return err
	}
	return g.finish()
}

// makeWith takes from the checkout what the start lacks. It leaves no worktree if it fails.
func (g Git) makeWith(ctx context.Context, start origin) (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(err, g.Remove(context.WithoutCancel(ctx)))
		}
	}()
	if err := g.begin(ctx); err != nil {
		return err
	}
	if err := g.register(ctx, start.Head); err != nil {
		return err
	}
	// Checking out the commit takes longest, so the person's uncommitted work is read meanwhile.
	var uncommitted []File
	steps := pool.New().WithErrors().WithFirstError()
	steps.Go(func() error {
		_, err := g.run(ctx, call{dir: g.Dir}, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
		return err
	})
	steps.Go(func() (err error) {
		uncommitted, err = g.startFrom(ctx, start.Base)
		return err
	})
	if err := steps.Wait(); err != nil {
		return err
	}
	return g.overlay(ctx, uncommitted)
}

// begin marks the worktree as unfinished, and clears away one that a crash has left so.
func (g Git) begin(ctx context.Context) error {
	if g.Exists() {
		if err := g.Remove(ctx); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(g.Dir), 0o750); err != nil {
		return err
	}
	return os.WriteFile(g.unfinished(), nil, 0o600)
}

func (g Git) finish() error { return os.Remove(g.unfinished()) }

// register has git add the worktree without files, at a commit or else at the checkout's.
func (g Git) register(ctx context.Context, commit string) error {
	defer g.lockRepository()()
	// Forced, for when the person has deleted an earlier one by hand.
	_, err := g.run(ctx, call{dir: g.Checkout},
		"worktree", "add", "--force", "--no-checkout", "--detach", g.Dir, cmp.Or(commit, "HEAD"))
	return err
}

func (g Git) lockRepository() (unlock func()) {
	_, common := repo.Dirs(g.Checkout)
	return registering.Lock(filepath.Clean(common))
}

// startFrom makes a tree, or else the checkout's files, the base. It returns how that differs from the commit.
func (g Git) startFrom(ctx context.Context, base string) (_ []File, err error) {
	if err := g.borrow(); err != nil {
		return nil, err
	}
	if base == "" {
		if base, err = g.snapshot(ctx, g.Checkout, nil); err != nil {
			return nil, err
		}
	}
	if err := g.SetBase(ctx, base); err != nil {
		return nil, err
	}
	if len(g.origins()) == 0 {
		head, err := g.commit(ctx, g.Dir, "HEAD")
		if err == nil {
			first := origin{Base: base, Theirs: base, Head: head, After: head, During: repo.UnderWay(g.Checkout)}
			err = g.addOrigin(first)
		}
		if err != nil {
			return nil, err
		}
	}
	return g.compare(ctx, "HEAD", base)
}

// overlay makes changes to the worktree's files, also to those that a sparse checkout leaves out. It stages none:
// they would go with the agent's first commit, and the person's git cannot find our objects.
func (g Git) overlay(ctx context.Context, changes []File) error {
	root, err := os.OpenRoot(g.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	tracked := call{dir: g.Dir}
	for _, f := range changes {
		if f.before.mode != absent {
			tracked.input = append(tracked.input, f.path+"\x00"...)
		}
		if !f.after.isBlob() {
			for name := f.path; name != "." && root.Remove(name) == nil; { // And the folders that this empties.
				name = path.Dir(name)
			}
		}
	}
	written := slices.DeleteFunc(slices.Clone(changes), func(f File) bool { return !f.after.isBlob() })
	if len(written) > 0 {
		err = g.withIndex(g.Dir, func(scratch call) error {
			if err := g.stage(ctx, scratch, sides(written, after)); err != nil {
				return err
			}
			_, err := g.run(ctx, scratch, "checkout-index", "--all", "--force")
			return err
		})
	}
	if err == nil && tracked.input != nil && isSparse(g.Dir) {
		_, err = g.run(ctx, tracked, "update-index", "--no-skip-worktree", "-z", "--stdin")
	}
	return err
}

// Remove removes the worktree, whatever it holds. Its trees stay, for undoing an apply.
func (g Git) Remove(ctx context.Context) error {
	if head, err := g.commit(ctx, g.Dir, "HEAD"); err == nil {
		_ = os.WriteFile(g.kept("head"), []byte(head), 0o600) // Without it, an undo brings back the files alone.
	}
	if g.Exists() && !g.Ready() { // Git may not know it yet.
		_ = os.RemoveAll(g.Dir)
	}
	defer g.lockRepository()()
	if _, err := g.run(ctx, call{dir: g.Checkout}, "worktree", "remove", "--force", g.Dir); err != nil && g.Exists() {
		return err
	}
	for _, path := range []string{g.unfinished(), filepath.Dir(g.Dir), g.kept("base"), g.kept("supplies")} {
		_ = os.Remove(path) // Each may be gone already.
	}
	return nil
}
