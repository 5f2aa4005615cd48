package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"agentls/internal/base/environ"
	"agentls/internal/base/random"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/commands"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

var errInjected = errors.New("an injected fault")

// faults is a database driver that fails the statements numbered from first to last.
type faults struct {
	path               string
	count, first, last atomic.Int64
}

func (f *faults) Driver() driver.Driver { return &sqlite.Driver{} }

func (f *faults) Connect(context.Context) (driver.Conn, error) {
	conn, err := f.Driver().Open(f.path + "?_pragma=foreign_keys(1)")
	return faultyConn{conn, f}, err
}

func (f *faults) next() error {
	if n := f.count.Add(1); f.first.Load() <= n && n <= f.last.Load() {
		return errInjected
	}
	return nil
}

type faultyConn struct {
	driver.Conn
	faults *faults
}

func (c faultyConn) Prepare(query string) (driver.Stmt, error) {
	if strings.HasPrefix(query, "PRAGMA synchronous") {
		query = "PRAGMA synchronous = OFF" // For speed.
	}
	statement, err := c.Conn.Prepare(query)
	if query == "ROLLBACK" || strings.HasPrefix(query, "PRAGMA") { // These need no disk.
		return statement, err
	}
	return faultyStatement{statement, c.faults}, err
}

type faultyStatement struct {
	driver.Stmt
	faults *faults
}

func (s faultyStatement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if err := s.faults.next(); err != nil {
		return nil, err
	}
	return s.Stmt.(driver.StmtExecContext).ExecContext(ctx, args)
}

func (s faultyStatement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if err := s.faults.next(); err != nil {
		return nil, err
	}
	return s.Stmt.(driver.StmtQueryContext).QueryContext(ctx, args)
}

func openFaulty(t *testing.T) (*Store, *faults) {
	s := open(t, t.TempDir())
	require.NoError(t, s.Close())
	f := &faults{path: s.path}
	s.db, s.statements = sql.OpenDB(f), map[string]*sql.Stmt{}
	s.db.SetMaxOpenConns(1)
	return s, f
}

// builder is an agent that asks to run a command, writes a file and says so.
type builder struct{ session.Providers }

func (b builder) Agent(config.Config) (session.Agent, error)         { return b, nil }
func (builder) Models(context.Context, config.Config) []state.Choice { return nil }
func (builder) Model(config.Config) (string, error)                  { return "test/builder", nil }

func (builder) Run(ctx context.Context, turn *session.Turn) error {
	if err := turn.Record(history.Message{Role: history.RoleAssistant, Calls: []history.Call{{ID: turn.ID}}}); err != nil {
		return err
	}
	run := turn.StartTool(state.Tool{Name: "shell"})
	if _, err := run.Authorize(ctx, session.Request{Actions: []policy.Action{{Kind: policy.Shell, Target: "make"}}}); err != nil {
		return err
	}
	if _, err := turn.Edits.Apply(ctx, workspace.Edit{Path: turn.Files.Resolve(turn.ID), After: []byte("new"), Created: true}); err != nil {
		return err
	}
	turn.Stream(state.ItemAssistant).Write("built")
	return turn.Record(history.Message{Role: history.RoleTool, CallID: turn.ID})
}

// person uses one session, and remembers what they were told.
type person struct {
	t       *testing.T
	manager *session.Manager
	client  *client.Client
	id      string
	told    []string
	sent    []string // The items of the prompts that were acknowledged.
	draft   string
}

func (p *person) ok(err error) bool {
	if err != nil {
		require.ErrorIs(p.t, err, errInjected)
		p.told = append(p.told, err.Error())
	}
	return err == nil
}

