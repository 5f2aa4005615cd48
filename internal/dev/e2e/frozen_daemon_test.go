//go:build unix

package e2e_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// freezeDaemon stops the daemon's process until thaw is called, or the test ends.
func freezeDaemon(t *testing.T, w *world) (thaw func()) {
	pid := w.DaemonPID()
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	thaw = func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	t.Cleanup(thaw)
	return thaw
}

func TestNoCommandWaitsForGoodForAFrozenDaemon(t *testing.T) {
	w := newWorld(t)
	id := w.session().ID
	freezeDaemon(t, w)
	var waits []func() testbed.Result
	for _, command := range []string{"run --max-time 5s hi", "send --session " + id + " hi", "sessions list", "daemon status", "daemon stop"} {
		waits = append(waits, w.Start(w.Command(strings.Fields(command)...)))
	}
	doctor := w.Run("doctor")
	assert.Equal(t, 1, doctor.Code)
	assert.Contains(t, doctor.Stdout, "does not answer")
	for _, wait := range waits {
		assertFails(t, wait(), 1, "the daemon (process", "does not answer")
	}
}

func TestRunEndsWhenTheDaemonFreezesInItsTurn(t *testing.T) {
	for name, c := range map[string]struct {
		flags     []string
		interrupt bool
		says      string
	}{
		"a time limit":   {flags: []string{"--max-time", "5s"}, says: "does not answer; end that process"},
		"another server": {flags: []string{"--max-time", "5s", "--server", "agentls serve"}, says: "the time limit of 5s has passed"},
		"a signal":       {interrupt: true, says: "has not confirmed that the turn is cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			reply, _ := held("thinking")
			w := newWorld(t, reply)
			s := w.session()
			cmd := w.Command(append([]string{"run", "--session", s.ID, "hi"}, c.flags...)...)
			wait := w.Start(cmd)
			awaitText(t, s, "thinking")
			thaw := freezeDaemon(t, w)
			if c.interrupt {
				require.NoError(t, cmd.Process.Signal(os.Interrupt))
			}
			result := wait()
			assert.Equal(t, 1, result.Code)
			assert.Contains(t, result.Stderr, c.says)

			thaw()
			s.Await("the end of the turn", func(now state.Snapshot) bool { return now.Session.Status == state.SessionIdle })
		})
	}
}
