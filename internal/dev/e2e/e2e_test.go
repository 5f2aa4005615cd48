// Package e2e_test drives the real binary as editors and scripts do.
package e2e_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

type object = testbed.Object

// world is a bed with a model that follows a script.
type world struct {
	*testbed.Bed
	t     *testing.T
	model *scripted.Server
}

func newWorld(t *testing.T, replies ...scripted.Reply) *world {
	t.Helper()
	t.Parallel()
	bed := testbed.New(t)
	return &world{Bed: bed, t: t, model: bed.Model(scripted.List(replies...))}
}

// session starts an editor on a new session.
func (w *world) session(flags ...string) *testbed.Session {
	w.t.Helper()
	return w.Editor(flags...).NewSession(api.NewParams{})
}

// told returns the newest message of the model's latest request.
func (w *world) told() string {
	w.t.Helper()
	requests := w.model.Requests()
	require.NotEmpty(w.t, requests)
	return requests[len(requests)-1].Last().Text
}

func (w *world) killDaemon() {
	w.t.Helper()
	daemon, err := os.FindProcess(w.DaemonPID())
	require.NoError(w.t, err)
	require.NoError(w.t, daemon.Kill())
}

// running reports whether a process of the bed has this command line.
func (w *world) running(command string) bool {
	for _, line := range w.Processes() {
		if line == command {
			return true
		}
	}
	return false
}

func (w *world) awaitGone(command string) {
	w.t.Helper()
	require.Eventually(w.t, func() bool { return !w.running(command) }, testbed.Patience, 10*time.Millisecond, command)
}

// grep returns the bed's files that hold the text.
func (w *world) grep(text string) (files []string) {
	_ = filepath.WalkDir(w.Root, func(path string, _ fs.DirEntry, _ error) error {
		// Folders, sockets and files that have just gone hold nothing.
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

var say = scripted.Say

func shell(command string) scripted.Reply {
	return scripted.Use("shell", scripted.Args{"command": command})
}

func write(path, content string) scripted.Reply {
	return scripted.Use("write", scripted.Args{"path": path, "content": content})
}

// held returns a reply that stays open until its gate is released.
func held(text string) (scripted.Reply, *scripted.Gate) {
	gate := scripted.NewGate()
	return scripted.Reply{Text: text, Gate: gate}, gate
}

func await(t *testing.T, asked <-chan struct{}) {
	t.Helper()
	select {
	case <-asked:
	case <-time.After(testbed.Patience):
		t.Fatal("the model was never asked")
	}
}

// outline has a line for each item: kind, status, and the text or a tool's title.
func outline(s state.Snapshot) (lines []string) {
	for _, item := range s.Items {
		if item.Tool != nil {
			item.Text = item.Tool.Title
		}
		lines = append(lines, string(item.Kind)+" "+string(item.Status)+": "+item.Text)
	}
	return lines
}

func last(s state.Snapshot) state.Item { return s.Items[len(s.Items)-1] }

// awaitText waits until an item that is not a prompt has the text.
func awaitText(t *testing.T, s *testbed.Session, text string) state.Snapshot {
	t.Helper()
	return s.Await(text, func(now state.Snapshot) bool {
		for _, item := range now.Items {
			if item.Kind != state.ItemUser && strings.Contains(item.Text, text) {
				return true
			}
		}
		return false
	})
}

func params(s *testbed.Session) api.SessionParams { return api.SessionParams{SessionID: s.ID} }

func draft(s *testbed.Session, seq int64, text string) int64 {
	return testbed.Call(s.Editor, api.DraftUpdate, api.DraftParams{SessionID: s.ID, DraftSeq: seq, Text: text}).Version
}

func history(s *testbed.Session) []string {
	return testbed.Call(s.Editor, api.ChatHistory, api.HistoryParams{SessionID: s.ID}).Prompts
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// assertFails checks for an exit code, nothing on stdout, and one line on stderr that has all the words.
func assertFails(t *testing.T, result testbed.Result, code int, words ...string) {
	t.Helper()
	assert.Equal(t, code, result.Code, result.Stderr)
	assert.Empty(t, result.Stdout)
	assert.Regexp(t, `^agentls: [^\n]+\n$`, result.Stderr)
	for _, word := range words {
		assert.Contains(t, result.Stderr, word)
	}
}

// commitAll makes the workspace a repository.
func (w *world) commitAll() {
	testbed.Need(w.t, "git")
	cmd := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=a -c user.email=a@b commit -qm first")
	cmd.Dir, cmd.Env = w.Dir, w.Env
	output, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "%s", output)
}

func readFile(path string) scripted.Reply { return scripted.Use("read", scripted.Args{"path": path}) }
