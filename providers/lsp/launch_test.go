package lsp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/session/workspace"
)

func TestAFilesProject(t *testing.T) {
	r := newRig(t, map[string]string{
		"repo/.git/HEAD": "ref: refs/heads/main", "repo/svc/go.mod": "", "repo/svc/tools/go.mod": "",
		"repo/svc/pkg/a.go": "", "loose/module/go.mod": "", "loose/work/go.work": "", "loose/work/module/go.mod": "",
	})
	home := r.cfg.Cwd
	for _, c := range []struct{ why, work, dir, want string }{
		{"a module in a subfolder", "repo", "repo/svc/pkg", "repo/svc"},
		{"a session in a module's subfolder", "repo/svc/pkg", "repo/svc/pkg", "repo/svc"},
		{"no module", "repo", "repo/scripts", "repo"},
		{"a module in a module", "repo", "repo/svc/tools", "repo/svc/tools"},
		{"a workspace of modules", "loose", "loose/work/module", "loose/work"},
		{"the home folder as workspace", "", "repo/svc/pkg", "repo/svc"},
		{"the same, with no repository", "", "loose/module/pkg", "loose/module"},
	} {
		assert.Equal(t, r.path(c.want), gopls().projectOf(r.path(c.dir), r.path(c.work), home), c.why)
	}
	assert.Empty(t, gopls().projectOf(home, home, home), "the home folder is not indexed")
}

func TestWhyAFileHasNoServer(t *testing.T) {
	r := newRig(t, map[string]string{"bin/rustup": "", "bin/gopls": "", "bin/clangd": ""})
	require.NoError(t, os.Symlink("rustup", r.path("bin/rust-analyzer")))
	r.cfg.Env, r.trusted = r.cfg.Env.With("PATH", r.path("bin")), true
	assert.False(t, r.source().Installed())
	r.cfg.Settings.DetectLanguageServers = true
	assert.True(t, r.source().Installed())
	r.cfg.Settings.LanguageServers = map[string]settings.LanguageServer{
		"clangd": {Disabled: true}, "zls": {Files: []string{"src/**/*.zig"}},
		"own": {Command: []string{"./own"}, Files: []string{"*.own"}},
	}
	for name, why := range map[string]string{
		"a.py":              "pyright-langserver is not installed",
		"a.rs":              "rustup component add rust-analyzer",
		"a.c":               "clangd is disabled",
		"src/x/a.zig":       "needs both command and files",
		"a.zig":             "no server is set up",
		"a.own":             "./own is not installed",
		"testdata/a.go":     "gopls ignores",
		"../elsewhere/a.go": "outside",
	} {
		report := r.report(t.Context(), name)
		assert.Contains(t, report.Unchecked[r.path(name)], why)
		assert.Empty(t, report.Checked)
	}
	assert.Empty(t, r.pool.slots)
}

func TestAScanFindsEveryChange(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": "1", "gen/b.py": "1", ".gitignore": "gen", ".venv/pyvenv.cfg": ""})
	d := newServer(t.Context(), launch{kind: pyright(), root: r.cfg.Cwd, top: r.cfg.Cwd}).disk
	assert.Len(t, d.scan(t.Context()), 2)
	assert.Empty(t, d.scan(t.Context()))

	r.remove("gen/b.py")
	r.write(".venv/lib/python3/site-packages/x/c.py", "")
	r.write("notes.md", "")
	r.write("a.py", "22")
	assert.Equal(t, changes{
		r.path("a.py"): workspace.Changed, r.path("gen/b.py"): workspace.Deleted,
		r.path(".venv/lib/python3/site-packages"): workspace.Created,
	}, d.scan(t.Context()))

	// A file system that counts in seconds gives two quick writes one time.
	info, err := os.Stat(r.path("a.py"))
	require.NoError(t, err)
	second := info.ModTime().Truncate(1e9).Add(1e9)
	for _, text := range []string{"33", "44"} {
		r.write("a.py", text)
		require.NoError(t, os.Chtimes(r.path("a.py"), second, second))
		assert.Equal(t, changes{filepath.Join(r.cfg.Cwd, "a.py"): workspace.Changed}, d.scan(t.Context()))
	}
}
