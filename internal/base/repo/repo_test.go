package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
)

func TestWhatGitLaysOutIsFound(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	env := environ.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	main, linked := filepath.Join(home, "main"), filepath.Join(home, "linked")
	require.NoError(t, os.MkdirAll(filepath.Join(main, "sub"), 0o700))
	for name, text := range map[string]string{"sub/a": "", "s*": "", ".gitmodules": "[submodule \"x\"]\r\n\tPath = \"lib/x y\"\r\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(main, name), []byte(text), 0o600))
	}
	for _, args := range [][]string{
		{"init"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"}, {"worktree", "add", linked},
	} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = main, env
		out, err := git.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}

	assert.Equal(t, linked, Top(filepath.Join(linked, "sub")))
	assert.Equal(t, main, MainCheckout(linked))
	assert.Empty(t, MainCheckout(main))
	assert.Equal(t, filepath.Join(main, ".git/worktrees/linked/index"), Index(filepath.Join(linked, "sub")))
	assert.Equal(t, filepath.Join(main, ".git/info/exclude"), Excludes(linked))
	assert.Equal(t, []string{filepath.Join(main, "lib/x y")}, Submodules(main))

	require.NoError(t, os.Mkdir(filepath.Join(main, "sub/.git"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(linked, "sub/.git"), nil, 0o600))
	for _, top := range []string{main, linked} {
		assert.Equal(t, top, Top(filepath.Join(top, "sub")), "an empty .git is no repository")
	}

	all, err := Tracked(t.Context(), env, linked)
	require.NoError(t, err)
	assert.Equal(t, []string{".gitmodules", "s*", "sub/a"}, all)
	named, err := Tracked(t.Context(), env, linked, "s*")
	require.NoError(t, err)
	assert.Equal(t, []string{"s*"}, named, "a path is no pattern")
}
