package logs

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/environ"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLog(t *testing.T) {
	env := environ.Env{"XDG_STATE_HOME=" + t.TempDir()}
	_, err := Start(env.With("AGENTLS_LOG", "loud"), "test")
	assert.ErrorContains(t, err, "set it to debug, info, warn or error")

	stop, err := Start(env.With("AGENTLS_LOG", "Warn"), "test")
	require.NoError(t, err)
	for range maxMegabytes + 1 {
		slog.Warn(strings.Repeat("x", 1<<20))
	}
	slog.Info("hidden")
	slog.Warn("shown")
	stop()

	path := filepath.Join(env.StateDir(), "test.log")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Less(t, len(text), maxMegabytes<<20)
	end := string(text[len(text)-200:])
	assert.Contains(t, end, "shown")
	assert.NotContains(t, end, "hidden")
	if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
}
