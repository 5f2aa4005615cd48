package workspace

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agentls/internal/base/environ"
	"agentls/internal/base/repo"
)

// Entry is a file or folder that a walk found.
type Entry struct {
	// Path is absolute. Target is the same with links resolved: the one to judge and read.
	Path, Target string
	IsDir        bool
	// DespitePattern tells that it may match an ignore pattern, but is tracked.
	DespitePattern bool
}

// Walk yields what lies under a resolved folder and that git, in a client's environment, does not
// ignore, in order of name, and then the new files that only editors have. It enters no linked
// folder, skips what it cannot read, and stops early once ctx is done.
func (w *Workspace) Walk(ctx context.Context, env environ.Env, dir string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		trackedIn := func(dir string) func() *tracked {
			return sync.OnceValue(func() *tracked { return w.hub.trackedIn(ctx, env, dir) })
		}
		rules := w.inherited(dir, readGitConfig(ctx, env, dir))
		if !(walker{ctx, yield, trackedIn}).walk(dir, level{rules: rules, tracked: trackedIn(dir)}) {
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

// walker is one walk.
type walker struct {
	ctx   context.Context
	yield func(Entry) bool
	// trackedIn returns a function that lists, on first use, what git tracks in a folder's repository.
	trackedIn func(dir string) func() *tracked
}

// level is what holds in one folder of a walk.
type level struct {
	rules   IgnoreRules
	tracked func() *tracked
	// onlyTracked marks an ignored folder, and despite a submodule in one.
	onlyTracked, despite bool
}

func (w walker) walk(dir string, at level) bool {
	entries, _ := os.ReadDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	isRepository := has(".git") && repo.IsTop(dir)
	if isRepository {
		at = level{rules: at.rules, tracked: w.trackedIn(dir), despite: at.despite || at.onlyTracked}
	}
	at.rules = at.rules.Entering(dir, isRepository, has(".gitignore"))
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		below := at
		below.onlyTracked = at.onlyTracked || at.rules.Ignores(path, e.IsDir())
		if e.Name() == ".git" || below.onlyTracked && !at.tracked().has(path) {
			continue
		}
		entry, ok := entryFor(path, e.Type())
		entry.DespitePattern = below.onlyTracked || at.despite
		if w.ctx.Err() != nil || ok && !w.yield(entry) || e.IsDir() && !w.walk(path, below) {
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
