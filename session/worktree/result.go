package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/workspace"
)

// Modes of git's.
const absent, executable, repository = "000000", "100755", "160000"

// Result is how the worktree differs from its base, at one moment.
type Result struct {
	Files []File
	// Repositories are those inside the worktree, such as submodules. Work in them cannot be carried over.
	Repositories []string
	// Ignored are the files and folders in it that git ignores. They are not carried over either.
	Ignored []string

	base, tree string
}

// File is one that has changed. Its path starts at the top of the worktree.
type File struct {
	path          string
	before, after version
}

type version struct{ mode, object string }

func (v version) isBlob() bool { return v.mode != absent && v.mode != repository }

// Empty reports whether removing the worktree would lose nothing.
func (r Result) Empty() bool { return len(r.Files)+len(r.Repositories)+len(r.Ignored) == 0 }

// Result returns the work as it is now, whether or not the agent has committed it.
func (g Git) Result(ctx context.Context) (r Result, err error) {
	if !g.Exists() {
		return r, nil
	}
	if r.base, err = g.BaseTree(ctx); err != nil {
		return r, err
	}
	if err := g.SetBase(ctx, r.base); err != nil { // The agent may have moved HEAD, which held much of it.
		return r, err
	}
	_, err = g.snapshot(ctx, g.Dir, func(scratch call) (err error) {
		if r.tree, err = g.withNewlyIgnored(ctx, scratch, r.base); err == nil {
			r.Repositories, err = g.repositories(ctx, scratch)
		}
		if err == nil {
			r.Ignored, err = g.list(ctx, scratch,
				"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory")
		}
		return err
	})
	if err != nil {
		return r, err
	}
	entries, err := g.list(ctx, g.private(g.Dir), "diff-tree", "-r", "-z", "--ignore-submodules", r.base, r.tree)
	for entry := range slices.Chunk(entries, 2) {
		about := strings.Fields(strings.TrimPrefix(entry[0], ":")) // Both modes, and then both objects.
		before, after := version{about[0], about[2]}, version{about[1], about[3]}
		r.Files = append(r.Files, File{entry[1], before, after})
	}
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
