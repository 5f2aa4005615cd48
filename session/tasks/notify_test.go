package tasks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/terminal"
)

func TestNotifyCommandRunsBesideItsSettingsUnlessThePolicyForbidsIt(t *testing.T) {
	runner := terminal.NewRunner(t.TempDir())
	defer runner.Close()
	n := Notifier{Runner: runner, PolicyDir: t.TempDir(), Mask: func(text string) string { return text }}
	n.Config = config.Config{Origin: t.TempDir(), Env: environ.Env{"PATH=" + os.Getenv("PATH")}}
	set := &n.Config.Settings.Notify
	set.Command, set.Dir = "cat > heard", t.TempDir()
	heard := filepath.Join(set.Dir, "heard")
	require.NoError(t, n.Run(t.Context(), state.TaskEvent{Kind: state.EventDone}))
	require.NoError(t, os.Remove(heard))

	require.NoError(t, os.WriteFile(filepath.Join(n.PolicyDir, "policy.toml"), []byte("allow_hooks = false"), 0o600))
	assert.ErrorContains(t, n.Run(t.Context(), state.TaskEvent{}), "does not allow hooks")
	assert.NoFileExists(t, heard)
}
