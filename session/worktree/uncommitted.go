package worktree

import (
	"context"
	"path/filepath"

	"agentls/internal/base/cut"
	"agentls/session/secret"
	"agentls/session/worktree/supplies"
)

// A worktree holds the person's uncommitted work, which git there takes for the agent's.

// unshared returns what the person has not committed: the files that they had changed at some origin,
// and the secret files that were copied. The names are by object.
func (g Git) unshared(ctx context.Context, origins []origin, supplied supplies.Manifest) (map[string]string, error) {
	names := map[string]string{}
	for _, o := range origins {
		changed, err := g.compare(ctx, o.Head, o.Theirs)
		if err != nil {
			return nil, err
		}
		for _, f := range changed {
			if f.after.isBlob() {
				names[f.after.object] = f.path
			}
		}
	}
	for name := range supplied {
		if !supplied.Has(name) || !secret.File(filepath.Join(g.Checkout, name)) {
			continue
		}
		// The set-up may have made it, and then the person has none.
		if object, err := g.line(ctx, call{dir: g.Checkout}, "hash-object", "--", name); err == nil {
			names[object] = name
		}
	}
	committed, err := g.list(ctx, g.private(g.Dir),
		"ls-tree", "-r", "-z", "--format=%(objectname)", origins[len(origins)-1].Head)
	if err != nil {
		return nil, err
	}
	empty, err := g.write(ctx, regular, nil)
	for _, object := range append(committed, empty.object) {
		delete(names, object)
	}
	return names, err
}

// takenBack returns the files whose uncommitted changes the work undoes altogether, as after `git checkout .` or
// `git clean`. They are only to be named, so an error leaves none.
func (g Git) takenBack(ctx context.Context, result Result) (paths []string) {
	last, err := g.originOf(ctx, result.base)
	if err != nil {
		return nil
	}
	theirs, _ := g.compare(ctx, last.Head, last.Theirs)
	work, moved := sides(result.Files, after), map[version]bool{}
	for _, f := range result.Files {
		if f.before.mode == absent {
			moved[f.after] = true
		}
	}
	for _, f := range theirs {
		if work[f.path] == f.before && !moved[f.after] {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// describeOwnBranch warns of a branch that the agent has made, and that has uncommitted files of the person's.
// It outlasts the worktree, and a push would publish them.
func (g Git) describeOwnBranch(ctx context.Context) string {
	branch, err := g.line(ctx, call{dir: g.Dir}, "symbolic-ref", "--quiet", "--short", "HEAD")
	origins := g.origins()
	if err != nil || len(origins) == 0 {
		return ""
	}
	supplied, _ := g.supplies() // What cannot be read is not named.
	unshared, _ := g.unshared(ctx, origins, supplied)
	committed, _ := g.compare(ctx, origins[len(origins)-1].Head, "HEAD")
	var swept []string
	for _, f := range committed {
		if unshared[f.after.object] != "" {
			swept = append(swept, f.path)
		}
	}
	return cut.Listing("The agent's own branch "+branch+" stays, and has what you have not committed in", swept)
}
