package e2e_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

// background runs another program until stop is called or the test ends.
func (w *world) background(stdin, program string, args ...string) (stop func()) {
	cmd := exec.Command(testbed.Need(w.t, program), args...)
	cmd.Env, cmd.Stdin = w.Env, strings.NewReader(stdin)
	require.NoError(w.t, cmd.Start())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	w.t.Cleanup(stop)
	return stop
}

// startKeyring gives the bed a bus of its own, on which nothing starts by itself, and an unlocked keyring.
func (w *world) startKeyring() (stop func()) {
	socket, config := filepath.Join(w.Root, "bus"), filepath.Join(w.Root, "bus.conf")
	w.Write(config, fmt.Sprintf(`<busconfig><listen>unix:path=%s</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`, socket))
	w.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+socket)
	w.background("", "dbus-daemon", "--nofork", "--config-file", config)
	// Until the bus listens, and then until the keyring is on it, logging out fails for another cause.
	awaitCause := func(cause string) {
		require.Eventually(w.t, func() bool {
			return strings.Contains(w.Run("auth", "logout", "gemini").Stderr, cause)
		}, testbed.Patience, 10*time.Millisecond, cause)
	}
	awaitCause("org.freedesktop.secrets")
	stop = w.background("a password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	awaitCause("has no key")
	return stop
}

func TestAKeyInTheSystemKeyring(t *testing.T) {
	testbed.Need(t, "dbus-daemon")
	testbed.Need(t, "gnome-keyring-daemon")
	w := isolatedWorld(t, say("let in"))
	if w == nil {
		return
	}
	w.Env = w.Env.Without("OPENAI_API_KEY").With("AGENTLS_LOG", "trace")
	login := func() testbed.Result { return w.Pipe(testbed.Key+"\r\n", "auth", "login", "openai") }
	assertFails(t, login(), 1, "no system keyring", "add --file")
	assertFails(t, w.Run("auth", "logout", "openai"), 1, "no system keyring", "no key to remove")

	require.Zero(t, w.Pipe("sk-in-a-file", "auth", "login", "openai", "--file").Code)

	stop := w.startKeyring()
	require.Zero(t, login().Code)
	assert.Empty(t, w.grep("sk-in-a-file"), "the keyring takes the file's place")
	assert.Regexp(t, `openai +key from the keyring`, w.Run("auth", "list").Stdout)
	assert.Equal(t, testbed.Result{Stdout: "let in\n"}, w.Run("run", "hi"))
	assert.Empty(t, w.grep(testbed.Key))

	assert.Zero(t, w.Run("auth", "logout", "openai").Code)
	assert.Regexp(t, `openai +no key`, w.Run("auth", "list").Stdout)
	assertFails(t, w.Run("auth", "logout", "openai"), 1, "has no key")

	require.Zero(t, login().Code)
	stop()
	assertFails(t, w.Run("run", "hi"), 1, "keyring did not give the key", "Unlock it")
	assertFails(t, login(), 1, "keyring did not take the key", "add --file")
}
