package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestGitRunsNoFilterOrMergeDriverThatTheAgentWrote(t *testing.T) {
	c := newCheckout(t)
	c.run(`echo 'exec "$@"' > tool; echo 'text filter=f merge=m' > .gitattributes
		git config filter.f.clean 'sh tool tr 1 I'; git config filter.f.smudge 'sh tool tr I 1'
		git config merge.m.driver 'sh tool git merge-file %A %O %B'; git add -A; git commit -qm tools`)
	v := c.inWorktree("")
	v.turn(`sed -i "1i touch $HOME/ran" tool; sed -i 2s/2/21/ text`)
	c.run("sed -i 8s/8/81/ text; git commit -qam mine")
	assert.Contains(t, v.turn("/worktree update"), "in 1 file")
	assert.Contains(t, v.turn("/worktree branch b"), "in 2 files")
	assert.Equal(t, "2I\n8I\n", c.run("git show b:text | sed -n '2p;8p'; test ! -e $HOME/ran"))
}

func TestNothingLandsInTheMidstOfARebaseThatBeganLater(t *testing.T) {
	c := newCheckout(t)
	c.run("git commit -qam second; git branch theirs; git reset -q --hard HEAD~; echo 3 > staged; git commit -qam mine")
	v := c.inWorktree("")
	v.turn("echo agent > gone")
	c.run("! git rebase theirs")
	for _, command := range []string{"apply", "update"} {
		assert.Contains(t, v.script("/worktree "+command), "a git rebase is under way")
	}
	helper := c.inWorktree("")
	helper.turn("echo both > staged")
	assert.Contains(t, helper.script("/worktree apply"), "Applied")
	c.run("git rebase --abort")
	assert.Contains(t, v.script("/worktree apply"), "Applied")
}

func TestWhatGitRefusesToAddStopsNoWorktree(t *testing.T) {
	c := newCheckout(t)
	c.run("git init -q scratch; touch scratch/f; git config core.autocrlf true; git config core.safecrlf true")
	v := c.inWorktree("")
	v.turn("echo new > new; git init -q 'sub/[a]'; touch 'sub/[a]/f'")
	assert.Regexp(t, `(?s)Applied the changes in 1 file.*Repositories of their own .*: sub/\[a\]`, v.turn("/worktree apply"))
	assert.Contains(t, v.turn("/worktree discard"), "Discarded")
}

func TestAWorktreeThatWasDeletedByHandIsNoLongerReady(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("echo new > new")
	c.run("rm -r " + v.Info().Cwd)
	assert.Contains(t, v.script("/worktree apply"), "no worktree now")
	assert.Zero(t, v.Info().Unlanded)
}

func TestWhatTheAgentDoesToUncommittedWorkIsNamed(t *testing.T) {
	c := newCheckout(t)
	c.run("echo .env >> .git/info/exclude; echo TOKEN=dummy-value-1234567 > .env; echo mine > notes")
	c.env = append(c.env, `AGENTLS_WORKTREE_COPY=[".env"]`)
	v := c.inWorktree("")
	v.turn("cp .env env.bak")
	assert.Contains(t, v.turn("/worktree branch b"), "what your folder keeps from git, in env.bak.")
	assert.NotContains(t, c.run(allObjects), "dummy")

	v.turn("rm env.bak untracked; git checkout -q text; git checkout -qb own; git add notes; git commit -qm Sweep")
	v.submit("/worktree")
	card, _ := v.choose(state.Answer{OptionID: state.OptionAllow})
	assert.Contains(t, card.Title, "takes back your uncommitted changes in text, untracked")
	assert.Contains(t, v.last(), "took back your uncommitted changes in: text, untracked\n")
	assert.Contains(t, v.last(), "branch own stays, and has what you have not committed in: notes")
}

func TestACopiedLinkMeansWhatItDid(t *testing.T) {
	c := newCheckout(t)
	c.run(`mkdir built; echo shared > ../shared; ln -s ../../shared built/out; ln -s "$PWD/sub" built/absolute
		ln -s ../sub built/relative`)
	c.env = append(c.env, `AGENTLS_WORKTREE_COPY=["built"]`)
	v := c.inWorktree("")
	v.turn("cat built/out > built/absolute/a; cat built/out > built/relative/b")
	assert.Equal(t, "f\n", c.run("ls sub"))
	assert.Equal(t, "shared\nshared\n", c.in(v).run("cat sub/a sub/b"))
}
