package logs

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// start returns a function that reads a role's whole log.
func start(t *testing.T, level string) func(role string) string {
	env := environ.Env{"XDG_STATE_HOME=" + t.TempDir(), "AGENTLS_LOG=" + level}
	require.NoError(t, Start(env, "test"))
	assert.NoDirExists(t, env.StateDir())
	t.Cleanup(func() { assert.NoError(t, debug.SetCrashOutput(nil, debug.CrashOptions{})) })
	return func(role string) string {
		_, lines, err := Tail(env.StateDir(), role, 1<<20)
		require.NoError(t, err)
		return strings.Join(lines, "")
	}
}

func TestAClientRaisesTheLevelWhileItStays(t *testing.T) {
	_, err := Level(environ.Env{"AGENTLS_LOG=loud"})
	assert.ErrorContains(t, err, "set it to trace, debug, info")

	read := start(t, "Warn")
	slog.Info("hidden")
	leaveDebug, leaveTrace := Follow(environ.Env{"AGENTLS_LOG=debug"}), Follow(environ.Env{"AGENTLS_LOG= TRACE"})
	Trace("prompt", "use hunter2-known or sk-0123456789abcdefgh\x1b", []string{"hunter2-known"})
	leaveTrace()
	Trace("prompt", "hidden", nil)
	slog.Debug("detail")
	leaveDebug()
	slog.Debug("hidden")

	assert.Regexp(t, `level=TRACE msg=prompt pid=\d+ text="use \[redacted\] or \[redacted\]`, read("test"))
	assert.Contains(t, read("test"), "msg=detail")
	assert.NotRegexp(t, "hidden|\x1b", read("test"))
}

func TestARecoveredPanicReachesTheCrashLog(t *testing.T) {
	read := start(t, "")
	slog.Error("no panic")
	slog.Error("a turn panicked", "panic", "boom", "stack", "one\ntwo")
	assert.Regexp(t, `^\S+ a turn panicked\nboom\none\ntwo\n$`, read(Crash))
	assert.Contains(t, read("test"), "panic=boom")
}

func TestALogIsRotatedDailyOrWhenFullAndThreeAreKept(t *testing.T) {
	log := file{t.TempDir(), "agent-custom:a/b"}
	yesterday := time.Now().AddDate(0, 0, -1)
	for day := range 4 {
		var writers sync.WaitGroup
		for range 4 { // as processes would
			writers.Go(func() { _, _ = fmt.Fprintln(log, day) })
		}
		writers.Wait()
		require.NoError(t, os.Chtimes(log.path(0), yesterday, yesterday))
	}
	files, _ := filepath.Glob(filepath.Join(log.dir, "*.log"))
	assert.Len(t, files, kept)
	assert.Equal(t, []string{log.role}, Roles(log.dir))
	_, lines, err := Tail(log.dir, log.role, 100)
	require.NoError(t, err)
	assert.Equal(t, "1\n1\n1\n1\n2\n2\n2\n2\n3\n3\n3\n3\n", strings.Join(lines, ""))

	require.NoError(t, os.Truncate(log.path(0), maxSize))
	_, _ = fmt.Fprintln(log, "fresh")
	current, _ := os.ReadFile(log.path(0))
	assert.Equal(t, "fresh\n", string(current))
}

func TestStderrIsMaskedHoweverItIsCutAndBounded(t *testing.T) {
	const key = "a-key-of-no-known-shape"
	read := start(t, "")
	w := Stderr("agent-x", func() []string { return []string{key} })
	for _, b := range []byte("\x1b[31mbad " + key + "\r\n\n") {
		_, _ = w.Write([]byte{b})
	}
	_, _ = fmt.Fprint(w, strings.Repeat("x", maxLine-12), " ", key, "\nlast")
	require.NoError(t, w.Close())
	assert.Regexp(t, `^.* text="bad \[redacted\]"\n.* text=x+\n.* text=last\n$`, read("agent-x"))

	_, _ = fmt.Fprint(w, strings.Repeat(strings.Repeat("-", 1000)+"\n", 1000))
	assert.Less(t, len(read("agent-x")), 2*maxPerMinute)
	assert.Equal(t, 1, strings.Count(read("agent-x"), "too much output"))
}
