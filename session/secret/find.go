package secret

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentls/internal/base/guarded"
	"agentls/internal/base/repo"
)

// The bounds of the search. It goes level by level, so what it leaves out lies deepest.
const (
	maxFolders = 20_000
	// Each call looks again at maxNear folders of the first two levels, and at the next maxInTurn of all folders.
	maxNear   = 250
	maxInTurn = 100
	// maxGone is how many removed folders may take up places before the search starts over.
	maxGone = 2000
	// maxReadTime is how long one call reads new folders. The next call goes on from there.
	maxReadTime = 150 * time.Millisecond
	maxTrees    = 16
)

// foreign are the folders of dependencies and of what was built.
var foreign = []string{
	".git", ".hg", ".jj", "node_modules", "bower_components", "vendor", "site-packages", "__pycache__", "Pods",
	"target", ".next", ".nuxt", ".gradle", ".tox", ".cache",
}

type folder struct {
	path string
	// modified is zero if the folder may have changed since it was read.
	modified time.Time
	// depth is -1 above the root, where the search goes into no other folder.
	depth int
}

// tree is what is known of a workspace's folders.
type tree struct {
	folders []*folder
	// near are the folders that are looked at on each call, highest first.
	near   []*folder
	gone   int
	known  map[string]bool
	unread int // Where the folders start that were never read.
	turn   int // The folder that was last looked at in turn.
	// suspects are the files whose names suggest a secret, by folder.
	suspects map[string][]string
}

var trees = struct {
	sync.Mutex
	byRoot map[string]*guarded.Value[tree]
}{byRoot: map[string]*guarded.Value[tree]{}}

// Find returns the secret files below a resolved folder, and those directly in the folders above it in its repository.
func Find(root string) []string {
	suspects := guarded.Get(treeOf(root), func(t *tree) []string {
		t.refresh(root)
		return slices.Concat(slices.Collect(maps.Values(t.suspects))...)
	})
	slices.Sort(suspects)
	return slices.DeleteFunc(suspects, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.IsDir() || !File(path)
	})
}

func treeOf(root string) *guarded.Value[tree] {
	trees.Lock()
	defer trees.Unlock()
	if trees.byRoot[root] == nil {
		if len(trees.byRoot) == maxTrees {
			clear(trees.byRoot)
		}
		trees.byRoot[root] = new(guarded.Value[tree])
	}
	return trees.byRoot[root]
}

func (t *tree) add(path string, depth int) {
	if t.known[path] || len(t.folders) >= maxFolders && depth > 1 {
		return
	}
	f := &folder{path: path, depth: depth}
	t.known[path] = true
	t.folders = append(t.folders, f)
	if depth <= 2 {
		byDepth := func(other *folder, depth int) int { return other.depth - depth }
		i, _ := slices.BinarySearchFunc(t.near, depth+1, byDepth)
		t.near = slices.Insert(t.near, i, f)
		t.near = t.near[:min(len(t.near), maxNear)]
	}
}

func (t *tree) refresh(root string) {
	if t.folders == nil || t.gone > maxGone {
		*t = tree{known: map[string]bool{}, suspects: map[string][]string{}, turn: t.turn}
		t.add(root, 0)
		for _, parent := range repo.Above(root) {
			t.add(parent, -1)
		}
	}
	for _, f := range slices.Clone(t.near) {
		t.check(f)
	}
	for range min(maxInTurn, t.unread) {
		t.turn = (t.turn + 1) % t.unread
		t.check(t.folders[t.turn])
	}
	for start := time.Now(); t.unread < len(t.folders) && time.Since(start) < maxReadTime; t.unread++ {
		t.check(t.folders[t.unread])
	}
}

// check reads a folder if its names have changed.
func (t *tree) check(f *folder) {
	info, err := os.Stat(f.path)
	if err == nil && info.ModTime().Equal(f.modified) {
		return
	}
	delete(t.suspects, f.path)
	if err != nil && !f.modified.IsZero() {
		t.gone++
	}
	f.modified = time.Time{}
	if err != nil {
		return
	}
	if settled(info.ModTime()) {
		f.modified = info.ModTime()
	}
	entries, _ := os.ReadDir(f.path) // What we cannot read, no command can.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "pyvenv.cfg" }) && f.depth > 0 {
		return // It is a virtual environment of Python's.
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !entry.IsDir() && suspect(name) != harmless:
			t.suspects[f.path] = append(t.suspects[f.path], filepath.Join(f.path, name))
		case entry.IsDir() && f.depth >= 0 && !slices.Contains(foreign, name):
			t.add(filepath.Join(f.path, name), f.depth+1)
		}
	}
}

// settled reports whether a file's time is old enough that a further change would alter it.
// Some file systems count in steps of two seconds.
func settled(modified time.Time) bool {
	if modified.Nanosecond() == 0 {
		return time.Since(modified).Abs() > 2*time.Second
	}
	return time.Since(modified).Abs() > 50*time.Millisecond
}
