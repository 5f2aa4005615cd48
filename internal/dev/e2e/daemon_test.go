//go:build unix

package e2e_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/server/daemon"
)

func (w *world) daemonStatus() daemon.Status {
	w.t.Helper()
	return decode[daemon.Status](w.t, w.Run("daemon", "status", "--json").Stdout)
}

func (w *world) log(name string) string { return w.Read(filepath.Join(w.Env.StateDir(), name)) }

func TestTwentyClientsStartOneDaemon(t *testing.T) {
	w := newWorld(t)
	var editors []*testbed.Editor
	for range 20 {
		editors = append(editors, w.Serve("--stdio"))
	}
	for _, editor := range editors {
		editor.Initialize(object{})
	}
	status := w.daemonStatus()
	assert.Equal(t, 20, status.Clients)
	assert.Equal(t, 1, strings.Count(w.log("daemon.log"), "daemon started"))
	for _, dir := range []string{filepath.Dir(status.Socket), w.Env.DataDir(), w.Env.StateDir()} {
		info, err := os.Stat(dir)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), dir)
	}
}

func TestStopReturnsOnceEverythingIsGone(t *testing.T) {
	w := newWorld(t, shell("trap '' TERM; sleep 602 & echo started; wait"))
	assert.Equal(t, testbed.Result{Stdout: "No daemon runs.\n"}, w.Run("daemon", "stop"))
	assert.False(t, w.daemonStatus().Running)
	s := w.session("--mode", "auto")
	s.Send("go")
	awaitText(t, s, "started")
	assert.True(t, w.daemonStatus().Busy)
	pid := w.DaemonPID()

	stopped := w.Run("daemon", "stop")
	assert.Zero(t, stopped.Code)
	assert.Regexp(t, `interrupted its work.\nA client that is still open starts another`, stopped.Stdout)
	assert.False(t, w.running("sleep 602"))
	assert.NotContains(t, w.Processes(), pid)
	assert.Contains(t, s.Editor.Exited().Stderr, "the daemon was stopped")
}

func TestACrashIsLoggedAndTheNextClientStartsAfresh(t *testing.T) {
	w := newWorld(t)
	editor := w.Editor()
	crashed := w.daemonStatus()
	require.NoError(t, syscall.Kill(crashed.PID, syscall.SIGABRT))
	assertFails(t, editor.Exited(), 1, "lost the daemon", w.Env.StateDir())
	assert.Contains(t, w.log("crash.log"), "server/daemon.Run")
	assert.FileExists(t, crashed.Socket)

	w.Editor()
	assert.NotEqual(t, crashed.PID, w.DaemonPID())
	assert.NoFileExists(t, crashed.Socket)
}

func TestAFailedStartReachesTheClient(t *testing.T) {
	w := newWorld(t)
	w.Write(filepath.Join(w.Env.DataDir(), "agentls.db"), strings.Repeat("not a database", 100))
	assertFails(t, w.Run("serve"), 1, "cannot start the daemon", "agentls.db")
	w.Setenv("AGENTLS_LOG", "loud")
	assertFails(t, w.Run("serve"), 1, "AGENTLS_LOG")
	w.Write("file", "")
	w.Setenv("XDG_DATA_HOME", w.Path("file"))
	assertFails(t, w.Run("serve"), 1, "XDG_DATA_HOME")
}

func TestTheDaemonKeepsNothingOfItsStarterOpen(t *testing.T) {
	w := newWorld(t)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	cmd := w.Command("serve")
	cmd.ExtraFiles = []*os.File{writer}
	assert.Zero(t, w.Start(cmd)().Code)
	require.NoError(t, writer.Close())
	require.NoError(t, reader.SetDeadline(time.Now().Add(testbed.Patience)))
	_, err = io.ReadAll(reader)
	assert.NoError(t, err)
	assert.True(t, w.daemonStatus().Running)
}

func TestANewerBinaryTakesOverOnceNoTurnRuns(t *testing.T) {
	reply, gate := held("finished")
	w := newWorld(t, reply)
	binary, err := os.ReadFile(testbed.Binary(t))
	require.NoError(t, err)
	// While a parallel test forks, its child would hold the copy open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(w.Path("newer"), binary, 0o700)
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)
	connectNewer := func() {
		cmd := w.Command("serve")
		cmd.Path = w.Path("newer")
		assert.Equal(t, testbed.Result{}, w.Start(cmd)())
	}

	s := w.session()
	prompt, old := s.Send("go"), w.DaemonPID()
	connectNewer()
	cmd := w.Command("run", "/mode ask")
	cmd.Path = w.Path("newer")
	assert.Contains(t, w.Start(cmd)().Stderr, "the version of agentls from before your upgrade still serves")
	assert.Equal(t, old, w.DaemonPID())
	gate.Release()
	assert.Equal(t, "finished", last(s.AwaitIdle(prompt)).Text)
	assert.Contains(t, s.Editor.Exited().Stderr, "newer version")

	w.Editor()
	old = w.DaemonPID()
	connectNewer()
	newer := w.DaemonPID()
	assert.NotEqual(t, old, newer)
	assert.Equal(t, "finished", last(w.Editor().Attach(s.ID).State()).Text)
	assert.Equal(t, newer, w.DaemonPID(), "the older binary is served")
}

func TestDroppingTheMarkerFoolsNoServer(t *testing.T) {
	t.Parallel()
	const unmarked = "env -u AGENTLS_CHILD_OF agentls "
	for _, host := range []string{"--standalone=false", "--standalone"} {
		for name, command := range map[string]string{
			"stop":                  "exec " + unmarked + "daemon stop",
			"trust":                 "exec " + unmarked + "trust",
			"trust, standalone":     "exec " + unmarked + "trust --standalone",
			"trust, by an orphan":   "mkfifo go; ( (read -r <go; exec " + unmarked + "trust) 2>&1 & ) | { echo >go; cat; }",
			"stop, with the marker": "agentls daemon stop",
		} {
			t.Run(host+" "+name, func(t *testing.T) {
				w := newWorld(t, shell(command), say("tried"))
				w.Editor()
				w.session(host, "--mode", "auto").Turn("go")
				assert.Contains(t, w.told(), "that an agent started")
			})
		}
	}
}

func TestASignalledStandaloneServerEndsItsCommands(t *testing.T) {
	w := newWorld(t, shell("sleep 603 & kill -TERM $PPID; wait"))
	s := w.session("--standalone", "--mode", "auto")
	s.Editor.Post("chat/send", object{"sessionId": s.ID, "text": "go"})
	assert.Zero(t, s.Editor.Exited().Code)
	assert.False(t, w.running("sleep 603"))
	assert.False(t, w.daemonStatus().Running)
}
