package session_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const listFiles = "find . -path ./.git -prune -o -printf '%p %y %m\\n' -type f -exec cat {} + | sort"

func TestApplyIsAllOrNothingWhereAFolderBecomesAFile(t *testing.T) {
	c := newCheckout(t)
	c.run("echo loose > sub/loose; echo mine > sub/built")
	v := c.inWorktree("")
	v.turn("rm -r sub untracked text; echo file > sub; mkdir text; echo inner > text/inner")
	before := c.run(listFiles)
	assert.Contains(t, v.turn("/worktree apply"), "nothing was applied: cannot change sub: it is a folder that holds sub/built")
	assert.Equal(t, before, c.run(listFiles))

	c.run("rm sub/built")
	before = c.run(listFiles)
	assert.Contains(t, v.turn("/worktree apply"), "Applied")
	assert.Equal(t, "file\ninner\n", c.run("cat sub text/inner; test ! -e untracked"))
	v.turn("/undo")
	assert.Equal(t, before, c.run(listFiles))
}

func TestApplyChangesOnlyTheChangedLines(t *testing.T) {
	c := newCheckout(t)
	c.run(`git config filter.strip.clean "sed /^output/d"; git config filter.code.clean "tr a-z n-za-m"; git config filter.code.smudge "tr a-z n-za-m"
		printf 'book* filter=strip\ncoded filter=code\ndos text\n' > .gitattributes; printf 'one\noutput 1\ntwo\n' | tee book book2; printf 'three\noutput 3\n' > book3; chmod 600 book3
		printf 'one\r\ntwo\r\n' > dos; printf 'one\ntwo\n' | tee coded private tool; chmod 600 private tool`)
	v := c.inWorktree("")
	v.turn("sed -i s/one/ONE/ book coded private; echo three >> dos; chmod +x tool; rm book2; echo key > new; chmod 600 new; mv book3 book4")
	assert.Contains(t, v.turn("/worktree apply"), "Applied")
	assert.Equal(t, "ONE\noutput 1\ntwo\n"+"ONE\ntwo\n"+"one\r\ntwo\r\nthree\r\n"+"ONE\ntwo\n", c.run("cat book coded dos private; test ! -e book2"))
	assert.Equal(t, "600\n700\n600\n600\n", c.run("stat -c %a private tool new book4"))
	assert.Equal(t, "three\noutput 3\n", c.run("cat book4"))
}

func TestApplyingIsUndoneLikeATurn(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("sed -i 1s/1/agent/ text; echo new > new; rm gone")
	v.turn("/worktree apply")
	c.run("echo mine >> text")

	assert.Contains(t, v.turn("/undo"), `Undid "/worktree apply"`)
	assert.Equal(t, "1\nmine\n1\n", c.run("sed -n '1p;$p' text; cat gone; test ! -e new"))
	assert.Empty(t, v.view.Draft.Text)
	assert.Contains(t, v.turn("/worktree diff"), "-1\n+agent\n", "the work is back in the worktree")

	v.turn("/redo")
	assert.Equal(t, "agent\nmine\nnew\n", c.run("sed -n '1p;$p' text; cat new; test ! -e gone"))
	assert.Equal(t, "The worktree has no changes", v.turn("/worktree diff"))
}

func TestAWorktreesIgnoredFilesAreNamedAndKept(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	assert.Regexp(t, "nothing to apply.\nIgnored by git in .*: built", v.turn("echo report > built"))
	assert.Regexp(t, "Ignored by git in .*: built", v.turn("/worktree apply"))
	assert.ErrorContains(t, v.Delete(v.client), "that git ignores (built)")
	require.FileExists(t, filepath.Join(v.Info().Cwd, "built"))

	v.turn("echo new > new")
	assert.Contains(t, v.turn("/worktree apply"), "not applied; /recover has them: built")
	rows := v.recoverable(t, "built")
	require.Len(t, rows, 1)
	assert.Equal(t, "built (from a worktree)", rows[0].Label)
	v.turn("/recover " + rows[0].Text)
	assert.Equal(t, "report\n", c.run("cat built"))
	assert.NoDirExists(t, v.Info().Cwd)

	v.turn("mkdir built; (cd built; touch $(seq 201)); echo more >> new")
	assert.Contains(t, v.turn("/worktree apply"), "The worktree stays")
	assert.FileExists(t, filepath.Join(v.Info().Cwd, "built", "201"))
}

func TestDiscardedWorkCanBeRecovered(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("echo idea > sub/new")
	v.turn("/worktree discard")
	v.turn("/recover " + v.recoverable(t, "discarded")[0].Text)
	assert.Equal(t, "idea\n", c.run("cat sub/new"))
}

func TestUndoingAnApplyMakesNoneOfThePersonsChangesTheWorktrees(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("sed -i 1s/1/agent/ text")
	v.turn("/worktree apply")
	c.run("echo passing >> staged; mv gone away")
	v.turn("true") // It gets a fresh copy, with those.
	v.turn("/undo")
	assert.Contains(t, v.turn("/undo"), "Restored: text")
	c.run("echo 2 > staged; mv away gone")

	assert.Contains(t, v.turn("/worktree apply"), "the changes in 1 file")
	assert.Equal(t, "agent\n2\n1\n", c.run("head -1 text; cat staged gone"))
}
