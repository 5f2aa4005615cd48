package workspace

import (
	"context"
	"path/filepath"

	"agentls/internal/base/environ"
)

// Tracks reports whether git tracks a file, or anything in a folder.
func (h *Hub) Tracks(ctx context.Context, env environ.Env, path string) bool {
	return h.trackedIn(ctx, env, filepath.Dir(path)).has(path)
}

// Excludes returns the file of private ignore rules of the repository that holds a path, and the path's name in that repository.
func Excludes(path string) (file, name string, inRepository bool) {
	top := topOf(filepath.Dir(path))
	name, _ = Within(top, path)
	return filepath.Join(commonGitDir(top), "info", "exclude"), name, IsRepository(top)
}
