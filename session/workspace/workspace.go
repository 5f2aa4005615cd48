// Package workspace is a folder as an agent sees it: the files on disk, with the
// unsaved text of connected editors laid over them.
package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Hub holds what all sessions of a process share: open buffers and lists of file names.
type Hub struct {
	mu      sync.Mutex
	buffers map[string][]*buffer // by resolved path, one for each editor
	clock   int64                // counts changes to buffers
	synced  chan struct{}        // closed and replaced whenever a buffer changes
	silent  map[Editor]bool      // those that have left a request unanswered
	indexes map[string]*index    // by root
	tracked map[string]*tracked  // by repository

	followers map[Editor]Plugin
	saves     Saves
	touched   func()
}

// NewHub returns a hub with no editors.
func NewHub() *Hub {
	return &Hub{
		buffers: map[string][]*buffer{},
		synced:  make(chan struct{}),
		silent:  map[Editor]bool{},
		indexes: map[string]*index{},
		tracked: map[string]*tracked{},

		followers: map[Editor]Plugin{},
		touched:   func() {},
	}
}

// ReportTouches has the hub call a function whenever agentls or an editor may have changed a text.
// The function must not block. Set it before any editor connects.
func (h *Hub) ReportTouches(touched func()) { h.touched = touched }

// Workspace is a view of one folder. It is cheap to make, and safe for concurrent use.
type Workspace struct {
	hub      *Hub
	root     string
	prompter Editor
	servers  Servers // It may be nil.
}

// Open returns a view of root. prompter is the editor that sent the prompt, or nil.
// Its buffers win over those of other editors.
func (h *Hub) Open(root string, prompter Editor) *Workspace {
	return &Workspace{hub: h, root: RealPath(root), prompter: prompter}
}

// Root returns the workspace's folder, with links resolved.
func (w *Workspace) Root() string { return w.root }

// Resolve returns the absolute path, with links resolved, of a file that need not exist.
func (w *Workspace) Resolve(path string) string { return RealPath(from(w.root, path)) }

// Display returns a path as people see it: from the root, or whole when it lies outside.
func (w *Workspace) Display(abs string) string {
	if rel, ok := Within(w.root, abs); ok {
		return rel
	}
	return abs
}

// Within returns path from dir on, with forward slashes, if it lies there.
func Within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Holds reports whether a path is dir or lies in it.
func Holds(dir, path string) bool {
	_, inside := Within(dir, path)
	return inside
}

// from joins without cleaning, since "link/.." is not "." to the system.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// maxLinks ends a loop of links.
const maxLinks = 40

// RealPath resolves the links in an absolute path, which need not exist.
func RealPath(path string) string {
	links := maxLinks
	return follow(path, &links)
}

// follow resolves what exists of a path. It also follows a dangling link,
// because a write to the link would create its target.
func follow(path string, links *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if dir == "" || name == "" {
		return filepath.Clean(path)
	}
	dir = follow(dir, links)
	path = filepath.Join(dir, name)
	if target, err := os.Readlink(path); err == nil && *links > 0 {
		*links--
		return follow(from(dir, target), links)
	}
	return path
}
