//go:build unix

package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestCopiedSecretsStaySecretInAWorktree(t *testing.T) {
	testbed.NeedSandbox(t)
	key := strings.Repeat("ZHVtbXkx", 8)
	read := func(path string) scripted.Reply { return scripted.Use("read", scripted.Args{"path": path}) }
	w := newWorld(t, read(".env"), read("certs/id_rsa"),
		shell("cat .env certs/id_rsa plain"), say("done"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Setenv("AGENTLS_WORKTREE_COPY", `[".env", "certs", "plain"]`)
	w.Write(".gitignore", ".env\ncerts\nplain\n")
	w.Write(".env", "TOKEN=dummy-secret-12345\n")
	w.Write("certs/id_rsa", "-----BEGIN RSA PRIVATE KEY-----\n"+key+"\n-----END RSA PRIVATE KEY-----\n")
	w.Write("plain", "dummy-open\n")
	w.commitAll()
	require.Zero(t, w.Run("run", "--worktree", "--mode", "edit", "look").Code)
	assert.Contains(t, w.told(), "dummy-open")
	w.assertNeverSent("dummy-secret")
	w.assertNeverSent(key)
	assert.Contains(t, w.told(), "TOKEN=[secret: TOKEN]", "a build gets the value, as in the person's folder")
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

func TestWorkThatACrashCutShortCanLand(t *testing.T) {
	w := taskWorld(t)
	w.Configure("mode = 'auto'")
	w.Write("f", "1\n")
	w.commitAll()
	s := w.session()
	testbed.Call(s.Editor, api.TasksWatch, api.WatchParams{Rows: true})
	typeIn(s, "&hang")
	awaitTask(s.Editor, "hang", func(task state.Task) bool { return task.Changed.Added == 3 })
	w.killDaemon()
	s.Editor.Close()

	e := w.Editor()
	testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true})
	awaitTask(e, "hang", func(task state.Task) bool { return task.CanLand && task.Session.Unlanded.Added == 3 })
}
