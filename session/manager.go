package session

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
	"agentls/terminal"
)

// Manager opens sessions when they are needed, and closes them when nothing holds them.
type Manager struct {
	store       Store
	providers   Providers
	runner      *terminal.Runner
	hub         *workspace.Hub
	policyDir   string
	activity    activity
	watchers    watchers
	terminals   terminals
	externals   externals
	checkpoints checkpoint.Keeper
	writer      *writer.Writer
	// saving is where timed saves wait for each other, so that none holds its session's lock meanwhile.
	saving sync.Mutex

	mu     sync.Mutex // Locked before any session's.
	open   map[string]*Session
	closed bool
}

// NewManager returns a manager. Its caller closes the arguments, after the manager.
func NewManager(store Store, providers Providers, runner *terminal.Runner) *Manager {
	m := &Manager{
		store: store, providers: providers, runner: runner, hub: workspace.NewHub(),
		policyDir: settings.PolicyDir(), open: map[string]*Session{},
	}
	m.writer = writer.New(store, &m.checkpoints)
	m.hub.ReportSaves(&m.checkpoints)
	m.resumeWrites()
	checkpoint.Salvage(m.scratch(), m.keepSalvaged)
	return m
}

// Hub returns the place where editors keep their open documents.
func (m *Manager) Hub() *workspace.Hub { return m.hub }

// Create starts a session in a folder. The caller must release it.
func (m *Manager) Create(cwd string, chosen Chosen) (*Session, error) {
	return m.createIn(newID(), cwd, chosen)
}

// has reports whether a session is stored. A store that fails is reported by whatever saves next.
func (m *Manager) has(id string) bool {
	_, err := m.store.Load(id)
	return err == nil
}

func (m *Manager) createIn(id, cwd string, chosen Chosen) (*Session, error) {
	cwd, err := realFolder(cwd)
	if err != nil {
		return nil, err
	}
	return m.create(Record{Session: state.Session{ID: id, Cwd: cwd}, Chosen: chosen})
}

func (m *Manager) create(record Record) (*Session, error) {
	if err := record.Chosen.Check(); err != nil {
		return nil, err
	}
	info := &record.Session
	info.Status, info.CreatedAt, info.UpdatedAt = state.SessionIdle, now(), now()
	if err := m.store.Save(Batch{Record: record}); err != nil {
		return nil, err
	}
	return m.Acquire(info.ID)
}

// Acquire returns a session, which stays open until the caller releases it.
func (m *Manager) Acquire(id string) (*Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, problem.Busy.Errorf("the server is stopping; try again")
	}
	s, open := m.open[id]
	if !open {
		var err error
		if s, err = m.load(id); err != nil {
			return nil, err
		}
		m.open[id] = s
	}
	s.users.Add(1)
	return s, nil
}

func (m *Manager) load(id string) (*Session, error) {
	unlock, err := m.store.Lock(id)
	if err != nil {
		return nil, err
	}
	record, err := m.store.Load(id)
	view := state.Snapshot{Session: record.Session, Draft: record.Draft}
	if err == nil {
		view.Items, view.HasMore, err = m.store.Items(id, "", defaultPage)
	}
	var resumed writer.Resumed
	if err == nil {
		resumed, err = m.writer.Resume(id, m.hub.Open(record.Session.Cwd, nil))
	}
	if err != nil {
		unlock()
		return nil, err
	}
	s := &Session{
		manager: m, id: id, cwd: record.Session.Cwd, unlock: sync.OnceFunc(unlock), view: view,
		chosen: record.Chosen, grants: record.Grants, notes: record.Notes, bufferEdits: record.BufferEdits, head: record.Head,
		usageBefore: record.UsageBefore,
		link:        record.Link,
		origin:      record.Session.Folder(), worktree: record.Worktree, applied: record.Applied,
		subscribers: map[*Subscription]struct{}{}, unsaved: unsaved{items: map[string]bool{}},
		approvals: map[string]*approval{}, commands: map[string]context.CancelFunc{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recover(record.OpenNotes)
	if text := listed("Put back as they were", resumed.Restored) + listed("Left as they are; /recover has their earlier versions", resumed.Left); text != "" {
		s.notice("", state.ItemDone, "The server stopped in the midst of changing files."+text)
	}
	return s, nil
}

// Release gives up one hold on the session. The last one saves and closes it.
func (s *Session) Release() {
	m := s.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.users.Add(-1) > 0 || m.open[s.id] != s {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// What could not be saved lives only here, so such a session stays open.
	if s.saveOrWarn(); !s.unsaved.failing {
		s.retire()
		delete(m.open, s.id)
	}
}

// retire hands the session back to the store, where another process may open it.
func (s *Session) retire() {
	s.stop()
	s.unsaved.retired = true
	s.unlock()
}

// halt ends the session's work and waits for it. It takes the lock.
func (s *Session) halt() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.work.Wait()
}

// Close interrupts all work and saves every session.
func (m *Manager) Close() {
	m.mu.Lock()
	open := m.open
	m.open, m.closed = nil, true
	m.mu.Unlock()
	for _, s := range open {
		s.halt()
		s.mu.Lock()
		s.saveOrWarn()
		s.retire()
		s.mu.Unlock()
	}
	m.checkpoints.Close()
}

func (m *Manager) openSessions() []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.open))
}

// realFolder resolves links, so that one folder has one name for its sessions, rules and trust.
func realFolder(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", problem.InvalidParams.Errorf("cannot work in %s: %v", path, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", problem.InvalidParams.Errorf("cannot work in %s: it is not a folder", path)
	}
	return resolved, nil
}
