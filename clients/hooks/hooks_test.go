//go:build unix

package hooks_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"agentls/internal/dev/testbed"
)

func TestHooksReportAndLeaveTheUsersOwn(t *testing.T) {
	bed := testbed.New(t)
	path := filepath.Join(bed.Env.Home(), ".claude", "settings.json")
	const own = `{"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`
	bed.Write(path, "\uFEFF"+own+"\r\n")
	for range 2 {
		require.Zero(t, bed.Run("hooks", "install", "claude").Code)
	}
	assert.Regexp(t, `claude +installed(?s:.*)codex +not installed`, bed.Run("hooks", "status").Stdout)
	assert.Len(t, gjson.Get(bed.Read(path), "hooks.Stop").Array(), 2)

	for _, step := range [][2]string{{"UserPromptSubmit", "running"}, {"PermissionRequest", "waiting"}, {"SessionEnd", "ended"}} {
		hook := exec.Command("sh", "-c", gjson.Get(bed.Read(path), "hooks."+step[0]+".0.hooks.0.command").String())
		hook.Dir, hook.Env, hook.Stdin = bed.Dir, bed.Env, strings.NewReader(`{"session_id": "s1", "prompt": "tidy up"}`)
		assert.Equal(t, testbed.Result{}, bed.Start(hook)())
		assert.Regexp(t, `s1 +`+step[1]+` .* tidy up`, bed.Run("sessions", "list").Stdout)
	}
	assert.Equal(t, testbed.Result{}, bed.Pipe("not JSON", "hooks", "report", "--what"))

	require.Zero(t, bed.Run("hooks", "uninstall").Code)
	assert.JSONEq(t, own, bed.Read(path))

	bed.Write(path, "{ // mine\n}")
	assert.Contains(t, bed.Run("hooks", "install", "claude").Stderr, "remove its comments")
	assert.Equal(t, "{ // mine\n}", bed.Read(path))
}
