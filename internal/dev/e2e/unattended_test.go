package e2e_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestRunInAWorktree(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(scripted.Use("write", scripted.Args{"path": "new", "content": "text\n"}), scripted.Say("done")))
	assert.Contains(t, bed.Run("run", "--worktree", "go").Stderr, "a worktree needs a git repository")

	git := exec.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first")
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
	assert.Contains(t, bed.Run("run", "--worktree", "--mode", "edit", "go").Stderr, "has changes in 1 file")
	assert.NoFileExists(t, bed.Path("new"))
	assert.Contains(t, bed.Run("run", "-c", "/worktree").Stdout, "+text\n")
	assert.Zero(t, bed.Run("run", "-c", "/worktree", "apply").Code)
	assert.Equal(t, "text\n", bed.Read("new"))
}

func TestRunEndsAtItsBudget(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("[budget]\nsteps = 1\ntime = '1h'")
	model := bed.Model(func(request scripted.Request) scripted.Reply {
		return scripted.Use("glob", scripted.Args{"pattern": string(rune('a' + request.Index))})
	})
	result := bed.Run("run", "--max-steps", "2", "go")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "agentls: The turn was stopped at its limit of 2 steps.")
	assert.Len(t, model.Requests(), 2)

	for _, flag := range []string{"--max-steps=-1", "--max-cost=NaN", "--max-time=10"} {
		assert.Equal(t, 2, bed.Run("run", flag, "go").Code, flag)
	}
	bed.Configure("budget.time = '30'")
	assert.Contains(t, bed.Run("run", "go").Stderr, `config.toml:1: budget.time: "30" is not a time`)
}
