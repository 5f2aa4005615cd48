// Package testbed runs the real binary in tests, cut off from the user's own
// settings, keys, data and daemon.
//
//	bed := testbed.New(t)
//	bed.Model(scripted.List(scripted.Say("hello")))
//	result := bed.Run("run", "hi")
//
//	session := bed.Editor().NewSession(api.NewParams{})
//	snapshot := session.Turn("hi")
package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/dev/scripted"
)

// Patience is how long a test waits for what should happen at once. It is long
// because only a failing test uses it up.
const Patience = 60 * time.Second

// Key is the API key that Model's server wants.
const Key = "sk-testbed-dummy"

// Bed is one user's machine: a home, a workspace and a daemon of its own.
type Bed struct {
	// Root holds everything, and Dir is the workspace in it.
	Root, Dir string
	// Env is the environment of what is started from now on. Its PATH has agentls and the tools.
	Env environ.Env

	t testing.TB
}

// New returns an empty bed. When the test ends, its daemon is stopped, and the test
// fails if a process is left over or the race detector has spoken.
func New(t testing.TB) *Bed {
	t.Helper()
	binary := Binary(t)
	root := shortTempDir(t)
	b := &Bed{Root: root, Dir: filepath.Join(root, "work"), t: t, Env: environ.Env{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + toolsPath(),
		"TERM=xterm-256color", "LANG=C.UTF-8",
		"AGENTLS_SANDBOX_ENABLED=false",         // So that mode edit is the same on every machine.
		"AGENTLS_DETECT_LANGUAGE_SERVERS=false", // Whatever the machine has installed.
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(root, "race"),
	}}
	for variable, name := range map[string]string{
		"HOME": "home", "TMPDIR": "tmp", "PWD": "work", "XDG_CONFIG_HOME": "config", "XDG_DATA_HOME": "data",
		"XDG_STATE_HOME": "state", "XDG_CACHE_HOME": "cache", "XDG_RUNTIME_DIR": "run",
	} {
		require.NoError(t, os.Mkdir(filepath.Join(root, name), 0o700))
		b.Setenv(variable, filepath.Join(root, name))
	}
	// A look for local models must find the test's own server, never one of the machine's.
	nothing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nothing.Close)
	for _, variable := range []string{"OLLAMA_HOST", "LMSTUDIO_BASE_URL", "LLAMACPP_BASE_URL"} {
		b.Setenv(variable, nothing.URL)
	}
	t.Cleanup(b.close)
	return b
}

// shortTempDir stands in for t.TempDir, whose paths are too long for a socket.
func shortTempDir(t testing.TB) string {
	parent := "/tmp"
	if runtime.GOOS == "windows" {
		parent = ""
	}
	dir, err := os.MkdirTemp(parent, "als")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	return dir
}

// Setenv sets a variable for what is started from now on.
func (b *Bed) Setenv(name, value string) { b.Env = b.Env.With(name, value) }

// Model starts a scripted model and makes it the default, by variables alone.
func (b *Bed) Model(script scripted.Script) *scripted.Server {
	model := scripted.Serve(b.t, scripted.Config{Script: script, Key: Key, Models: []string{scripted.Model}})
	b.Setenv("OPENAI_BASE_URL", model.URL)
	b.Setenv("OPENAI_API_KEY", Key)
	b.Setenv("AGENTLS_MODEL", "openai/"+scripted.Model)
	return model
}

// Configure writes the user's config.toml.
func (b *Bed) Configure(toml string) {
	b.t.Helper()
	b.Write(filepath.Join(b.Env.ConfigDir(), "config.toml"), toml)
}

// Path returns the absolute form of a path that starts at the workspace.
func (b *Bed) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.Dir, name)
}

// Write writes a file, and the folders above it.
func (b *Bed) Write(name, content string) {
	b.t.Helper()
	require.NoError(b.t, os.MkdirAll(filepath.Dir(b.Path(name)), 0o750))
	require.NoError(b.t, os.WriteFile(b.Path(name), []byte(content), 0o600))
}

// Read returns a file's content.
func (b *Bed) Read(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(b.Path(name))
	require.NoError(b.t, err)
	return string(content)
}

// Command returns agentls with these arguments, ready to start in the workspace.
func (b *Bed) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*Patience)
	b.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, Binary(b.t), args...)
	cmd.Dir = b.Dir
	cmd.Env = b.Env
	cmd.WaitDelay = Patience
	return cmd
}

// Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs agentls to its end.
func (b *Bed) Run(args ...string) Result {
	b.t.Helper()
	return b.Start(b.Command(args...))()
}

// Pipe is Run with input.
func (b *Bed) Pipe(stdin string, args ...string) Result {
	b.t.Helper()
	cmd := b.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return b.Start(cmd)()
}

// Start starts a command, and returns a function that waits for its end.
func (b *Bed) Start(cmd *exec.Cmd) (wait func() Result) {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	require.NoError(b.t, cmd.Start())
	return func() Result {
		b.t.Helper()
		require.NotErrorIs(b.t, cmd.Wait(), exec.ErrWaitDelay, "a child kept the command's output open")
		return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// DaemonPID returns the id of the running daemon.
func (b *Bed) DaemonPID() int {
	b.t.Helper()
	var status struct{ PID int }
	result := b.Run("daemon", "status", "--json")
	require.NoError(b.t, json.Unmarshal([]byte(result.Stdout), &status), result.Stderr)
	require.Positive(b.t, status.PID, "no daemon runs")
	return status.PID
}
