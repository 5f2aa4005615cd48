package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// Applied is what was carried over once, as the ids of git's trees.
type Applied struct {
	Base   string `json:"base"`
	Result string `json:"result"`
}

// Tree returns the id of the result's tree.
func (r Result) Tree() string { return r.tree }

// Changes returns a result as changes at the checkout's paths. Both sides are as git would check them out, so what
// a filter strips from the person's files is in neither, and counts as their own. Their modes stay but for the x.
func (g Git) Changes(ctx context.Context, r Result) ([]checkpoint.Change, error) {
	before, err := g.checkedOut(ctx, g.Base, r.Files, func(f File) version { return f.before })
	if err != nil {
		return nil, err
	}
	after, err := g.checkedOut(ctx, r.tree, r.Files, func(f File) version { return f.after })
	if err != nil {
		return nil, err
	}
	changes := map[string]checkpoint.Change{}
	for _, f := range r.Files {
		change := checkpoint.Change{Path: filepath.Join(g.Checkout, f.path), Origin: checkpoint.Exact, Before: before[f.path], After: after[f.path]}
		changes[change.Path] = g.fitted(ctx, f, change)
	}
	for _, f := range r.Files {
		if f.after.mode == absent {
			g.addEmptiedFolders(changes, f.path)
		}
	}
	return slices.Collect(maps.Values(changes)), nil
}

// checkedOut returns one side of each file that has it, through git's filters.
func (g Git) checkedOut(ctx context.Context, tree string, files []File, side func(File) version) (map[string]checkpoint.Version, error) {
	temporary, err := os.MkdirTemp("", "agentls-apply")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temporary)
	folder := filepath.Join(workspace.RealPath(temporary), "files")
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return side(f).mode == absent || side(f).mode == repository })
	scratch := call{dir: g.Dir, index: filepath.Join(temporary, "index")}
	if _, err := g.run(ctx, scratch, "read-tree", tree); err != nil {
		return nil, err
	}
	for _, f := range files {
		scratch.input = append(scratch.input, f.path+"\x00"...)
	}
	if _, err := g.run(ctx, scratch, "checkout-index", "--prefix="+filepath.ToSlash(folder)+"/", "-z", "--stdin"); err != nil {
		return nil, err
	}
	versions := map[string]checkpoint.Version{}
	for _, f := range files {
		if versions[f.path], err = checkpoint.Read(filepath.Join(folder, f.path)); err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return versions, nil
}

// fitted gives a change the modes that the files really have, of which git knows one bit.
func (g Git) fitted(ctx context.Context, f File, change checkpoint.Change) checkpoint.Change {
	ours, _ := checkpoint.Read(change.Path) // The plan meets the same error.
	switch {
	case change.After.Kind == checkpoint.File && change.Before.Kind != checkpoint.File:
		if info, err := os.Lstat(filepath.Join(g.Dir, f.path)); err == nil && info.Mode().IsRegular() {
			change.After.Mode = info.Mode().Perm()
		}
	case change.After.Kind == checkpoint.File && ours.Kind == checkpoint.File:
		change.Before.Mode, change.After.Mode = ours.Mode, ours.Mode
		if f.before.mode != f.after.mode {
			change.After.Mode = withExecutable(ours.Mode, f.after.mode == executable)
		}
	case change.After.Kind == checkpoint.Absent && ours.Kind == checkpoint.File && !ours.HoldsSame(change.Before):
		// It may differ only by what a filter strips.
		if object, _ := g.line(ctx, call{dir: g.Checkout}, "hash-object", "--", f.path); object == f.before.object {
			change.Before = ours
		}
	}
	return change
}

// withExecutable lets those run a file who may read it, or nobody.
func withExecutable(mode fs.FileMode, executable bool) fs.FileMode {
	if executable {
		return mode | mode&0o444>>2
	}
	return mode &^ 0o111
}

// addEmptiedFolders has the folders of a deleted file go too, where the worktree has lost them. Git tracks none.
func (g Git) addEmptiedFolders(changes map[string]checkpoint.Change, deleted string) {
	for dir := filepath.Dir(deleted); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(g.Dir, dir)); err == nil && info.IsDir() {
			return
		}
		path := filepath.Join(g.Checkout, dir)
		if ours, _ := checkpoint.Read(path); ours.Kind == checkpoint.Folder {
			changes[path] = checkpoint.Change{Path: path, Origin: checkpoint.Exact, Before: ours, After: changes[path].After}
		}
	}
}
