package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/repo"
)

// Modes of git's.
const absent, regular, executable, repository = "000000", "100644", "100755", "160000"

// File is one that has changed. Its path starts at the top of the worktree.
type File struct {
	path          string
	before, after version
}

type version struct{ mode, object string }

func (v version) isBlob() bool { return v.mode != absent && v.mode != repository }

func (v version) isFile() bool { return v.mode == regular || v.mode == executable }

// versions are by path.
type versions map[string]version

func before(f File) version { return f.before }

func after(f File) version { return f.after }

// sides returns one side of each file.
func sides(files []File, side func(File) version) versions {
	all := versions{}
	for _, f := range files {
		all[f.path] = side(f)
	}
	return all
}

func (all versions) has(path string) bool { return all[path] != version{} }

func pathsOf(files []File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return paths
}

// compare returns the files in which two trees or commits differ.
func (g Git) compare(ctx context.Context, from, to string, options ...string) (files []File, _ error) {
	if from == to {
		return nil, nil
	}
	args := slices.Concat([]string{"diff-tree", "-r", "-z", "--ignore-submodules"}, options, []string{from, to})
	entries, err := g.list(ctx, g.private(g.Dir), args...)
	for entry := range slices.Chunk(entries, 2) {
		about := strings.Fields(strings.TrimPrefix(entry[0], ":")) // Both modes, and then both objects.
		files = append(files, File{entry[1], version{about[0], about[2]}, version{about[1], about[3]}})
	}
	return files, err
}

// edited returns the id of a tree with other versions of some files.
func (g Git) edited(ctx context.Context, tree string, changed versions) (id string, err error) {
	if len(changed) == 0 {
		return tree, nil
	}
	err = g.withIndex(g.Dir, func(scratch call) (err error) {
		if _, err := g.run(ctx, scratch, "read-tree", tree); err != nil {
			return err
		}
		if err = g.stage(ctx, scratch, changed); err == nil {
			id, err = g.line(ctx, scratch, "write-tree")
		}
		return err
	})
	return id, err
}

// stage puts versions into an index, and takes the absent ones out.
func (g Git) stage(ctx context.Context, scratch call, changed versions) error {
	for path, v := range changed {
		scratch.input = fmt.Appendf(scratch.input, "%s %s\t%s\x00", v.mode, v.object, path)
	}
	_, err := g.run(ctx, scratch, "update-index", "-z", "--index-info")
	return err
}

func (g Git) read(ctx context.Context, v version) ([]byte, error) {
	if !v.isBlob() {
		return nil, nil
	}
	return g.run(ctx, g.private(g.Dir), "cat-file", "blob", v.object)
}

// write stores a file's content among our objects.
func (g Git) write(ctx context.Context, mode string, content []byte) (version, error) {
	store := g.private(g.Dir)
	store.input = content
	object, err := g.line(ctx, store, "hash-object", "-w", "--stdin")
	return version{mode, object}, err
}

// snapshot stores a folder's files that git does not ignore, and returns the tree's id.
// It works on a copy of the index, which more, if set, may go on with.
func (g Git) snapshot(ctx context.Context, dir string, more func(scratch call) error) (tree string, err error) {
	err = g.withIndex(dir, func(scratch call) (err error) {
		if err := copyIndex(repo.Index(dir), scratch.index); err != nil {
			return err
		}
		if err := g.addAll(ctx, scratch); err != nil {
			return err
		}
		if tree, err = g.line(ctx, scratch, "write-tree"); err != nil || more == nil {
			return err
		}
		return more(scratch)
	})
	return tree, err
}

// addAll brings an index up to date with its folder.
func (g Git) addAll(ctx context.Context, scratch call) error {
	add := []string{"add", "--all"}
	if isSparse(scratch.dir) { // Git would refuse the files that are there although the patterns leave them out.
		add = append(add, "--sparse")
	}
	_, failure := g.run(ctx, scratch, add...)
	if failure == nil {
		return nil
	}
	// Git refuses a repository inside that has no commit. Any id will do for one, since none is ever compared.
	untracked, _ := g.list(ctx, scratch, "ls-files", "-z", "--others", "--exclude-standard")
	anyID, _ := g.line(ctx, scratch, "hash-object", "--stdin")
	inside := versions{}
	for _, name := range untracked {
		if folder, isRepository := strings.CutSuffix(name, "/"); isRepository {
			inside[folder] = version{repository, anyID}
			add = append(add, ":(exclude,literal)"+folder)
		}
	}
	if len(inside) == 0 {
		return failure
	}
	if _, err := g.run(ctx, scratch, add...); err != nil {
		return err
	}
	return g.stage(ctx, scratch, inside)
}

// isSparse reports whether a checkout may lack files that its index has. The patterns outlast their use.
func isSparse(top string) bool {
	own, _ := repo.Dirs(top)
	return exists(filepath.Join(own, "info", "sparse-checkout"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// withIndex gives use a private call with an empty index of its own.
func (g Git) withIndex(dir string, use func(scratch call) error) error {
	temporary, err := os.MkdirTemp("", "agentls-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	scratch := g.private(dir)
	scratch.index = filepath.Join(temporary, "index")
	return use(scratch)
}

// copyIndex keeps the time, by which git knows the entries that it must not trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	content, readErr := os.ReadFile(from)
	if err := cmp.Or(err, readErr); err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