// turn opens the session, sends a prompt, allows what it asks, and does more before leaving.
func (p *person) turn(more func(s *session.Session)) (view state.Snapshot) {
	s, err := p.manager.Acquire(p.id)
	if !p.ok(err) {
		return view
	}
	defer s.Release()
	woken := make(chan struct{}, 1)
	subscription, view, err := s.Attach(p.client, 0, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	if !p.ok(err) {
		return view
	}
	defer subscription.Close()
	catchUp := func() {
		if update, ok := subscription.Take(); ok {
			view.Reduce(update)
		}
	}
	if sent, err := commands.New(p.manager).Send(s, p.client, session.Prompt{Text: "build", MessageID: fmt.Sprint(len(p.sent)), Force: true}); p.ok(err) {
		p.sent = append(p.sent, sent.ItemID)
	}
	for catchUp(); view.Session.Status != state.SessionIdle; catchUp() {
		for _, approval := range view.Approvals {
			if !p.ok(s.Respond(approval.ID, state.Answer{OptionID: state.OptionAllowAlways})) {
				require.NoError(p.t, s.Respond(approval.ID, state.Answer{OptionID: state.OptionAllow}))
			}
		}
		select {
		case <-woken:
		case <-time.After(testbed.Patience):
			p.t.Fatalf("the turn never ended: %+v", view)
		}
	}
	more(s)
	catchUp()
	p.told = append(p.told, fmt.Sprint(view.Items, view.Session.Warnings))
	return view
}

func (p *person) doEverything(cwd string) {
	s, err := p.manager.Create(cwd, config.Chosen{})
	if !p.ok(err) {
		return
	}
	defer s.Release()
	p.id = s.ID()
	p.turn(func(s *session.Session) {
		if _, err := s.UpdateDraft(p.client, 1, state.Draft{Text: "half a thought"}, false); p.ok(err) {
			p.draft = "half a thought"
		}
		p.ok(errorOf(s.PromptHistory("", false, 0)))
		p.ok(errorOf(s.Export()))
		p.ok(errorOf(s.Changes(p.client)))
		p.ok(errorOf(p.manager.Trust(p.client, cwd, "")))
		p.ok(errorOf(p.manager.List(session.Filter{Cwd: cwd, Query: "built"})))
		if info, err := s.Fork(random.ID(), ""); p.ok(err) {
			if fork, err := p.manager.Acquire(info.ID); p.ok(err) {
				if wait, err := fork.Undo(p.client); p.ok(err) {
					// An earlier fault may have left nothing to undo.
					p.told = append(p.told, fmt.Sprint(errorOf(wait())))
				}
				if items, _, err := fork.Items("", 0); p.ok(err) {
					p.told = append(p.told, fmt.Sprint(items))
				}
				p.ok(fork.Delete(p.client))
				fork.Release()
			}
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

// The statements are counted in the driver, so that those of a new feature fail too.
func TestEachStatementFailsInTurn(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	stride := testbed.Number(t, "AGENTLS_TEST_STRIDE", 6) // The soak leaves none out.
	s, f := openFaulty(t)
	n := 1 + testbed.Seeded(t).IntN(stride)
	for ; failStatements(t, s, f, n, n); n += stride {
		failStatements(t, s, f, n, math.MaxInt32)
	}
	t.Logf("the scenario has fewer than %d statements", n)
	require.Greater(t, n, 50)
	require.NoError(t, s.read(func(q *script) {
		require.Equal(t, []string{"ok"}, column[string](q, "PRAGMA integrity_check"))
	}))
}

// failStatements reports whether there were that many.
func failStatements(t *testing.T, s *Store, f *faults, first, last int) (reached bool) {
	cwd, when := t.TempDir(), fmt.Sprintf("with statements %d to %d failing", first, last)
	runner := terminal.NewRunner(cwd)
	defer runner.Close()
	p := &person{t: t, manager: session.NewManager(s, builder{}, runner), client: &client.Client{Env: environ.Env{"HOME=" + t.TempDir()}}}
	f.count.Store(0)
	f.first.Store(int64(first))
	f.last.Store(int64(last))
	p.doEverything(cwd)
	reached = f.count.Load() >= int64(first)
	f.last.Store(0)
	p.manager.Close()
	told := slices.ContainsFunc(p.told, func(text string) bool { return strings.Contains(text, errInjected.Error()) })
	require.Equal(t, reached, told, "%s, the person was told %q", when, p.told)
	if p.id == "" {
		return reached
	}

	p.manager = session.NewManager(s, builder{}, runner)
	defer p.manager.Close()
	view := p.turn(func(*session.Session) {})
	require.Equal(t, "built", view.Items[len(view.Items)-1].Text, when)
	require.Equal(t, p.draft, view.Draft.Text, when)
	for _, id := range p.sent {
		require.GreaterOrEqual(t, view.ItemIndex(id), 0, "%s, a prompt was lost", when)
	}
	return reached
}

func TestAPanicInAWriteLeavesNoTransactionOpen(t *testing.T) {
	s := open(t, t.TempDir())
	require.Panics(t, func() { _ = s.write(false, func(*script) { panic("oops") }) })
	require.NoError(t, s.Save(record(state.Session{ID: "a"})))
}
