package scope

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"agentls/internal/base/repo"
	"agentls/session/bound"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// sinceCommit compares the folder, with its unsaved buffers, to the commit that a scope starts from.
func (s Source) sinceCommit(ctx context.Context, scope state.Scope) (_ []state.FileChange, leftOut int, _ error) {
	files := s.Journal.Files
	g, err := openGit(ctx, s.Masks.Config.Env, files.Root())
	if err != nil {
		return nil, 0, err
	}
	base, head, err := g.base(ctx, scope)
	if err != nil {
		return nil, 0, err
	}
	folder, _ := workspace.Within(g.top, files.Root())
	committed, err := g.committed(ctx, base, head, folder)
	if err != nil {
		return nil, 0, err
	}
	uncommitted, err := g.status(ctx, folder)
	if err != nil {
		return nil, 0, err
	}
	// In this order, a folder of dependencies that nobody has ignored crowds out no real change.
	pairs := pairsOf(committed, slices.Concat(g.unsaved(ctx, files), uncommitted))
	leftOut = max(0, len(pairs)-bound.Entries)
	pairs = pairs[:len(pairs)-leftOut]
	if err := g.read(ctx, files, base, head, pairs); err != nil {
		return nil, 0, err
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.name, b.name) })
	var changes []state.FileChange
	for _, p := range pairs {
		if change, differs := p.compare(files); differs {
			changes = append(changes, change)
		}
	}
	public := func(path string) bool { return s.Masks.Rules().Secrecy(files.Resolve(path)) == policy.Public }
	return joinRenames(files, changes, public), leftOut, nil
}

// pairsOf returns one for each name, yet to be read.
func pairsOf(committed, uncommitted []string) (pairs []pair) {
	index := map[string]int{}
	for i, name := range slices.Concat(committed, uncommitted) {
		if _, known := index[name]; !known {
			index[name] = len(pairs)
			pairs = append(pairs, pair{name: name})
		}
		pairs[index[name]].asInHead = i < len(committed)
	}
	return pairs
}

// unsaved returns the paths of the folder's unsaved buffers, but for those that git would never list.
func (g git) unsaved(ctx context.Context, files *workspace.Workspace) (paths []string) {
	g.options = slices.DeleteFunc(slices.Clone(g.options), func(o string) bool { return o == "--literal-pathspecs" })
	for _, abs := range files.UnsavedPaths() {
		path, _ := workspace.Within(g.top, abs)
		if repo.Top(filepath.Dir(abs)) != g.top || workspace.Holds(filepath.Join(g.top, ".git"), abs) {
			continue
		}
		if ignored, _ := g.find(ctx, "check-ignore", "--", "./"+path); ignored == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// read fills in both sides of the pairs, as far as there is room.
func (g git) read(ctx context.Context, files *workspace.Workspace, base, head string, pairs []pair) error {
	var names, inHead []string
	for _, p := range pairs {
		if names = append(names, p.name); p.asInHead {
			inHead = append(inHead, p.name)
		}
	}
	before, err := g.blobs(ctx, base, names)
	if err != nil {
		return err
	}
	after, err := g.blobs(ctx, head, inHead)
	if err != nil {
		return err
	}
	var wanted []blob
	room := maxText
	for i := range pairs {
		p := &pairs[i]
		p.path, p.before.blob, p.after.blob = filepath.Join(g.top, p.name), before[p.name], after[p.name]
		if !p.asInHead {
			p.after = present(files, p.path, min(maxFile, room-p.before.size))
		}
		size := p.before.size + p.after.size
		unread := p.after.id == "" && len(p.after.content) != p.after.size
		if p.loads = max(p.before.size, p.after.size) <= maxFile && size <= room && !unread; p.loads {
			room -= size
			wanted = append(wanted, p.before.blob, p.after.blob)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(b blob) bool { return b.id == "" || b.mode == submodule })
	contents, err := g.contents(ctx, wanted)
	for i := range pairs {
		p := &pairs[i]
		if p.before.content = contents[p.before.id]; p.asInHead {
			p.after.content = contents[p.after.id]
		}
	}
	return err
}
