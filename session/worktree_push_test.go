package session_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/session/worktree"
)

const (
	allObjects = "git cat-file --batch-all-objects --batch"
	collect    = "git reflog expire --expire=now --all; git gc -q --prune=now"
)

func TestNothingOfAWorktreeLeavesWithAPush(t *testing.T) {
	c := newCheckout(t)
	remote := t.TempDir()
	c.run("git init -q --bare " + remote + "; echo dummy-secret > untracked")
	const refs = "git for-each-ref; git stash list; git notes list; git status --short --ignored"
	before := c.run(refs)
	v := c.inWorktree("")
	v.turn("echo dummy-work > new; git push -q " + remote + " HEAD:refs/heads/agent; git push -q --mirror " + remote)
	for _, flag := range []string{"--all", "--tags", "--mirror"} {
		c.run("git push -q " + flag + " " + remote)
	}
	assert.Equal(t, before, c.run(refs))
	assert.Equal(t, c.run("git for-each-ref"), c.run("git -C "+remote+" for-each-ref"))
	assert.NotContains(t, c.run("cd "+remote+"; "+allObjects), "dummy")
	assert.NotContains(t, c.run(allObjects), "dummy", "a copy of .git would have it")
	assert.Contains(t, v.turn("/worktree apply"), "Applied the changes in 1 file")
}

func TestAWorktreesBaseSurvivesGitsGC(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("echo 3 >> staged; echo 2 >> untracked; echo 2 >> sub/f; git commit -q --amend -m theirs sub/f")
	// Now no commit and no index has what the three files held at the start.
	c.run("git rm -qf --cached staged sub/f; git commit -q --amend -m mine; " + collect + "; git fsck")
	assert.Contains(t, v.turn("/worktree apply"), "Applied the changes in 3 files")
	assert.Equal(t, "2\n3\n1\n2\n1\n2\n", c.run("cat staged untracked sub/f"))
	c.run(collect)
	v.turn("/undo")
	assert.Equal(t, "2\n1\n1\n", c.run("cat staged untracked sub/f"))
}

func TestTheRefsOfTheReleasesWorktreesAreMovedAway(t *testing.T) {
	c := newCheckout(t)
	// These are the release's steps.
	made := func(id string) worktree.Tree {
		tree := worktree.Tree{Checkout: c.cwd, Dir: filepath.Join(c.env.DataDir()+"-worktrees", id, "repo"), Ref: "refs/agentls/" + id}
		c.run(strings.NewReplacer("REF", tree.Ref, "COPY", tree.Dir).Replace(`cp .git/index .git/i
			git update-ref REF $(export GIT_INDEX_FILE=.git/i; git add -A; git write-tree)
			git worktree add -q --no-checkout --detach COPY HEAD
			cd COPY; git read-tree --reset -u REF; git read-tree --reset HEAD; echo 2 >> untracked`))
		record := session.Record{Session: state.Session{ID: id, Cwd: tree.Dir, Origin: c.cwd, Title: id, Status: state.SessionIdle}, Worktree: tree}
		require.NoError(t, c.store.Save(session.Batch{Record: record}))
		return tree
	}
	made("opened")
	made("resting")
	c.run("rm -r " + made("removed").Dir + "; git update-ref refs/agentls/deleted HEAD^{tree}")
	assert.Contains(t, c.open("opened").turn("/worktree diff"), " 1\n+2")
	assert.Equal(t, "refs/agentls/removed\nrefs/agentls/resting\n", c.run("git for-each-ref --format='%(refname)' refs/agentls"))

	worktree.MoveAllRefs(c.env, c.store.Store.(*store.Store).WorktreesWithRefs)
	assert.Empty(t, c.run("git for-each-ref refs/agentls; "+collect))
	c.Env = c.env
	listed, err := c.Tasks.List()
	require.NoError(t, err)
	require.Len(t, listed, 2)
	for _, task := range listed {
		assert.Equal(t, state.TaskReady, task.State)
		assert.Equal(t, state.Lines{Files: 1, Added: 1}, task.Changed)
	}
	assert.Empty(t, worktree.MadeEarlier(c.env), "the next start has nothing to count")
	assert.Contains(t, c.open("resting").turn("/worktree apply"), "Applied the changes in 1 file")
	assert.Equal(t, "1\n2\n", c.run("cat untracked"))
}
