package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/internal/base/wake"
	"agentls/session/checkpoint"
	"agentls/session/comments"
	"agentls/session/tasks"
	"agentls/session/terminals"
	"agentls/session/workspace"
	"agentls/session/writer"
	"agentls/terminal"
)

var errClosing = problem.Busy.Errorf("the server is stopping; try again")

// Manager opens sessions when they are needed, and closes them when nothing holds them.
type Manager struct {
	// Terminals are the person's, which clients host.
	Terminals *terminals.Registry
	// Env is the server's own, for what it does with no client. It may be nil.
	Env environ.Env
	// Tasks has all that runs, waits or has work to land.
	Tasks *tasks.Board
	// Findings are the reviewers', in the open sessions.
	Findings comments.Board

	store       Store
	providers   Providers
	runner      *terminal.Runner
	hub         *workspace.Hub
	policyDir   string
	activity    activity
	watchers    wake.Watchers // Of the list of sessions.
	checkpoints checkpoint.Keeper
	writer      *writer.Writer

	// saving lets one timed save or delete use the database at a time. The others wait here, and not
	// under their session's lock, where they would hold up drafts.
	saving sync.Mutex
	// opening is held, by session id, over the disk work of opening or closing that one session.
	opening guarded.Keys
	open    guarded.Value[openSessions]
}

// openSessions are by id. The map is nil once the manager has closed.
type openSessions map[string]*Session

// NewManager returns a manager. Its caller closes the arguments, after the manager.
func NewManager(store Store, providers Providers, runner *terminal.Runner) *Manager {
	m := &Manager{store: store, providers: providers, runner: runner, hub: workspace.NewHub()}
	m.policyDir = settings.PolicyDir()
	m.open.With(func(open *openSessions) { *open = openSessions{} })
	m.activity.ctx, m.activity.stop = context.WithCancel(context.Background())
	m.Tasks = tasks.NewBoard(store, taskManager{m})
	m.Terminals = m.newTerminals()
	m.writer = writer.New(store, &m.checkpoints)
	m.hub.ReportSaves(&m.checkpoints)
	m.hub.ReportTouches(m.followComments)
	m.recoverFiles()
	return m
}

// Hub returns the place where editors keep their open documents.
func (m *Manager) Hub() *workspace.Hub { return m.hub }

// Acquire returns a session, which stays open until the caller releases it.
func (m *Manager) Acquire(id string) (*Session, error) {
	defer m.opening.Lock(id)()
	if s := m.find(id); s != nil {
		s.holds.Add(1)
		return s, nil
	}
	if guarded.Get(&m.open, func(open *openSessions) bool { return *open == nil }) {
		return nil, errClosing
	}
	s, err := m.load(id)
	if err != nil {
		return nil, err
	}
	s.holds.Add(1)
	err = m.open.Try(func(open *openSessions) error {
		if *open == nil {
			return errClosing
		}
		(*open)[id] = s
		return nil
	})
	if err != nil {
		s.state.With((*locked).retire)
		return nil, err
	}
	return s, nil
}

func (m *Manager) load(id string) (_ *Session, err error) {
	unlock, err := m.store.Lock(id)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			unlock()
		}
	}()
	record, err := m.store.Load(id)
	if err != nil {
		return nil, err
	}
	items, hasMore, err := m.store.Items(id, "", defaultPage)
	if err != nil {
		return nil, err
	}
	resumed, err := m.writer.Resume(id, m.hub.Open(record.Session.Cwd, nil))
	if err != nil {
		return nil, err
	}
	s := m.newSession(record)
	s.unlock = sync.OnceFunc(unlock)
	s.state.With(func(l *locked) {
		l.view.Items, l.view.HasMore = items, hasMore
		l.recover(resumed)
		m.Findings.Post(id, s.cwd, l.view.Comments)
		l.task.Post()
	})
	return s, nil
}

// Release gives up one hold on the session. The last one saves and closes it.
func (s *Session) Release() {
	m := s.manager
	defer m.opening.Lock(s.id)()
	if s.holds.Add(-1) > 0 || m.find(s.id) != s {
		return
	}
	s.state.With(func(l *locked) {
		l.saveOrWarn()
		// What could not be saved lives only here, so such a session stays open.
		if !l.unsaved.failing {
			l.retire()
		}
	})
}

// retire hands the session back to the store, where another process may open it.
func (l *locked) retire() {
	s := l.session
	s.stop()
	l.unsaved.retired = true
	l.task.Close()
	s.manager.Findings.Post(s.id, s.cwd, nil)
	s.unlock()
	s.manager.open.With(func(open *openSessions) { delete(*open, s.id) })
}

// halt ends the session's work and waits for it.
func (s *Session) halt() {
	s.state.With(func(*locked) { s.stop() }) // Under the lock, so that no prompt is half accepted.
	s.goroutines.Wait()
}

// Close interrupts all work and saves every session.
func (m *Manager) Close() {
	var all openSessions
	m.open.With(func(open *openSessions) { all, *open = *open, nil })
	for _, s := range all {
		s.halt()
		s.state.With(func(l *locked) {
			l.saveOrWarn()
			l.retire()
		})
	}
	m.activity.stop()
	m.activity.goroutines.Wait()
	m.checkpoints.Close()
}

// find returns a session if it is open.
func (m *Manager) find(id string) *Session {
	return guarded.Get(&m.open, func(open *openSessions) *Session { return (*open)[id] })
}

func (m *Manager) openSessions() []*Session {
	return guarded.Get(&m.open, func(open *openSessions) []*Session { return slices.Collect(maps.Values(*open)) })
}
