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

// carrier takes changes from one checkout to another: the person's, and the worktree.
type carrier struct {
	Git
	from, to string
}

// changes returns a result as changes at the paths where it goes. Both sides are as git would check them out.
// So the files there keep what a git filter strips, and their modes but for the executable bit.
func (c carrier) changes(ctx context.Context, r Result) ([]checkpoint.Change, error) {
	was, err := c.checkedOut(ctx, r.base, r.Files, before)
	if err != nil {
		return nil, err
	}
	is, err := c.checkedOut(ctx, r.tree, r.Files, after)
	if err != nil {
		return nil, err
	}
	changes := map[string]checkpoint.Change{}
	for _, f := range r.Files {
		path := filepath.Join(c.to, f.path)
		change := checkpoint.Change{Path: path, Origin: checkpoint.Exact, Before: was[f.path], After: is[f.path]}
		changes[path] = c.fitted(ctx, f, change)
	}
	renames, err := c.list(ctx, c.private(c.Dir),
		"diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", r.base, r.tree)
	if err != nil {
		return nil, err
	}
	for rename := range slices.Chunk(renames, 3) {
		from, to := changes[filepath.Join(c.to, rename[1])], filepath.Join(c.to, rename[2])
		changes[to] = renamed(changes[to], was[rename[1]], from.Before)
	}
	for _, f := range r.Files {
		if f.after.mode == absent {
			c.addEmptiedFolders(changes, f.path)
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
	read := map[string]checkpoint.Version{}
	for _, f := range files {
		if read[f.path], err = checkpoint.Read(filepath.Join(folder, f.path)); err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return read, nil
}

// fitted gives a change the modes that the files really have, of which git knows one bit.
func (c carrier) fitted(ctx context.Context, f File, change checkpoint.Change) checkpoint.Change {
	ours, _ := checkpoint.Read(change.Path) // The plan meets the same error.
	switch {
	case change.After.Kind == checkpoint.File && change.Before.Kind != checkpoint.File:
		if info, err := os.Lstat(filepath.Join(c.from, f.path)); err == nil && info.Mode().IsRegular() {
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
		if object, _ := c.line(ctx, call{dir: c.to}, "hash-object", "--", f.path); object == f.before.object {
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

// addEmptiedFolders also removes a deleted file's folders, if they are gone where it comes from. Git tracks no folders.
func (c carrier) addEmptiedFolders(changes map[string]checkpoint.Change, deleted string) {
	for dir := filepath.Dir(deleted); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(c.from, dir)); err == nil && info.IsDir() {
			return
		}
		path := filepath.Join(c.to, dir)
		if ours, _ := checkpoint.Read(path); ours.Kind == checkpoint.Folder {
			then := changes[path].After
			changes[path] = checkpoint.Change{Path: path, Origin: checkpoint.Exact, Before: ours, After: then}
		}
	}
}
