package session_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/base/found"
	"agentls/internal/base/problem"
	"agentls/providers"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/commands"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/session/terminals"
	"agentls/terminal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// agent is a session.Providers whose one agent is a function.
type agent func(ctx context.Context, turn *session.Turn) error

func (a agent) Run(ctx context.Context, turn *session.Turn) error             { return a(ctx, turn) }
func (a agent) Agent(config.Config) (session.Agent, error)                    { return a, nil }
func (agent) Model(config.Config) (string, error)                             { return "test/model", nil }
func (agent) Models(context.Context, config.Config) []state.Choice            { return nil }
func (agent) SetupOptions(context.Context, config.Config) []state.SetupOption { return nil }

func (agent) Choose(context.Context, config.Config, state.SetupChoice) (string, error) {
	return "", nil
}

func (agent) HostedAgents(config.Config) []state.Choice { return nil }
func (agent) Found(config.Config) []found.File          { return nil }
func (agent) Delegate(cfg config.Config) (terminals.Program, error) {
	return new(providers.Providers).Delegate(cfg)
}

func say(turn *session.Turn, text string) error {
	reply := turn.Stream(state.ItemAssistant)
	reply.Write(text)
	reply.Close()
	return turn.Record(history.Message{Role: history.RoleAssistant, Text: text})
}

func lastPrompt(turn *session.Turn) string {
	history := turn.History()
	return history[len(history)-1].Text
}

func echo(_ context.Context, turn *session.Turn) error { return say(turn, lastPrompt(turn)) }

// askToRun asks for leave to run the prompt as a command, and says what came of it.
func askToRun(ctx context.Context, turn *session.Turn) error {
	run := turn.StartTool(state.Tool{Name: "shell", Kind: state.ToolCommand})
	_, err := run.Authorize(ctx, session.Request{Actions: []policy.Action{{Kind: policy.Shell, Target: lastPrompt(turn)}}})
	if err != nil {
		return say(turn, err.Error())
	}
	return say(turn, "allowed")
}

// faultyStore fails to save while full is set, and for the session that fullFor names.
type faultyStore struct {
	session.Store
	full    atomic.Bool
	fullFor atomic.Value
	before  sync.Map // By session id, a func() to run before its next load or delete.
}

func (f *faultyStore) pause(id string) {
	if wait, found := f.before.LoadAndDelete(id); found {
		wait.(func())()
	}
}

func (f *faultyStore) Load(id string) (session.Record, error) {
	f.pause(id)
	return f.Store.Load(id)
}

func (f *faultyStore) Save(batch session.Batch) error {
	if f.full.Load() || f.fullFor.Load() == batch.Record.Session.ID {
		return errors.New("the disk is full")
	}
	return f.Store.Save(batch)
}

func (f *faultyStore) Delete(ids ...string) error {
	f.pause(ids[0])
	if f.full.Load() {
		return errors.New("the disk is full")
	}
	return f.Store.Delete(ids...)
}

type world struct {
	*session.Manager
	t        testing.TB
	dir, cwd string
	store    *faultyStore
}

func newWorld(t *testing.T, answer agent) *world {
	return openWorld(t, t.TempDir(), t.TempDir(), answer)
}

func openWorld(t testing.TB, dir, cwd string, answer agent) *world {
	db, err := store.Open(dir)
	require.NoError(t, err)
	runner := terminal.NewRunner(dir)
	w := &world{t: t, dir: dir, cwd: cwd, store: &faultyStore{Store: db}}
	w.Manager = session.NewManager(w.store, answer, runner)
	t.Cleanup(func() {
		w.Close()
		runner.Close()
		require.NoError(t, db.Close())
	})
	return w
}

func (w *world) create() *window {
	s, err := w.Create(w.cwd, config.Chosen{})
	require.NoError(w.t, err)
	defer s.Release()
	return w.attach(s.ID())
}

// window is a client with a reducer.
type window struct {
	*session.Session
	t            require.TestingT
	input        commands.Commands
	client       *client.Client
	subscription *session.Subscription
	woken        chan struct{}
	view         state.Snapshot
	changes      []state.Change
	draftSeq     int64
}

func (w *world) attach(id string) *window {
	s, err := w.Acquire(id)
	require.NoError(w.t, err)
	defer s.Release()
	v := &window{Session: s, t: w.t, input: commands.New(w.Manager), woken: make(chan struct{}, 1)}
	v.reconnect(environ.Env{"HOME=" + w.dir})
	return v
}

// connect makes the window another client's. A client is never changed, since work that it began may still read it.
func (v *window) connect(c *client.Client) {
	subscription, view, err := v.Attach(c, 0, func() {
		select {
		case v.woken <- struct{}{}:
		default:
		}
	})
	require.NoError(v.t, err)
	if v.subscription != nil {
		v.subscription.Close()
	}
	v.client, v.subscription, v.view = c, subscription, view
}

func (v *window) reconnect(env environ.Env) { v.connect(&client.Client{Env: env}) }

func (v *window) setenv(name, value string) { v.reconnect(v.client.Env.With(name, value)) }

func (v *window) Send(from *client.Client, prompt session.Prompt) (state.Sent, error) {
	return v.input.Send(v.Session, from, prompt)
}

func (v *window) Complete(ctx context.Context, from *client.Client, text string) state.Completions {
	return v.input.Complete(ctx, v.Session, from, text)
}

func (v *window) catchUp() state.Snapshot {
	if update, ok := v.subscription.Take(); ok {
		v.view.Reduce(update)
		v.changes = append(v.changes, update.Changes...)
	}
	return v.view
}

func (v *window) await(holds func(state.Snapshot) bool) state.Snapshot {
	for giveUp := time.After(time.Minute); !holds(v.catchUp()); {
		select {
		case <-v.woken:
		case <-giveUp:
			require.FailNow(v.t, "the state never came", "%+v", v.view)
		}
	}
	return v.view
}

func (v *window) awaitIdle() state.Snapshot {
	return v.await(func(s state.Snapshot) bool { return s.Session.Status == state.SessionIdle })
}

func (v *window) awaitApproval() state.Approval {
	return v.await(func(s state.Snapshot) bool { return len(s.Approvals) > 0 }).Approvals[0]
}

func (v *window) write(text string) {
	v.draftSeq++
	_, err := v.UpdateDraft(v.client, v.draftSeq, state.Draft{Text: text, Version: v.view.Draft.Version}, false)
	require.NoError(v.t, err)
}

func (v *window) trySubmit(prompt session.Prompt) (state.Sent, error) {
	v.draftSeq++
	prompt.DraftSeq = new(v.draftSeq)
	return v.Send(v.client, prompt)
}

func (v *window) submit(text string) state.Sent {
	sent, err := v.trySubmit(session.Prompt{Text: text})
	require.NoError(v.t, err)
	return sent
}

// turn submits text and returns the last item's text once the session is idle.
func (v *window) turn(text string) string {
	v.submit(text)
	items := v.awaitIdle().Items
	return items[len(items)-1].Text
}

func transcript(snapshot state.Snapshot) (lines []string) {
	for _, item := range snapshot.Items {
		lines = append(lines, string(item.Kind)+" "+string(item.Status)+": "+item.Text)
	}
	return lines
}

func reason(err error) problem.Reason {
	problem, _ := errors.AsType[problem.Problem](err)
	return problem.Reason
}
