package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/workspace"
	"agentls/session/worktree/supplies"
)

// Result is how the worktree differs from its base, at one moment.
type Result struct {
	Files []File
	// Repositories are those inside the worktree, such as submodules. Work in them cannot be carried over.
	Repositories []string
	// Ignored are the files and folders in it that git ignores, but for those that it was supplied with
	// and that have not changed. They are not carried over either.
	Ignored []string

	base, tree string
}

// Tree returns the id of the result's tree.
func (r Result) Tree() string { return r.tree }

// Empty reports whether removing the worktree would lose nothing.
func (r Result) Empty() bool { return len(r.Files)+len(r.Repositories)+len(r.Ignored) == 0 }

// Result returns the work as it is now, whether or not the agent has committed it.
func (g Git) Result(ctx context.Context) (Result, error) {
	if !g.Ready() {
		return Result{}, nil
	}
	return g.result(ctx, g.addTheRest)
}

// addTheRest adds to a result what is never carried over, but for the supplies that have not changed.
func (g Git) addTheRest(ctx context.Context, r *Result, scratch call, supplied supplies.Manifest) (err error) {
	if r.Repositories, err = g.repositories(ctx, scratch); err != nil {
		return err
	}
	r.Repositories = slices.DeleteFunc(r.Repositories, func(path string) bool {
		changed, err := supplied.Changed(g.Dir, []string{path})
		return err == nil && len(changed) == 0
	})
	if r.Ignored, err = g.ignoredIn(ctx, scratch); err == nil {
		r.Ignored, err = supplied.Changed(g.Dir, r.Ignored)
	}
	return err
}

// result has the files alone, also of a worktree that is being made. If more is set, it gets the index of their tree.
func (g Git) result(
	ctx context.Context, more func(context.Context, *Result, call, supplies.Manifest) error,
) (r Result, err error) {
	if r.base, err = g.BaseTree(ctx); err != nil {
		return r, err
	}
	if err := g.SetBase(ctx, r.base); err != nil { // The agent may have moved HEAD, which held much of it.
		return r, err
	}
	supplied, err := g.supplies()
	if err != nil {
		return r, err
	}
	_, err = g.snapshot(ctx, g.Dir, func(scratch call) (err error) {
		if r.tree, err = g.withNewlyIgnored(ctx, scratch, r.base); err != nil || more == nil {
			return err
		}
		return more(ctx, &r, scratch, supplied)
	})
	if err == nil {
		r.Files, err = g.compare(ctx, r.base, r.tree)
	}
	if err != nil {
		return r, err
	}
	// A copied .env does not become work because the agent has git ignore it no longer.
	notWork := versions{}
	r.Files = slices.DeleteFunc(r.Files, func(f File) bool {
		if f.before.mode == absent && supplied.Unchanged(g.Dir, f.path) {
			notWork[f.path] = f.before
		}
		return notWork.has(f.path)
	})
	r.tree, err = g.edited(ctx, r.tree, notWork)
	return r, err
}

// withNewlyIgnored returns the index's tree, with the base's files that are still there though git now ignores them.
// They would otherwise pass for deleted, as after `git rm --cached`.
func (g Git) withNewlyIgnored(ctx context.Context, scratch call, base string) (string, error) {
	gone, err := g.list(ctx, scratch, "diff-index", "--cached", "--diff-filter=D", "--name-only", "-z", base)
	if err != nil {
		return "", err
	}
	for _, name := range gone {
		path := filepath.Join(g.Dir, name)
		behindLink := workspace.RealPath(filepath.Dir(path)) != filepath.Dir(path)
		if info, err := os.Lstat(path); err == nil && !info.IsDir() && !behindLink {
			scratch.input = append(scratch.input, name+"\x00"...)
		}
	}
	if len(scratch.input) > 0 {
		if _, err := g.run(ctx, scratch, "update-index", "--add", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	return g.line(ctx, scratch, "write-tree")
}

func (g Git) repositories(ctx context.Context, scratch call) (paths []string, err error) {
	entries, err := g.list(ctx, scratch, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, repository) {
			if inside, _ := os.ReadDir(filepath.Join(g.Dir, path)); len(inside) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths, err
}
