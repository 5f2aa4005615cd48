package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/environ"
	"agentls/internal/base/repo"
)

const (
	gitTimeout = 10 * time.Second
	// trackedAge is how long the list of a repository's files takes up memory.
	trackedAge = time.Minute
)

// forGit limits git's time, and keeps it to the folder's repository.
func forGit(ctx context.Context, env environ.Env) (context.Context, environ.Env, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	return ctx, repo.Undirected(env), cancel
}

// gitConfig is what git's settings say about ignoring.
type gitConfig struct {
	// excludes is the file of global excludes.
	excludes   string
	ignoreCase bool
}

func readGitConfig(ctx context.Context, env environ.Env, dir string) gitConfig {
	config := gitConfig{excludes: filepath.Join(filepath.Dir(env.ConfigDir()), "git", "ignore")}
	ctx, env, cancel := forGit(ctx, env)
	defer cancel()
	// Without git, or without these settings, the defaults hold.
	settings, _ := repo.Ask(ctx, env, dir, "config", "-z", "--get-regexp", `^core\.(excludesfile|ignorecase)$`)
	for _, setting := range settings {
		name, value, given := strings.Cut(setting, "\n")
		switch name {
		case "core.excludesfile":
			config.excludes = from(repo.Top(dir), env.ExpandHome(value))
		case "core.ignorecase":
			config.ignoreCase = !given || slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
	return config
}

// tracked is the files in one version of a repository's index, in order.
type tracked struct {
	top   string
	index os.FileInfo
	names []string
}

// has reports whether git tracks a file, or anything in a folder.
func (t *tracked) has(path string) bool {
	name, _ := Within(t.top, path)
	_, found := slices.BinarySearch(t.names, name)
	i, _ := slices.BinarySearch(t.names, name+"/")
	return found || i < len(t.names) && strings.HasPrefix(t.names[i], name+"/")
}

// Tracks reports whether git tracks a file, or anything in a folder.
func (h *Hub) Tracks(ctx context.Context, env environ.Env, path string) bool {
	return h.trackedIn(ctx, env, filepath.Dir(path)).has(path)
}

func unchanged(was, now os.FileInfo) bool {
	return os.SameFile(was, now) && was.ModTime().Equal(now.ModTime()) && was.Size() == now.Size()
}

// trackedIn asks git what it tracks in the repository that holds a folder, unless the index is as it was.
func (h *Hub) trackedIn(ctx context.Context, env environ.Env, dir string) *tracked {
	top := repo.Top(dir)
	index, err := os.Stat(repo.Index(top))
	if err != nil {
		return &tracked{top: top}
	}
	h.mu.Lock()
	last := h.tracked[top]
	h.mu.Unlock()
	if last != nil && unchanged(last.index, index) {
		return last
	}
	ctx, env, cancel := forGit(ctx, env)
	defer cancel()
	names, err := repo.Tracked(ctx, env, top)
	now := &tracked{top: top, index: index, names: names}
	if err != nil {
		return now
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tracked[top] = now
	time.AfterFunc(trackedAge, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.tracked, top)
	})
	return now
}
