package session_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/random"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/terminal"
)

// checkout is a person's repository with work that is staged, unstaged and untracked. Its agent runs each prompt.
type checkout struct {
	*world
	env environ.Env
}

func newCheckout(t *testing.T) checkout {
	testbed.Need(t, "git")
	c := checkout{world: newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		lines := strings.Split(lastPrompt(turn), "\n") // Notes come first.
		result, err := turn.Shell.Run(ctx, terminal.Command{Line: lines[len(lines)-1]})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		assert.Zero(t, result.ExitCode, result.Output)
		turn.Notice(result.Output + string(turn.Mode()) + strings.Join(turn.Rules().Allow[:len(turn.Rules().Allow)-1], ""))
		return err
	})}
	c.env = environ.Env{"HOME=" + c.dir, "PATH=" + os.Getenv("PATH")}
	c.run(`git init -q; git config user.name a; git config user.email a@b; mkdir sub; seq 9 > text; echo 1 | tee staged gone sub/f
		echo built > .gitignore; git add -A; git commit -qm first; echo 2 > staged; git add staged; echo 10 >> text; echo 1 > untracked`)
	return c
}

func (c checkout) run(line string) string {
	cmd := exec.Command("bash", "-ec", line)
	cmd.Dir, cmd.Env = c.cwd, c.env
	output, err := cmd.CombinedOutput()
	require.NoError(c.t, err, "%s", output)
	return string(output)
}

func (c checkout) open(id string) *window {
	v := c.attach(id)
	v.reconnect(c.env)
	return v
}

func (c checkout) inWorktree(folder string) *window {
	s, err := c.CreateInWorktree(&client.Client{Env: c.env}, filepath.Join(c.cwd, folder), config.Chosen{})
	require.NoError(c.t, err)
	defer s.Release()
	return c.open(s.ID())
}

func TestAWorktreesResultIsAppliedFromItsDiff(t *testing.T) {
	c := newCheckout(t)
	const gitsState = "git diff --cached; git log --all --oneline; git stash list"
	before, v := c.run("git status --short"), c.inWorktree("")
	kept := c.run(gitsState)
	assert.Contains(t, v.turn(`grep -q 10 text && sed -i 1s/1/one/ text && rm gone && git commit -qam mine && chmod +x untracked && printf 'a\0\r\n' > 'né w' && touch built`),
		"has changes in 4 files")
	assert.Equal(t, before, c.run("git status --short"))
	assert.Contains(t, v.turn("/worktree diff"), "-1\n+one\n")

	c.run("sed -i s/^3/three/ text")
	v.submit("/worktree")
	review := v.awaitApproval()
	assert.Contains(t, review.Title, "git ignores built")
	preview, err := v.Preview(review.ID)
	files := preview.Files()
	require.NoError(t, err)
	require.Len(t, files, 4)
	assert.Equal(t, []string{"gone", "né w", "(mode 100755)\n"}, []string{files[0].Diff.Path, review.Diffs[1].Path, files[3].After})
	assert.True(t, review.Diffs[0].Deleted)
	require.NoError(t, v.Configure(v.client, config.Chosen{Mode: state.ModeAuto}), "no mode answers it")
	require.NoError(t, v.Respond(review.ID, state.Answer{OptionID: state.OptionAllow}))
	v.awaitIdle()

	assert.Equal(t, "one\n2\nthree\na\x00\r\n", c.run("head -3 text; cat 'né w'; test -x untracked -a ! -e gone -a ! -e built"))
	assert.Equal(t, kept, c.run(gitsState+"; git for-each-ref refs/agentls; git worktree list | tail -n +2"))
	assert.NoDirExists(t, v.Info().Cwd)
	changes, err := v.Changes(v.client)
	require.NoError(t, err)
	assert.Empty(t, changes)
	assert.Equal(t, "three\nauto", v.turn("grep three text"), "the next turn gets a fresh one")
}

func TestApplyingDeletesNoFileThatGitMerelyStopsTracking(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("git diff --cached --quiet && git rm -q --cached text && printf 'text\\nuntracked\\n' >> .gitignore")
	assert.Contains(t, v.turn("/worktree apply"), "Applied the changes in 1 file")
	assert.Equal(t, "10\n1\n", c.run("tail -1 text; cat untracked"))
}

