package workspace

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// Entry is a file or folder that a walk found.
type Entry struct {
	// Path is absolute. Target is the same with links resolved: the one to judge and read.
	Path, Target string
	IsDir        bool
}

// Walk yields what lies under a resolved folder and is not ignored, in order of
// name, and then the new files that only editors have. It enters no linked
// folder, skips what it cannot read, and stops early once ctx is done.
func (w *Workspace) Walk(ctx context.Context, dir string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if !walk(ctx, dir, w.InheritedRules(dir), yield) {
			return
		}
		for _, path := range w.hub.openPaths(dir) {
			_, err := os.Lstat(path)
			if errors.Is(err, fs.ErrNotExist) && w.Unsaved(path) && !yield(Entry{Path: path, Target: path}) {
				return
			}
		}
	}
}

func walk(ctx context.Context, dir string, rules IgnoreRules, yield func(Entry) bool) bool {
	entries, _ := os.ReadDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	rules = rules.Entering(dir, has(".git") && IsRepository(dir), has(".gitignore"))
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if e.Name() == ".git" || rules.Ignores(path, e.Name(), e.IsDir()) {
			continue
		}
		entry, ok := entryFor(path, e.Type())
		if ctx.Err() != nil || ok && !yield(entry) || e.IsDir() && !walk(ctx, path, rules, yield) {
			return false
		}
	}
	return true
}

// entryFor leaves out pipes, sockets, devices and dangling links.
func entryFor(path string, mode fs.FileMode) (Entry, bool) {
	target := path
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil {
			return Entry{}, false
		}
		target, mode = RealPath(path), info.Mode()
	}
	return Entry{Path: path, Target: target, IsDir: mode.IsDir()}, mode.IsDir() || mode.IsRegular()
}
