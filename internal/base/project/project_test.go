package project

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhichFoldersHold(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".git/HEAD": "", "repo/.git/HEAD": "", "repo/clone/.git/HEAD": "", "repo/linked/.git": "gitdir: ../.git/worktrees/linked",
		"repo/.gitmodules": "[submodule \"x\"]\r\n\tpath = lib/x\r\n", "repo/lib/x/.git": "gitdir: ../../.git/modules/x",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	for dir, want := range map[string][]string{
		".":             {"."},
		"notes/a":       {"notes/a"},
		"repo/a/b":      {"repo", "repo/a", "repo/a/b"},
		"repo/lib/x":    {"repo", "repo/lib", "repo/lib/x"},
		"repo/clone/a":  {"repo/clone", "repo/clone/a"},
		"repo/linked/a": {"repo/linked", "repo/linked/a"},
	} {
		for i := range want {
			want[i] = filepath.Join(home, want[i])
		}
		assert.Equal(t, want, Place{Dir: filepath.Join(home, dir), Home: home}.Folders())
	}
}

func TestRulesKeepTheirMeaning(t *testing.T) {
	sub := Place{Dir: "/h/r/sub", Home: "/h"}
	copied := Place{Dir: "/h/r/sub", Home: "/h", Checkout: "/h/r", Copy: "/w"}
	for _, c := range []struct {
		place        Place
		text, folder string
		// The first is also the form of an allow rule.
		want []string
	}{
		{sub, "read(**/.env)", "/h/r/sub", []string{"read(**/.env)"}},
		{sub, "read(**/.env)", "/h/r", []string{"read(/h/r/**/.env)"}},
		{sub, "edit(docs/)", "/h/[r]", []string{`edit(/h/\[r\]/docs/**)`}},
		{sub, "read(~/a)", "/h/r", []string{"read(~/a)"}},
		{sub, "shell(./ship *)", "/h/r", []string{"shell(./ship *)", "shell(*/ship *)"}},
		{copied, "read(a)", "/h/r/sub", []string{"read(a)", "read(/h/r/sub/a)"}},
		{copied, "read(a)", "/h/r", []string{"read(/w/a)", "read(/h/r/a)"}},
		{copied, "read(r/a)", "/h", []string{"read(/h/r/a)", "read(/w/a)"}},
		{copied, "read(~/*/a)", "/h/r/sub", []string{"read(~/*/a)", "read(/w/a)"}},
		{copied, "read(/h/**/a)", "/h/r/sub", []string{"read(/h/**/a)", "read(/w/**/a)"}},
		{copied, "read(~/other)", "/h/r/sub", []string{"read(~/other)"}},
	} {
		assert.Equal(t, c.want, c.place.Restrictions([]string{c.text}, c.folder))
		assert.Equal(t, c.want[0], c.place.Grant(c.text, c.folder))
	}
}
