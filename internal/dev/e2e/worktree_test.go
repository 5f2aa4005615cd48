//go:build unix

package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestCopiedSecretsStaySecretInAWorktree(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t,
		scripted.Use("read", scripted.Args{"path": ".env"}), scripted.Use("read", scripted.Args{"path": "certs/own.key"}),
		shell("cat .env certs/own.key plain; rev .env certs/own.key"), say("done"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Setenv("AGENTLS_WORKTREE_COPY", `[".env", "certs", "plain"]`)
	w.Write(".gitignore", ".env\ncerts\nplain\n")
	w.Write(".env", "TOKEN=dummy-secret-12345\n")
	w.Write("certs/own.key", "dummy-secret-key\n")
	w.Write("plain", "dummy-open\n")
	w.commitAll()
	require.Zero(t, w.Run("run", "--worktree", "--mode", "edit", "look").Code)
	assert.Contains(t, w.told(), "dummy-open")
	w.assertNeverSent("dummy-secret")
	w.assertNeverSent("terces-ymmud")
}

func TestAScriptLandsWorkThatConflicts(t *testing.T) {
	w := newWorld(t, shell("echo agent > f"), say("done"), shell("echo both > f"), say("done"))
	w.Write("f", "1\n")
	w.commitAll()
	require.Zero(t, w.Run("run", "--worktree", "--mode", "auto", "go").Code)
	w.Write("f", "person\n")
	for _, step := range []struct {
		prompt, says string
		code         int
	}{
		{"/worktree apply", "/worktree update brings those", 1},
		{"/worktree update", "Conflicts: f", 0},
		{"/worktree apply", "still marked in f", 1},
		{"resolve the conflicts", "done", 0},
		{"/worktree apply", "Applied", 0},
	} {
		require.Equal(t, "person\n", w.Read("f"))
		result := w.Run(append([]string{"run", "-c"}, strings.Fields(step.prompt)...)...)
		assert.Contains(t, result.Stdout+result.Stderr, step.says)
		assert.Equal(t, step.code, result.Code, step.prompt)
	}
	assert.Equal(t, "both\n", w.Read("f"))
}
