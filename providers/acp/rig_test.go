package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/commands"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/session/terminals"
	"agentls/session/workspace"
	"agentls/terminal"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "fake" {
		runFake(os.Args[2])
		return
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
	goleak.VerifyTestMain(m)
}

// hostOnly is a session.Providers with no native agent.
type hostOnly struct {
	session.Providers
	host  *Host
	ended *atomic.Pointer[error]
}

func (h hostOnly) Agent(cfg config.Config) (session.Agent, error) {
	agent, err := h.host.Agent(cfg)
	if err != nil {
		return nil, err
	}
	return endings{agent.(session.HostedAgent), h.ended}, nil
}

func (h hostOnly) SetupOptions(context.Context, config.Config) []state.SetupOption { return nil }
func (h hostOnly) HostedAgents(cfg config.Config) []state.Choice                   { return h.host.Agents(cfg) }
func (h hostOnly) Delegate(cfg config.Config) (terminals.Program, error) {
	return terminals.Program{Argv: cfg.Settings.Delegate.Command}, nil
}

// endings is an agent that tells a test how each run has ended.
type endings struct {
	session.HostedAgent
	latest *atomic.Pointer[error]
}

func (e endings) Run(ctx context.Context, turn *session.Turn) error {
	err := e.HostedAgent.Run(ctx, turn)
	e.latest.Store(&err)
	return err
}

// rig is the server's inside: real sessions, store and processes, without the wire.
type rig struct {
	t         testing.TB
	home, cwd string
	env       environ.Env
	host      *Host
	manager   *session.Manager
	close     func()
	// extend, if it is set, adds to the providers of the next start.
	extend func(hostOnly, *terminal.Runner) session.Providers
	ended  atomic.Pointer[error] // How the latest run of an agent has ended.
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, home: t.TempDir(), cwd: workspace.RealPath(t.TempDir())}
	r.env = environ.Env{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash", "GORACE=atexit_sleep_ms=0"}
	r.start()
	t.Cleanup(func() { r.close() })
	return r
}

// newFakeRig has custom:fake as its agent, with a fault, and custom:other without.
// They run outside the sandbox, so that the process ids which they tell are this host's.
func newFakeRig(t testing.TB, fault string, more ...string) *rig {
	r := newRig(t)
	self, err := os.Executable()
	require.NoError(t, err)
	r.configure(fmt.Sprintf("agent = 'custom:fake'\n[agents.other]\nsandbox = false\ncommand = [%q, 'fake', '']\n"+
		"[agents.fake]\nsandbox = false\ncommand = [%[1]q, 'fake', %q]\n%s",
		self, fault, strings.Join(more, "\n")))
	return r
}

func (r *rig) start() {
	db, err := store.Open(r.env.DataDir())
	require.NoError(r.t, err)
	runner := terminal.NewRunner(r.home)
	r.host = NewHost(runner, "test")
	r.host.timeouts.cancel = testbed.Patience
	var providers session.Providers = hostOnly{host: r.host, ended: &r.ended}
	if r.extend != nil {
		providers = r.extend(providers.(hostOnly), runner)
	}
	r.manager = session.NewManager(db, providers, runner)
	r.close = sync.OnceFunc(func() {
		r.manager.Close()
		r.host.Close()
		runner.Close()
		require.NoError(r.t, db.Close())
	})
}

func (r *rig) restart() {
	r.close()
	r.start()
}

func (r *rig) configure(toml string) { r.write(filepath.Join(r.env.ConfigDir(), "config.toml"), toml) }

func (r *rig) path(name string) string { return filepath.Join(r.cwd, name) }

func (r *rig) write(path, content string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
}

func (r *rig) read(name string) string {
	content, err := os.ReadFile(r.path(name))
	require.NoError(r.t, err)
	return string(content)
}

func (r *rig) processes() int {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	return len(r.host.processes)
}

// window is a client that is attached to a session.
type window struct {
	*session.Session
	t            testing.TB
	input        commands.Commands
	client       *client.Client
	subscription *session.Subscription
	woken        chan struct{}
	view         state.Snapshot
}

