package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/dev/testbed"
)

// folder returns a workspace with these files.
func folder(t testing.TB, files map[string]string) *Workspace {
	w := NewHub().Open(t.TempDir(), nil)
	for name, content := range files {
		put(t, w, name, content)
	}
	return w
}

func put(t testing.TB, w *Workspace, name, content string) {
	path := filepath.Join(w.root, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

// homeOf returns an environment whose home folder lies beside a workspace.
func homeOf(w *Workspace) environ.Env {
	return environ.Env{"HOME=" + w.root + "-home", "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
}

func gitIn(t *testing.T, w *Workspace) func(args ...string) string {
	testbed.Need(t, "git")
	return func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = w.root, homeOf(w)
		out, err := cmd.Output()
		require.NoError(t, err)
		return string(out)
	}
}

func walked(t *testing.T, w *Workspace, dir string) (names []string) {
	for entry := range w.Walk(t.Context(), homeOf(w), w.Resolve(dir)) {
		if !entry.IsDir {
			names = append(names, w.Display(entry.Path))
		}
	}
	return names
}

func TestResolveFollowsLinksOutOfTheWorkspace(t *testing.T) {
	w, outside := folder(t, map[string]string{"a": ""}), folder(t, map[string]string{"deep/b": ""}).root
	for link, target := range map[string]string{"out": outside + "/deep", "dangling": outside + "/new", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, filepath.Join(w.root, link)))
	}
	for path, shown := range map[string]string{
		"":                 ".",
		"./new/../a":       "a",
		"..a":              "..a",
		"loop":             "loop",
		"out/b":            outside + "/deep/b",
		"out/new/file":     outside + "/deep/new/file",
		"out/../c":         outside + "/c",
		"missing/../out/b": outside + "/deep/b",
		"dangling":         outside + "/new",
		"dangling/file":    outside + "/new/file",
		w.root + "/a":      "a",
	} {
		assert.Equal(t, shown, w.Display(w.Resolve(path)), path)
	}
}

func TestReadTextNamesWhatItRefuses(t *testing.T) {
	w := folder(t, map[string]string{"binary": "a\x00b", "wide": "\xff\xfea\x00", "huge": "", "dir/a": ""})
	require.NoError(t, os.Truncate(w.Resolve("huge"), MaxFileSize+1))
	for name, cause := range map[string]string{"binary": "binary", "wide": "UTF-16", "huge": "16 MiB", "dir": "folder", "none": "no such"} {
		_, err := w.ReadText(w.Resolve(name))
		assert.ErrorContains(t, err, "cannot read "+name+": ")
		assert.ErrorContains(t, err, cause)
	}
}

func TestWalkIgnoresWhatGitIgnores(t *testing.T) {
	files := map[string]string{
		".gitignore":     "\xef\xbb\xbf*.log\r\n!keep.log\r\n\r\n# note\r\n/top\nbuild/\ndocs/**\n!docs/kept\na/**/z\n{x,y}\n\\#hash\n[!k]eep.txt\ntrailing  \n[\n[[:digit:]]*.tmp\n",
		"sub/.gitignore": "!again.log\n/local\ndeep/only\n",
	}
	for name := range strings.FieldsSeq(`x.log keep.log top sub/top build/a sub/build other/build/a docs/a docs/kept a/z a/b/c/z a/z2 x {x,y}
		#hash keep.txt deep.txt trailing sub/again.log sub/other.log sub/local sub/deep/local sub/deep/only other/again.log excluded sub/excluded 1.tmp a.tmp`) {
		files[name] = ""
	}
	w := folder(t, files)
	git := gitIn(t, w)
	git("init")
	put(t, w, ".git/info/exclude", "excluded\n")
	listed := strings.Fields(git("ls-files", "--others", "--exclude-standard"))

	assert.ElementsMatch(t, listed, walked(t, w, "."))
	inSub := slices.DeleteFunc(listed, func(name string) bool { return !strings.HasPrefix(name, "sub/") })
	assert.ElementsMatch(t, inSub, walked(t, w, "sub"))
	assert.Equal(t, []string{"build/a"}, walked(t, w, "build"), "a folder that is named is searched")
	for _, dir := range []string{"a b.log", "[a]*.log", "two\nlines.log"} {
		put(t, w, dir+"/a", "")
		assert.Equal(t, []string{dir + "/a"}, walked(t, w, dir))
	}
}

