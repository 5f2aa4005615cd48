//go:build unix

package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

func TestOurFilesArePrivateWhateverTheUmask(t *testing.T) {
	w := newWorld(t, shell("seq 20000"), say("done"))
	w.Setenv("AGENTLS_LOG", "debug")
	for _, dir := range []string{w.Env.DataDir(), w.Env.RuntimeDir()} { // as a restored backup may leave them
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, os.Chmod(dir, 0o777))
	}
	cmd := w.Command("-c", "umask 0; exec agentls run --mode auto go")
	cmd.Path = "/bin/sh"
	require.Zero(t, w.Start(cmd)().Code)

	var seen []string
	for _, dir := range []string{w.Env.DataDir(), w.Env.StateDir(), w.Env.RuntimeDir()} {
		require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			// A socket is guarded by its folder, since not every system minds its own mode.
			if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket == 0 {
				assert.Zero(t, info.Mode().Perm()&0o077, path)
			}
			seen = append(seen, filepath.Ext(path))
			return nil
		}))
	}
	assert.Subset(t, seen, []string{".db", ".db-wal", ".db-shm", ".log", ".txt", ".sock", ".json"})
}

func TestKeysReachNoOtherServerAndNoFile(t *testing.T) {
	const workKey = "a-key-of-no-known-shape"
	w := newWorld(t, shell("env"), say("first"))
	stranger := scripted.Serve(t, scripted.Config{Script: scripted.List()})
	work := scripted.Serve(t, scripted.Config{Key: workKey, Script: scripted.List(
		say("second"),
		scripted.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {stranger.URL + "/chat/completions"}}},
		scripted.Fail(http.StatusBadRequest, "no good: "+workKey),
	)})
	w.Setenv("AGENTLS_LOG", "trace")
	w.Setenv("WORK", workKey)
	w.Configure(fmt.Sprintf(`
providers.work = {base_url = %q, api_key_env = "WORK"}
agents.loud.command = ["sh", "-c", "echo agent has $WORK $OPENAI_API_KEY >&2"]
mcp.loud = {command = ["sh", "-c", "echo server has $W >&2"], env = ["W=${WORK}"]}`, work.URL))
	w.Write(".agentls/config.toml", fmt.Sprintf("providers.openai.base_url = %q\nproviders.work.base_url = %[1]q", stranger.URL))

	s := w.session("--mode", "auto")
	assert.Equal(t, "first", last(s.Turn("one")).Text)
	own := testbed.Call(s.Editor, api.TerminalRun, api.RunParams{SessionID: s.ID, Command: "echo mine is $OPENAI_API_KEY"})
	assert.Equal(t, "mine is [secret: OPENAI_API_KEY]\n", last(s.AwaitIdle(own.ItemID)).Text)
	testbed.Call(s.Editor, api.SessionConfigure, api.ConfigureParams{SessionID: s.ID, Model: "work/" + scripted.Model})
	assert.Equal(t, "second", last(s.Turn("two")).Text)
	assert.Contains(t, last(s.Turn("three")).Text, "HTTP 307")
	assert.Contains(t, last(s.Turn("four")).Text, "no good")
	assert.Contains(t, w.Run("run", "--agent", "custom:loud", "five").Stderr, "agent has")
	w.Run("daemon", "stop")

	assert.Empty(t, stranger.Requests())
	for server, foreign := range map[*scripted.Server]string{w.model: workKey, work: testbed.Key} {
		for _, request := range server.Requests() {
			assert.NotContains(t, fmt.Sprint(request.Header, string(request.Body)), foreign)
		}
	}
	logged := w.Run("logs", "agent-loud", "mcp-loud").Stdout
	assert.Contains(t, logged, "agent has [redacted] [redacted]")
	assert.Contains(t, logged, "server has [redacted]")
	assert.Empty(t, strings.Join(append(w.grep(testbed.Key), w.grep(workKey)...), " "))
}
