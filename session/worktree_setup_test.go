package session_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/state"
)

func TestAWorktreeIsSuppliedAndNoneOfThatIsWork(t *testing.T) {
	c := newCheckout(t)
	c.run(`printf '.env\nmodules\ncache\n' >> .gitignore; mkdir -p modules/a loose .agentls ../outside; echo 1 > modules/a/f
		echo TOKEN=dummy-value-1234567 > loose/.env; touch loose/f built ../outside/f; ln -s "$PWD/../outside" modules/out
		cat > .agentls/config.toml <<-END
		[worktree]
		copy = [".env", "modules/", "modules/out/f"]
		setup = "cat loose/.env; echo made | tee -a lock cache sub/f; exit 3"
		END`)
	untrusted := c.inWorktree("")
	untrusted.turn("test ! -e lock -a ! -e modules")
	_, err := c.Trust(untrusted.client, c.cwd, "")
	require.NoError(t, err)

	v := c.inWorktree("")
	v.turn("test -L modules/out -a -f modules/a/f -a ! -e built && grep -q dummy loose/.env")
	shown := strings.Join(transcript(v.view), "\n")
	assert.Contains(t, shown, "worktree.setup exited with 3")
	setup := v.view.Items[slices.IndexFunc(v.view.Items, func(item state.Item) bool { return item.Tool != nil })]
	assert.Equal(t, state.ItemFailed, setup.Status)
	assert.Regexp(t, "^TOKEN=.*\nmade\n$", setup.Text)
	assert.Regexp(t, "(?s)exited with 3.*made", told(t, v))
	assert.NotContains(t, v.turn("cat loose/.env")+told(t, v)+setup.Text, "dummy-value")
	assert.Equal(t, "The worktree has no changes", v.turn("/worktree diff"))

	c.run("echo 11 >> text")
	v.turn("/worktree update")
	v.turn("test $(cat lock) = made && echo 2 >> modules/a/f")
	assert.ErrorContains(t, v.Delete(v.client), "that git ignores (modules/a/f)")
	v.turn("echo cache > .gitignore; rm modules/a/f; echo agent >> lock")
	assert.Contains(t, v.turn("/worktree apply"), "Applied the changes in 2 files")
	assert.Equal(t, "1\nmade\nagent\n", c.run("cat sub/f lock; test ! -e cache"))
	assert.NoDirExists(t, v.Info().Cwd)

	v.turn("/undo")
	v.turn("test -f modules/a/f -a ! -e cache")
	assert.Contains(t, told(t, v), "has not been set up")
}

func TestACancelledSetupStartsOver(t *testing.T) {
	c := newCheckout(t)
	c.env = append(c.env, "AGENTLS_WORKTREE_SETUP=echo started >> log; if mkdir ~/once; then echo waiting; sleep 600; fi")
	v := c.inWorktree("")
	v.submit("touch new")
	v.await(func(s state.Snapshot) bool {
		return slices.ContainsFunc(s.Items, func(item state.Item) bool { return item.Text == "waiting\n" })
	})
	v.Cancel()
	assert.Equal(t, "Cancelled", v.last())
	assert.NoDirExists(t, filepath.Dir(v.Info().Cwd))
	v.turn("/retry")
	assert.Equal(t, "started\n", c.in(v).run("cat log new"))
	assert.Equal(t, 1, v.Info().Unlanded.Files)
}

func TestABackgroundTaskKeepsAWorktreeOnlyIfItEdits(t *testing.T) {
	c := newCheckout(t)
	v := c.open(c.create().ID())
	run := func(task, meanwhile string) (started string, child *window) {
		from := len(v.view.Items)
		v.submit("&" + task)
		c.run(meanwhile)
		v.await(func(s state.Snapshot) bool { return len(s.Items) == from+2 })
		news := v.view.Items[from:]
		for _, item := range news {
			if item.Notice != nil {
				child = c.open(item.Notice.SessionID)
			} else {
				started = item.Text
			}
		}
		return started, child
	}
	_, editor := run("cp untracked new", "echo later > untracked")
	assert.Equal(t, "1\n", c.in(editor).run("cat new"), "it starts from the files as they were")
	assert.NoFileExists(t, filepath.Join(c.cwd, "new"))

	_, reader := run("cat text", "true")
	assert.NoDirExists(t, filepath.Dir(reader.Info().Cwd))
	assert.NotContains(t, strings.Join(transcript(reader.view), "\n"), "worktree")
	assert.Equal(t, "2\n", c.run("git worktree list | grep -c ."))
	_, cacher := run("echo 1 > built", "true")
	assert.Contains(t, cacher.last(), "/recover has them: built")

	c.run("rm -rf .git")
	started, _ := run("touch new", "true")
	assert.Contains(t, started, "It works in your folder, without a worktree: this is in no project's git repository")
	assert.FileExists(t, filepath.Join(c.cwd, "new"))
	_, err := v.trySubmit(session.Prompt{Text: "/worktree new"})
	assert.ErrorContains(t, err, "a worktree needs a git repository")
	c.run("git init -q")
	_, err = v.trySubmit(session.Prompt{Text: "/worktree new"})
	assert.ErrorContains(t, err, "needs a commit")
}

func TestSubmodulesThatTheSetupFillsAreNoWork(t *testing.T) {
	c := newCheckout(t)
	c.run(`git config --global protocol.file.allow always; git clone -q . ../library; git submodule -q add ../library
		git commit -qm library .gitmodules library`)
	v := c.inWorktree("")
	v.turn("true")
	assert.Contains(t, strings.Join(transcript(v.view), "\n"), "submodules are empty")

	c.env = append(c.env, "AGENTLS_WORKTREE_SETUP=git submodule update --init")
	v = c.inWorktree("")
	v.turn("cp library/gone new")
	assert.NotContains(t, v.turn("/worktree apply"), "stays")
	assert.NoDirExists(t, v.Info().Cwd)
	v.turn("echo 2 >> library/gone")
	assert.Regexp(t, "Repositories of their own .*: library", v.turn("/worktree apply"))
}
