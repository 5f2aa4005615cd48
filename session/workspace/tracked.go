package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/environ"
)

const (
	gitPatience = 10 * time.Second
	// trackedAge is how long the list of a repository's files takes up memory.
	trackedAge = time.Minute
)

// askGit returns the fields of git's answer, or none if there is no git or it fails.
func askGit(ctx context.Context, env environ.Env, dir string, args ...string) []string {
	git, err := env.LookPath("git")
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	// An agent may have made the repository, so its settings start no monitor and no fetch.
	cmd := exec.CommandContext(ctx, git, append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE").With("GIT_ALLOW_PROTOCOL", "none")
	output, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

// gitConfig is what git's settings say about ignoring.
type gitConfig struct {
	// excludes is the file of global excludes.
	excludes   string
	ignoreCase bool
}

func readGitConfig(ctx context.Context, env environ.Env, dir string) gitConfig {
	config := gitConfig{excludes: filepath.Join(filepath.Dir(env.ConfigDir()), "git", "ignore")}
	for _, setting := range askGit(ctx, env, dir, "config", "-z", "--get-regexp", `^core\.(excludesfile|ignorecase)$`) {
		switch name, value, given := strings.Cut(setting, "\n"); name {
		case "core.excludesfile":
			config.excludes = from(topOf(dir), env.ExpandHome(value))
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

// trackedIn asks git what it tracks in the repository that holds a folder, unless the index is as it was.
func (h *Hub) trackedIn(ctx context.Context, env environ.Env, dir string) *tracked {
	top := topOf(dir)
	index, err := os.Stat(GitIndex(top))
	if err != nil {
		return &tracked{top: top}
	}
	h.mu.Lock()
	last := h.tracked[top]
	h.mu.Unlock()
	if last != nil && os.SameFile(last.index, index) && last.index.ModTime().Equal(index.ModTime()) && last.index.Size() == index.Size() {
		return last
	}
	now := &tracked{top: top, index: index, names: askGit(ctx, env, top, "ls-files", "-z", "--cached")}
	if now.names == nil {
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
