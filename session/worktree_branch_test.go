package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session"
)

const personsState = "git symbolic-ref HEAD; git rev-parse HEAD; cksum .git/index; " + listFiles

func TestABranchHasTheAgentsCommitsAndNothingUncommitted(t *testing.T) {
	c := newCheckout(t)
	c.run("echo dummy-secret | tee untracked built; echo dummy-line >> text; git branch taken/x")
	c.env = append(c.env, `AGENTLS_WORKTREE_COPY=["built"]`)
	v := c.inWorktree("")
	v.turn(`sed -i 1s/1/one/ text; echo draft > new; git add -Af; git commit -qm 'Sweep up' -m Why. --author 'Agent <x@y>'`)
	c.run("echo 2 >> sub/f; git commit -qm second sub/f; echo dummy-later > later")
	v.turn("/worktree update")
	v.turn("rm new; sed -i 2s/2/two/ text; git add -A; git commit -qm 'Sweep again'; rm gone")
	for name, why := range map[string]string{
		"": "needs a name", "a b": "takes no branch", "-f": "takes no branch", "HEAD": "takes no branch",
		"taken/x": "exists already", "taken": "beside taken/x",
	} {
		_, err := v.trySubmit(session.Prompt{Text: "/worktree branch " + name})
		assert.ErrorContains(t, err, why)
	}

	before := c.run(personsState)
	shown := v.turn("/worktree BRANCH Fix/It")
	assert.Contains(t, shown, "as branch Fix/It, with 3 commits")
	assert.Contains(t, shown, "Without your uncommitted changes in: later, staged, text, untracked")
	assert.Equal(t, before, c.run(personsState))
	assert.NoDirExists(t, v.Info().Cwd)
	assert.Zero(t, v.Info().Unlanded)
	assert.Equal(t, "Agent: Sweep up Why.\n\n\nA\tnew\nM\ttext\na: Sweep again \n\nD\tnew\nM\ttext\n"+
		"a: "+v.Info().Title+" \n\nD\tgone\n",
		c.run("git log --reverse --format='%an: %s %b' --name-status HEAD..Fix/It"))
	assert.Equal(t, "one\ntwo\n3\n4\n5\n6\n7\n8\n9\n1\n2\n", c.run("git show Fix/It:text Fix/It:sub/f"))
	assert.NotContains(t, c.run(collect+"; git fsck --strict; "+allObjects), "dummy")
}

func TestWorkOnUncommittedFilesBecomesABranchOnceTheyAreCommitted(t *testing.T) {
	c := newCheckout(t)
	c.run("echo mine > notes")
	v := c.inWorktree("")
	v.turn("echo 2 >> untracked; cp notes copy; git add untracked; git commit -qm Extend; echo 11 >> text")
	assert.Contains(t, v.turn("/worktree branch b"), "builds on what you have not committed in copy, text, untracked.")
	assert.Empty(t, c.run("git branch --list b"))

	c.run("git add -A; git commit -qm mine")
	v.turn("/worktree update")
	assert.Contains(t, v.turn("/worktree branch b"), "with 2 commits")
	assert.Equal(t, "Extend\n\n1\t0\tuntracked\n", c.run("git show --format=%s --numstat b~"))
	assert.Equal(t, c.run("git rev-parse HEAD"), c.run("git rev-parse b~2"))

	v.turn("git checkout -qb side; echo 1 > new; git add new; git commit -qm Plain; " +
		"git checkout -q --detach HEAD~; git merge -q --no-ff --no-edit side")
	own := c.in(v).run("git rev-parse HEAD")
	v.turn("/worktree branch c")
	assert.Equal(t, own, c.run("git rev-parse c"), "commits that need no change stay as they are")
}