func TestWalkHeedsGlobalExcludesAndTrackedFiles(t *testing.T) {
	w := folder(t, map[string]string{".gitignore": "*.log\ndist/\n!shared/\n"})
	for name := range strings.FieldsSeq("a.log B.LOG tracked.log dist/new dist/deep/tracked dist/deep.txt usual.txt named.txt shared/a sub/named.txt") {
		put(t, w, name, "")
	}
	home := &Workspace{root: w.root + "-home"}
	put(t, home, ".config/git/ignore", "usual.txt\nshared/\n")
	put(t, home, "my ignore", "named.txt\r\n")
	put(t, home, "included", "[core]\nexcludesFile = ~/my ignore\n")
	git := gitIn(t, w)
	git("init")
	for _, step := range []struct{ command, without, with string }{
		{"status", "usual.txt", "shared/a"},
		{"add -f tracked.log dist/deep/tracked", "dist/new", "dist/deep/tracked"},
		{"config --global include.path included", "sub/named.txt", "usual.txt"},
		{"config core.ignoreCase true", "B.LOG", "tracked.log"},
		{"rm --cached tracked.log", "tracked.log", "usual.txt"},
	} {
		git(strings.Fields(step.command)...)
		found := walked(t, w, ".")
		assert.ElementsMatch(t, strings.Fields(git("ls-files", "--cached", "--others", "--exclude-standard")), found, step.command)
		assert.NotContains(t, found, step.without)
		assert.Contains(t, found, step.with)
	}
	assert.Empty(t, walked(t, w, "sub"))
	assert.NotContains(t, w.Complete(homeOf(w), "named", 10), "named.txt")
}

func TestWalkOutsideARepositoryAndInAWorktree(t *testing.T) {
	w := folder(t, map[string]string{".gitignore": "*.log", "sub/a.log": "", "sub/a": ""})
	assert.Equal(t, []string{"sub/a"}, walked(t, w, "sub"))

	w = folder(t, map[string]string{
		"main/.git/info/exclude": "b", "main/.git/worktrees/w/commondir": "../..\n",
		"tree/.git": "gitdir: ../main/.git/worktrees/w\n", "tree/a": "", "tree/b": "",
	})
	assert.Equal(t, []string{"tree/a"}, walked(t, w, "tree"))
}

func TestComplete(t *testing.T) {
	w := folder(t, map[string]string{
		".gitignore": "ignored.go", "ignored.go": "", "README.md": "", "cmd/main.go": "", "my/amazing/index.go": "", "domain/x.go": "",
	})
	assert.Equal(t, []string{"README.md", "cmd/", "domain/", "my/", ".gitignore"}, w.Complete(homeOf(w), "", 10))
	assert.Equal(t, []string{"cmd/main.go"}, w.Complete(homeOf(w), "main", 1))
	assert.Equal(t, []string{"README.md"}, w.Complete(homeOf(w), "rdme", 10))
	assert.Equal(t, []string{"cmd/", "cmd/main.go"}, w.Complete(homeOf(w), "./cmd/", 10))
	assert.Empty(t, w.Complete(homeOf(w), "ignored", 10))

	put(t, w, "fresh.txt", "")
	w.FilesChanged()
	assert.Equal(t, []string{"fresh.txt"}, w.Complete(homeOf(w), "fresh", 10))
}

func BenchmarkCompleteIn100kPaths(b *testing.B) {
	w, x := folder(b, nil), &index{ready: make(chan struct{})}
	for i := range 100_000 {
		x.names = append(x.names, fmt.Sprintf("services/team%d/internal/module%d/handler_%d.go", i%40, i%700, i))
	}
	x.folded, w.hub.indexes[w.root] = x.names, x
	close(x.ready)
	for b.Loop() {
		w.Complete(homeOf(w), "mod12hand", 20)
	}
}

func TestAFileIsReadAgainWhereverItDiffers(t *testing.T) {
	w := folder(t, nil)
	for _, size := range []int{1, 64 << 10, 64<<10 + 1, 200_000} {
		known := []byte(strings.Repeat("a", size))
		put(t, w, "a", string(known))
		read, err := rereadDisk(w.Resolve("a"), known)
		require.NoError(t, err)
		assert.Same(t, &known[0], &read[0], "no copy is made of %d bytes", size)

		for _, text := range []string{"b" + string(known[1:]), string(known[1:]) + "b", string(known) + "a"} {
			put(t, w, "a", text)
			read, err = rereadDisk(w.Resolve("a"), known)
			require.NoError(t, err)
			assert.Equal(t, text, string(read), "a change to %d bytes", size)
		}
	}
}
