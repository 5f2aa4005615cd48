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

// Unapply takes applied work out of the worktree's base, so that it counts as not applied again.
func (g Git) Unapply(ctx context.Context, applied Applied) error {
	temporary, err := os.MkdirTemp("", "agentls-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	base, err := g.BaseTree(ctx)
	if err != nil {
		return err
	}
	scratch := g.private(g.Dir)
	scratch.index = filepath.Join(temporary, "index")
	if _, err := g.run(ctx, scratch, "read-tree", base); err != nil {
		return err
	}
	patch := scratch
	patch.input, err = g.run(ctx, scratch,
		"diff-tree", "--binary", "--full-index", "--ignore-submodules", applied.Result, applied.Base)
	if err != nil {
		return err
	}
	if _, err := g.run(ctx, patch, "apply", "--cached", "--3way", "--whitespace=nowarn"); err != nil {
		return err
	}
	tree, err := g.line(ctx, scratch, "write-tree")
	if err != nil {
		return err
	}
	return g.SetBase(ctx, tree)
}

// Tree returns the id of the result's tree.
func (r Result) Tree() string { return r.tree }

// Changes returns a result as changes at the checkout's paths. Both sides are as git would check them out.
// So the person's files keep what a git filter strips, and their modes but for the executable bit.
func (g Git) Changes(ctx context.Context, r Result) ([]checkpoint.Change, error) {
	before, err := g.checkedOut(ctx, r.base, r.Files, func(f File) version { return f.before })
	if err != nil {
		return nil, err
	}
	after, err := g.checkedOut(ctx, r.tree, r.Files, func(f File) version { return f.after })
	if err != nil {
		return nil, err
	}
	changes := map[string]checkpoint.Change{}
	for _, f := range r.Files {
		path := filepath.Join(g.Checkout, f.path)
		change := checkpoint.Change{Path: path, Origin: checkpoint.Exact, Before: before[f.path], After: after[f.path]}
		changes[path] = g.fitted(ctx, f, change)
	}
	renames, err := g.list(ctx, g.private(g.Dir),
		"diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", r.base, r.tree)
	if err != nil {
		return nil, err
	}
	for rename := range slices.Chunk(renames, 3) {
		from, to := changes[filepath.Join(g.Checkout, rename[1])], filepath.Join(g.Checkout, rename[2])
		changes[to] = renamed(changes[to], before[rename[1]], from.Before)
	}
	for _, f := range r.Files {
		if f.after.mode == absent {
			g.addEmptiedFolders(changes, f.path)
		}
	}
	return slices.Collect(maps.Values(changes)), nil
}

// checkedOut returns one side of each file that has it, through git's filters.
func (g Git) checkedOut(
	ctx context.Context, tree string, files []File, side func(File) version,
) (map[string]checkpoint.Version, error) {
	temporary, err := os.MkdirTemp("", "agentls-apply")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temporary)
	folder := filepath.Join(workspace.RealPath(temporary), "files")
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !side(f).isBlob() })
	scratch := g.private(g.Dir)
	scratch.index = filepath.Join(temporary, "index")
	if _, err := g.run(ctx, scratch, "read-tree", tree); err != nil {
		return nil, err
	}
	for _, f := range files {
		scratch.input = append(scratch.input, f.path+"\x00"...)
	}
	prefix := "--prefix=" + filepath.ToSlash(folder) + "/"
	if _, err := g.run(ctx, scratch, "checkout-index", prefix, "-z", "--stdin"); err != nil {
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
	case change.After.Kind == checkpoint.Absent && ours.HoldsSame(change.Before):
		change.Before = ours
	case change.After.Kind == checkpoint.Absent && ours.Kind == checkpoint.File:
		// It may differ only by what a filter strips.
		if object, _ := g.line(ctx, call{dir: g.Checkout}, "hash-object", "--", f.path); object == f.before.object {
			change.Before = ours
		}
	}
	return change
}

// renamed keeps what git does not know of a renamed file: its mode, its line endings and what a filter strips.
func renamed(change checkpoint.Change, inGit, ours checkpoint.Version) checkpoint.Change {
	if ours.Kind != checkpoint.File || change.After.Kind != checkpoint.File {
		return change
	}
	if inGit.HoldsSame(change.After) {
		change.After = change.After.With(ours.Content)
	} else if !inGit.HoldsSame(ours) {
		if merged, ok := workspace.MergeText(inGit.Content, change.After.Content, ours.Content); ok {
			change.After = change.After.With(merged)
		}
	}
	if executable := change.After.Mode&0o100 != 0; executable != (ours.Mode&0o100 != 0) {
		change.After.Mode = withExecutable(ours.Mode, executable)
	} else {
		change.After.Mode = ours.Mode
	}
	return change
}

// withExecutable sets the executable bit for whoever may read the file, or clears it for all.
func withExecutable(mode fs.FileMode, executable bool) fs.FileMode {
	if executable {
		return mode | mode&0o444>>2
	}
	return mode &^ 0o111
}

// addEmptiedFolders also removes a deleted file's folders, if the worktree has lost them. Git tracks no folders.
func (g Git) addEmptiedFolders(changes map[string]checkpoint.Change, deleted string) {
	for dir := filepath.Dir(deleted); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(g.Dir, dir)); err == nil && info.IsDir() {
			return
		}
		path := filepath.Join(g.Checkout, dir)
		if ours, _ := checkpoint.Read(path); ours.Kind == checkpoint.Folder {
			after := changes[path].After
			changes[path] = checkpoint.Change{Path: path, Origin: checkpoint.Exact, Before: ours, After: after}
		}
	}
}