func (r *rig) open() *window {
	s, err := r.manager.Create(r.cwd, config.Chosen{})
	require.NoError(r.t, err)
	defer s.Release()
	return r.attach(s.ID())
}

func (r *rig) attach(id string) *window {
	s, err := r.manager.Acquire(id)
	require.NoError(r.t, err)
	defer s.Release()
	w := &window{Session: s, t: r.t, input: commands.New(r.manager), client: &client.Client{Env: r.env}, woken: make(chan struct{}, 1)}
	w.subscription, w.view, err = s.Attach(w.client, 0, func() {
		select {
		case w.woken <- struct{}{}:
		default:
		}
	})
	require.NoError(r.t, err)
	return w
}

func (w *window) await(what string, holds func() bool) {
	w.t.Helper()
	for timeout := time.After(3 * testbed.Patience); ; {
		if update, ok := w.subscription.Take(); ok {
			w.view.Reduce(update)
		}
		if holds() {
			return
		}
		select {
		case <-w.woken:
		case <-timeout:
			w.t.Fatalf("waited in vain for %s in %s", what, w)
		}
	}
}

func (w *window) String() string {
	shown, _ := json.Marshal([]any{w.view.Items, w.view.Approvals})
	return tail(strings.ReplaceAll(string(shown), `{"id"`, "\n{\"id\""), 6000)
}

func (w *window) send(lines ...string) state.Sent {
	w.t.Helper()
	sent, err := w.input.Send(w.Session, w.client, session.Prompt{Text: strings.Join(lines, "\n")})
	require.NoError(w.t, err)
	return sent
}

// finish waits for the end of the turn, and returns what follows its prompt.
func (w *window) finish() (items []state.Item) {
	w.t.Helper()
	w.await("the end of the turn", func() bool { return w.view.Session.Status != state.SessionRunning })
	require.Empty(w.t, w.view.Approvals, "%s", w)
	for i, item := range w.view.Items {
		if item.Kind == state.ItemUser {
			items = w.view.Items[i+1:]
		}
	}
	return items
}

// turn returns the text of all that answers a prompt.
func (w *window) turn(lines ...string) string {
	w.t.Helper()
	w.send(lines...)
	return textOf(w.finish())
}

func textOf(items []state.Item, kinds ...state.ItemKind) (text string) {
	for _, item := range items {
		if len(kinds) == 0 || slices.Contains(kinds, item.Kind) {
			text += item.Text
		}
	}
	return strings.TrimSpace(text)
}

func (w *window) awaitText(text string) {
	w.t.Helper()
	w.await(text, func() bool { return strings.Contains(textOf(w.view.Items, state.ItemAssistant), text) })
}

func (w *window) approval() state.Approval {
	w.t.Helper()
	w.await("an approval", func() bool { return w.view.Session.Status != state.SessionRunning })
	require.Len(w.t, w.view.Approvals, 1, "%s", w)
	return w.view.Approvals[0]
}

func (w *window) answer(optionID string) state.Approval {
	w.t.Helper()
	approval := w.approval()
	require.NoError(w.t, w.Respond(approval.ID, state.Answer{OptionID: optionID}))
	return approval
}

func (w *window) choices(text string) (texts []string) {
	for _, choice := range w.input.Complete(w.t.Context(), w.Session, w.client, text).Choices {
		texts = append(texts, choice.Text)
	}
	return texts
}

// answerAll gives one answer to each question of a turn. It returns the turn's text, and the questions.
func (w *window) answerAll(optionID string, lines ...string) (text string, asked []state.Approval) {
	w.t.Helper()
	w.send(lines...)
	for {
		w.await("a question or the end", func() bool { return w.view.Session.Status != state.SessionRunning })
		if len(w.view.Approvals) == 0 {
			return textOf(w.finish()), asked
		}
		asked = append(asked, w.view.Approvals[0])
		require.NoError(w.t, w.Respond(w.view.Approvals[0].ID, state.Answer{OptionID: optionID}))
	}
}
