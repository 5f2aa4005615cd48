package lsp

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"agentls/session/workspace"
)

// maxEntries bounds the files and folders that one scan looks at.
const maxEntries = 100_000

// disk finds what has changed in a project, by whatever hand. It looks when a question is put, since a
// watcher's news may come after that. It does not heed git, which ignores generated code that a server reads.
type disk struct {
	root   string
	wanted func(path string) bool

	files   map[string]*file
	folders map[string]*folder
	// cut tells that the last scan stopped at maxEntries.
	cut bool
}

// file is one version of a file.
type file struct {
	info fs.FileInfo
	// sum is of the content, while the file is so new that it could change again and keep its time.
	sum *[sha256.Size]byte
}

// folder is one version of a folder's listing.
type folder struct {
	// info is nil if the folder is so new that it could change again and keep its time.
	info           fs.FileInfo
	files, folders []string
}

// changes are by path.
type changes map[string]workspace.ChangeKind

// scan returns what has changed since the last one.
func (d *disk) scan(ctx context.Context) changes {
	changes := changes{}
	files, folders := make(map[string]*file, len(d.files)), make(map[string]*folder, len(d.folders))
	queue := []string{d.root}
	for ; len(queue) > 0 && len(files)+len(folders) < maxEntries && ctx.Err() == nil; queue = queue[1:] {
		listing := d.list(queue[0])
		folders[queue[0]] = listing
		queue = append(queue, listing.folders...)
		for _, path := range listing.files {
			now, differs := look(path, d.files[path])
			if now == nil {
				continue
			}
			files[path] = now
			if d.files[path] == nil {
				changes[path] = workspace.Created
			} else if differs {
				changes[path] = workspace.Changed
			}
		}
	}
	for path := range d.files {
		if files[path] == nil && !exists(path) {
			changes[path] = workspace.Deleted
		}
	}
	d.files, d.folders, d.cut = files, folders, len(queue) > 0
	return changes
}

// look returns a file as it is now, or nil if it is gone.
func look(path string, was *file) (now *file, differs bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return nil, true
	}
	same := was != nil && sameVersion(was.info, info)
	if same && was.sum == nil {
		return was, false
	}
	now = &file{info: info}
	if fresh := isFresh(info); same || fresh {
		content, _ := os.ReadFile(path) // A folder has none.
		sum := sha256.Sum256(content)
		same = same && sum == *was.sum
		if fresh {
			now.sum = &sum
		}
	}
	return now, !same
}

func sameVersion(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

// isFresh tells whether the clock of a file's file system may not have moved on yet. Some count in seconds.
func isFresh(info fs.FileInfo) bool {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(info.ModTime()).Abs() < tick
}

func (d *disk) list(dir string) *folder {
	info, err := os.Stat(dir)
	if err != nil {
		return &folder{}
	}
	if was := d.folders[dir]; was != nil && sameVersion(was.info, info) {
		return was
	}
	listing := &folder{info: info}
	if isFresh(info) {
		listing.info = nil
	}
	entries, _ := os.ReadDir(dir) // What we cannot list, no server can.
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	switch {
	case has("pyvenv.cfg") && dir != d.root: // Its packages count as one file, as node_modules does.
		packages, _ := doublestar.Glob(os.DirFS(dir), "{lib/*,Lib}/site-packages") // The pattern is well-formed.
		for _, name := range packages {
			listing.add(filepath.Join(dir, name), d.wanted)
		}
		listing.info = nil // They may be made later.
	case !has("CACHEDIR.TAG") || dir == d.root: // Cargo's target has that.
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && name != "node_modules" && (!strings.HasPrefix(name, ".") || name == ".venv") {
				listing.folders = append(listing.folders, filepath.Join(dir, name))
			} else {
				listing.add(filepath.Join(dir, name), d.wanted)
			}
		}
	}
	return listing
}

func (f *folder) add(path string, wanted func(string) bool) {
	if wanted(path) {
		f.files = append(f.files, path)
	}
}
