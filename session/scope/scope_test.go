package scope

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/bound"
	"agentls/session/config"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
)

type folder struct {
	t   *testing.T
	dir string
	env environ.Env
	hub *workspace.Hub
}

func newFolder(t *testing.T, script string) folder {
	t.Parallel()
	f := folder{t: t, dir: workspace.RealPath(t.TempDir()), hub: workspace.NewHub()}
	f.env = environ.Env{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	const commit = "commit() { git add -A; git -c user.name=a -c user.email=a@b commit -qm a; }\n"
	cmd := exec.Command("sh", "-ec", commit+script)
	cmd.Dir, cmd.Env = f.dir, f.env
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return f
}

func (f folder) changes(sub, word string) (Changes, error) {
	root := filepath.Join(f.dir, sub)
	files := f.hub.Open(root, nil)
	source := Source{Journal: undo.Journal{Files: files}, Masks: masks.Masks{
		Config: config.Config{Cwd: root, Env: f.env}, Memory: &secret.Memory{}, Files: files,
		Rules: func() policy.Rules { return policy.Rules{Root: root, Home: f.env.Home(), Env: f.env} },
	}}
	return source.Changes(f.t.Context(), Parse(word))
}

// outline has a line for each file.
func (f folder) outline(sub, word string) (lines []string) {
	changes, err := f.changes(sub, word)
	require.NoError(f.t, err)
	for _, file := range changes.Files {
		d := file.Diff
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s +%d -%d %s", d.Path, d.Added, d.Removed, d.Remark)))
	}
	return lines
}

func TestAnUntidyRepository(t *testing.T) {
	f := newFolder(t, `git init -q; mkdir sub
		seq 9 > sub/moved; seq 20 29 > edited-and-moved; echo a | tee gone staged open mode 'sub/a b*' > touched
		printf 'a\r\nb\r\n' > crlf; echo '*.log' > .gitignore; commit
		mv sub/moved sub/there; (cat edited-and-moved; echo 30) > later; rm gone edited-and-moved
		echo b >> staged; git add staged; echo b >> 'sub/a b*'; touch touched x.log; chmod +x mode
		printf 'a\r\nc\r\n' > crlf; printf '\0' > binary; ln -s /etc/passwd link; head -c 3000000 /dev/zero > huge
		git init -q nested; echo é > "$(printf 'new\nline')"`)
	for _, name := range []string{"open", "x.log", "sub/typed"} {
		f.hub.Sync(nil, workspace.Document{Path: filepath.Join(f.dir, name), URI: name, Text: "a\ntyped\n"})
	}
	assert.Equal(t, []string{
		"binary +1 -0 not text", "crlf +1 -1", "gone +0 -1", "huge +1 -0 too large to show",
		"later +1 -0 renamed from edited-and-moved", "link +1 -0 not text", "mode +0 -0 mode 100755, was 100644",
		"nested +1 -0 not text", "new\nline +1 -0", "open +1 -0 not saved", "staged +1 -0",
		"sub/a b* +1 -0", "sub/there +0 -0 renamed from sub/moved", "sub/typed +2 -0 not saved",
	}, f.outline("", "uncommitted"))
	assert.Equal(t, []string{"a b* +1 -0", "there +0 -0 renamed from moved", "typed +2 -0 not saved"},
		f.outline("sub", "Uncommitted"))
}

func TestABranchCountsFromTheMergeBase(t *testing.T) {
	f := newFolder(t, `git init -qb main; mkdir far; echo a | tee a back > far/b; commit
		git checkout -qb work; echo mine | tee -a a back >> far/b; commit
		git checkout -q main; echo theirs > theirs; commit
		git checkout -q --orphan alone; commit; git checkout -q work
		git sparse-checkout set near; echo more >> a; echo a > back`)
	assert.Equal(t, []string{"a +2 -0", "far/b +1 -0"}, f.outline("", "main"))

	for _, name := range []string{"nope", "--output=made", "-h", "main..work", "^main", "main:a", "main^{tree}"} {
		_, err := f.changes("", name)
		assert.ErrorContains(t, err, "there is no branch or commit", name)
	}
	assert.NoFileExists(t, filepath.Join(f.dir, "made"))
	_, err := f.changes("", "alone")
	assert.ErrorContains(t, err, "no commit in common with alone")
}

func TestWithoutARepositoryOrACommit(t *testing.T) {
	f := newFolder(t, "mkdir plain fresh; cd fresh; git init -q; echo a > added; git add added; echo b > new")
	assert.Equal(t, []string{"added +1 -0", "new +1 -0"}, f.outline("fresh", "uncommitted"))
	_, err := f.changes("plain", "uncommitted")
	assert.ErrorContains(t, err, "in no git repository")
	_, err = f.changes("plain", "worktree")
	assert.ErrorContains(t, err, "has no worktree")
}

func TestARepositorysSettingsRunNoProgram(t *testing.T) {
	f := newFolder(t, `git init -q; echo a > a; echo '* filter=x diff=x' > .gitattributes; commit
		ran="touch $PWD/.git/ran"
		git config include.path more; git config -f .git/more filter.x.clean "$ran; cat"
		git config filter.x.process "$ran"; git config filter.x.required true
		git config diff.x.textconv "$ran"; git config core.fsmonitor "$ran"
		printf '#!/bin/sh\n%s' "$ran" > .git/hooks/post-index-change; chmod +x .git/hooks/*
		echo b > a`)
	assert.Equal(t, []string{"a +1 -1"}, f.outline("", "uncommitted"))
	assert.NoFileExists(t, filepath.Join(f.dir, ".git/ran"))
}

func TestNoNoticeShowsASecret(t *testing.T) {
	f := newFolder(t, `git init -q; echo TOKEN=earlier-secret-1 > .env; echo KEY=earlier-secret-2 > .env.local; commit
		echo TOKEN=later-secret-3 > .env; echo later-secret-3 > copy; rm .env.local; echo key-secret-4 > id_rsa`)
	changes, err := f.changes("", "uncommitted")
	require.NoError(t, err)
	require.Len(t, changes.Files, 4)
	assert.NotContains(t, changes.Notice().Text, "-secret-")
}

func TestManyNewFilesCrowdOutNoChange(t *testing.T) {
	f := newFolder(t, "git init -q; echo a > z; commit; echo b > z; mkdir deps; cd deps; seq 1004 | xargs touch")
	changes, err := f.changes("", "uncommitted")
	require.NoError(t, err)
	require.Len(t, changes.Files, bound.Entries)
	assert.Equal(t, state.Diff{Path: "z", Patch: "@@ -1 +1 @@\n-a\n+b\n", Added: 1, Removed: 1}, changes.Files[bound.Entries-1].Diff)
	assert.Equal(t, "5 more files are left out.", changes.Remark)
}
