package workspace

import (
	"context"
	"os"
	"time"

	"agentls/internal/base/environ"
)

// DiskChange is a file that has changed on disk.
type DiskChange struct {
	Path string
	Kind ChangeKind
}

// ChangeKind is what became of a file. The numbers are LSP's.
type ChangeKind int

// What can become of a file.
const (
	Created ChangeKind = iota + 1
	Changed
	Deleted
)

// A Survey finds what changes on disk in one folder, whoever changes it, for language servers that watch no files.
// It is not safe for concurrent use.
type Survey struct {
	// Since is when the servers last knew the folder. It counts for the first call of Changes.
	Since time.Time

	files map[string]os.FileInfo
}

// Changes returns what has changed since the last call, among the files that git does not ignore.
// The first call cannot know which files have gone, and names their folders as changed.
func (s *Survey) Changes(ctx context.Context, w *Workspace, env environ.Env) ([]DiskChange, error) {
	var changes []DiskChange
	files := make(map[string]os.FileInfo, len(s.files))
	look := func(path string) {
		now, err := os.Stat(path)
		if err != nil {
			return
		}
		was, known := s.files[path]
		switch {
		case s.files == nil && now.ModTime().After(s.Since), known && !unchanged(was, now):
			changes = append(changes, DiskChange{path, Changed})
		case s.files != nil && !known && !now.IsDir():
			changes = append(changes, DiskChange{path, Created})
		}
		if !now.IsDir() {
			files[path] = now
		}
	}
	look(w.root)
	for entry := range w.Walk(ctx, env, w.root) {
		look(entry.Path)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for path := range s.files {
		if files[path] == nil {
			changes = append(changes, DiskChange{path, Deleted})
		}
	}
	s.files = files
	return changes, nil
}
