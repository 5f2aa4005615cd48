package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/repo"
)

// gitTimeout is for a git that hangs, as on a pipe in the place of a file.
const gitTimeout = 10 * time.Second

// repository returns where git finds programs to run, the next time that the person uses it.
// All of .git counts, since besides hooks and config a dozen files there can name one.
func (b Box) repository(env []string) []string {
	config := make(chan string, 1)
	go func() { config <- b.git(env, "config", "--list", "--show-origin", "-z") }()

	// Git looks for a repository in the folders above too, and those may be temporary ones.
	var paths []string
	for dir := b.Dir; dir != "/"; dir = filepath.Dir(dir) {
		paths = append(paths, filepath.Join(dir, ".git"))
	}
	entries, _ := os.ReadDir(b.Dir) // The command will find a folder that cannot be read.
	for _, entry := range entries {
		if nested := filepath.Join(b.Dir, entry.Name(), ".git"); entry.IsDir() && exists(nested) {
			paths = append(paths, nested)
		}
	}
	for _, module := range repo.Submodules(b.Dir) {
		paths = append(paths, filepath.Join(module, ".git"))
	}

	places := strings.Split(b.git(env, "rev-parse", "--show-toplevel", "--git-common-dir", "--git-path", "hooks"), "\n")
	if len(places) < 3 {
		return paths
	}
	top, common, hooks := places[0], under(b.Dir, places[1]), under(b.Dir, places[2])
	paths = append(paths, filepath.Join(top, ".git"), common, hooks)
	scripts, _ := os.ReadDir(hooks) // Each may be a link into the workspace.
	for _, script := range scripts {
		if script.Type()&os.ModeSymlink != 0 {
			paths = append(paths, filepath.Join(hooks, script.Name()))
		}
	}
	return append(paths, b.configFiles(<-config, top)...)
}

// configFiles returns those that git reads, among them the included ones that set nothing yet.
func (b Box) configFiles(config, top string) (files []string) {
	for entry := range slices.Chunk(strings.Split(config, "\x00"), 2) {
		file, isFile := strings.CutPrefix(entry[0], "file:")
		if !isFile || len(entry) < 2 {
			continue
		}
		files = append(files, under(top, file))
		key, path, _ := strings.Cut(entry[1], "\n")
		if strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path") {
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = filepath.Join(b.Home, rest)
			}
			files = append(files, under(filepath.Dir(under(top, file)), path))
		}
	}
	return slices.Compact(files)
}

// git returns what git prints, which is nothing outside a repository or without git.
func (b Box) git(env []string, args ...string) string {
	git, found := b.program("git")
	if !found {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, git, args...)
	cmd.Dir = b.Dir
	cmd.Env = slices.DeleteFunc(slices.Clone(env), steersLoader)
	output, _ := cmd.Output()
	return string(output)
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