func TestUnappliedWorkIsNotRemoved(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("")
	v.turn("sed -i 1s/1/agent/ text; touch new")
	c.run("sed -i 1s/1/person/ text")
	assert.Contains(t, v.script("/worktree apply"), "nothing was applied: it conflicts with changes made since in text")
	assert.Equal(t, "person\n", c.run("head -1 text; test ! -e new"))
	assert.ErrorContains(t, v.Delete(v.client), "is not applied")
	_, err := v.Fork(random.ID(), "")
	assert.ErrorContains(t, err, "worktree")
	assert.FileExists(t, filepath.Join(v.Info().Cwd, "new"))

	assert.Equal(t, "Discarded the worktree; /recover has its files", v.turn("/worktree discard"))
	assert.Contains(t, v.turn("/undo"), "no worktree now")
	v.turn("touch new; git init -q inner; git -C inner -c user.name=a -c user.email=a@b commit -q --allow-empty -m x")
	assert.Contains(t, v.turn("/worktree apply"), "The worktree stays")
	assert.ErrorContains(t, v.Delete(v.client), "is not applied")

	clean := c.inWorktree("")
	clean.turn("!true")
	require.DirExists(t, clean.Info().Cwd)
	require.NoError(t, clean.Delete(clean.client))
	assert.NoDirExists(t, filepath.Dir(clean.Info().Cwd))
}

func TestAWorktreeHasItsFoldersTrustRulesAndList(t *testing.T) {
	c := newCheckout(t)
	c.run(`mkdir sub/.agentls; echo 'mode = "plan"' > sub/.agentls/config.toml`)
	v, origin := c.inWorktree("sub"), filepath.Join(c.cwd, "sub")
	require.NoError(t, c.store.AddRules(origin, []string{"shell(make)"}))
	_, err := c.Trust(v.client, v.Info().Cwd, "")
	require.NoError(t, err)
	assert.Equal(t, "f\nplanshell(make)", v.turn("ls"))
	listed, err := c.List(session.Filter{Cwd: origin})
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, origin, listed[0].Origin)
	assert.Equal(t, origin, c.open(v.submit("/new").SwitchTo).Info().Cwd)
}

func TestUnlandedFollowsEveryTurnAndOperation(t *testing.T) {
	c := newCheckout(t)
	v := c.inWorktree("sub")
	after := func(prompt string) state.Lines {
		v.turn(prompt)
		record, err := c.store.Load(v.ID())
		require.NoError(t, err)
		if !strings.HasPrefix(prompt, "!") { // That is saved a moment later.
			assert.Equal(t, v.Info().Unlanded, record.Session.Unlanded)
		}
		return v.Info().Unlanded
	}
	assert.Zero(t, after("true"))
	assert.Equal(t, state.Lines{Files: 2, Added: 3, Removed: 1}, after(`seq 2 4 > f; printf '\0' > ../binary`))
	changes, err := v.Worktree(v.client).FileChanges(t.Context(), v.Info().Cwd)
	require.NoError(t, err)
	require.Len(t, changes, 2)
	assert.Contains(t, changes[0].After, "binary or large: 1 bytes")
	assert.Equal(t, []string{"f", "1\n", "2\n3\n4\n"}, []string{changes[1].Diff.Path, changes[1].Before, changes[1].After})

	assert.Equal(t, state.Lines{Files: 1, Added: 3, Removed: 1}, after("!rm ../binary"))
	assert.Zero(t, after("/worktree apply"))
	assert.Equal(t, state.Lines{Files: 1, Added: 3, Removed: 1}, after("/undo"))
	assert.Zero(t, after("/redo"))

	v.submit("echo 1 > cut; sleep 600")
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(v.Info().Cwd, "cut"))
		return len(text) > 0
	}, testbed.Patience, 10*time.Millisecond)
	v.Cancel()
	assert.Equal(t, state.Lines{Files: 1, Added: 1}, v.awaitIdle().Session.Unlanded)
}
