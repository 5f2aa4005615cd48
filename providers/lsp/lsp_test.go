package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/base/lazy"
	"agentls/internal/base/position"
	"agentls/internal/base/settings"
	"agentls/internal/dev/testbed"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/language"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "fake" {
		serveFake(os.Args[2])
	}
	goleak.VerifyTestMain(m)
}

// rig is a folder with a pool, in a home of its own.
type rig struct {
	t       testing.TB
	pool    *Pool
	hub     *workspace.Hub
	cfg     config.Config
	trusted bool
}

func newRig(t testing.TB, files map[string]string) *rig {
	root := workspace.RealPath(t.TempDir())
	runner := terminal.NewRunner(root)
	r := &rig{t: t, pool: NewPool(runner), hub: workspace.NewHub()}
	t.Cleanup(runner.Close)
	t.Cleanup(r.pool.Close)
	dir := filepath.Join(root, "home", "my project")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	r.cfg = config.Config{
		Cwd: dir, Origin: dir, Env: environ.Env{"HOME=" + filepath.Dir(dir), "TMPDIR=" + root, "PATH=" + os.Getenv("PATH")},
		Settings: settings.Settings{Sandbox: settings.Sandbox{Enabled: true}},
	}
	for name, text := range files {
		r.write(name, text)
	}
	return r
}

// realRig has the real servers, confined.
func realRig(t testing.TB, files map[string]string) *rig {
	testbed.NeedSandbox(t)
	r := newRig(t, files)
	r.cfg.Env = r.cfg.Env.With("PATH", testbed.LanguageServers(t)+":"+os.Getenv("PATH"))
	r.cfg.Settings.DetectLanguageServers = true
	return r
}

func (r *rig) source() workspace.Servers {
	cfg := r.cfg
	setup := func() boundary.Setup {
		rules := policy.Rules{
			Root: cfg.Cwd, Home: cfg.Env.Home(), Env: cfg.Env, Mode: state.ModeAsk, Deny: cfg.Settings.Permissions.Deny,
		}
		return boundary.Setup{Rules: rules, Settings: cfg.Settings, Tracked: func(string) bool { return false }}
	}
	gate := boundary.ServerGate{Setup: setup, Trusted: func() bool { return r.trusted }}
	return r.pool.Source(cfg, r.hub.Open(cfg.Cwd, nil), gate)
}

func (r *rig) path(name string) string { return filepath.Join(r.cfg.Cwd, name) }

func (r *rig) name(path string) string { return r.hub.Open(r.cfg.Cwd, nil).Display(path) }

func (r *rig) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(text), 0o700))
}

func (r *rig) remove(name string) { require.NoError(r.t, os.Remove(r.path(name))) }

// editor holds buffers, and is asked nothing.
type editor struct{ workspace.Editor }

// typeIn gives a file unsaved text, until the function that it returns discards that.
func (r *rig) typeIn(name, text string) (discard func()) {
	e := &editor{}
	r.hub.Sync(e, workspace.Document{Path: r.path(name), URI: name, Text: text})
	return func() { r.hub.Closed(e, "") }
}

func (r *rig) report(ctx context.Context, names ...string) language.Report {
	r.t.Helper()
	var paths []string
	for _, name := range names {
		paths = append(paths, r.path(name))
	}
	report, err := r.source().Diagnose(ctx, paths)
	require.NoError(r.t, err)
	return report
}

// errors returns the places of the errors that a whole check of some files finds.
func (r *rig) errors(names ...string) (places []string) {
	r.t.Helper()
	report := r.report(r.t.Context(), names...)
	require.Empty(r.t, report.Partial)
	require.Empty(r.t, report.Unchecked)
	for _, name := range names {
		require.Contains(r.t, report.Checked, r.path(name))
	}
	for _, d := range report.Diagnostics {
		if d.Severity == 1 {
			places = append(places, fmt.Sprintf("%s:%d", r.name(d.Path), d.Line))
		}
	}
	return slices.Compact(places)
}

// question is about the first place of a word in a file.
func (r *rig) question(method language.Method, name, word string) language.Question {
	content, _ := r.hub.Open(r.cfg.Cwd, nil).Read(r.path(name))
	before, _, _ := strings.Cut(strings.TrimPrefix(string(content), "\uFEFF"), word)
	at := position.UTF16.Advance(position.Position{}, before)
	q := language.Question{Method: method, Path: r.path(name), Position: at, Name: word}
	if method == language.Rename {
		q.Name += "2"
	}
	return q
}

var fileURI = lazy.Regexp(`"file:[^"]*"`)

// files returns those that a whole answer names.
func (r *rig) files(method language.Method, name, word string) (names []string) {
	r.t.Helper()
	answer, err := r.source().Ask(r.t.Context(), r.question(method, name, word))
	require.NoError(r.t, err)
	require.Empty(r.t, answer.Partial)
	for _, quoted := range fileURI().FindAll(answer.Result, -1) {
		var name string
		require.NoError(r.t, json.Unmarshal(quoted, &name))
		names = append(names, r.name(uri.MustParse(name).FsPath()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
