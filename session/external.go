package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

const maxExternals = 100

// externals are agents that run as programs of their own, in memory only. The newest is last.
type externals struct {
	mu  sync.Mutex
	all []external
}

type external struct {
	state.Session
	// prompt is the headline of a delegate's first prompt, until a report of that gives ownID, the program's id for its session.
	prompt, ownID string
}

// Report takes a hook's word on an agent's own program.
func (m *Manager) Report(report state.Report) error {
	if !slices.Contains([]state.SessionStatus{state.SessionRunning, state.SessionWaiting, state.SessionIdle, state.SessionEnded}, report.Status) {
		return problem.InvalidParams.Errorf("unknown status %q; use running, waiting, idle or ended", report.Status)
	}
	policy, err := settings.LoadPolicy(m.policyDir)
	if err != nil {
		return err
	}
	if !policy.AllowHooks {
		return problem.Forbidden.Errorf("this machine's policy does not allow hooks; ask its administrator")
	}
	m.putExternal(report, "")
	return nil
}

// putExternal takes the prompt of a delegate that is about to start.
func (m *Manager) putExternal(report state.Report, prompt string) {
	defer m.watchers.notify()
	e := &m.externals
	e.mu.Lock()
	defer e.mu.Unlock()
	entry := external{prompt: headline(prompt), Session: state.Session{
		ID: report.ID, Agent: headline(report.Agent), Cwd: report.Cwd, External: true, CreatedAt: now(),
	}}
	if cwd, err := realFolder(report.Cwd); err == nil {
		entry.Cwd = cwd
	}
	i := e.index(report.ID)
	if i < 0 && prompt == "" {
		i = slices.IndexFunc(e.all, func(other external) bool {
			return other.prompt != "" && other.prompt == headline(report.Title) && other.Agent == entry.Agent && other.Status != state.SessionEnded
		})
	}
	if i >= 0 {
		entry = e.all[i]
		entry.prompt, entry.ownID = "", report.ID
		e.all = slices.Delete(e.all, i, i+1)
	}
	entry.Title, entry.Status, entry.UpdatedAt = cmp.Or(entry.Title, headline(report.Title)), report.Status, now()
	e.all = append(e.all[max(0, len(e.all)-maxExternals+1):], entry)
}

// endExternal marks a delegate whose terminal has closed.
func (m *Manager) endExternal(id string) {
	e := &m.externals
	e.mu.Lock()
	defer e.mu.Unlock()
	if i := e.index(id); i >= 0 {
		e.all[i].Status, e.all[i].UpdatedAt = state.SessionEnded, now()
		m.watchers.notify()
	}
}

func (e *externals) index(id string) int {
	return slices.IndexFunc(e.all, func(entry external) bool { return entry.ID == id || entry.ownID != "" && entry.ownID == id })
}

// ListAll is List with the agents that run as programs of their own.
func (m *Manager) ListAll(filter Filter) ([]state.Session, error) {
	sessions, err := m.List(filter)
	if cwd, err := realFolder(filter.Cwd); filter.Cwd != "" && err == nil {
		filter.Cwd = cwd
	}
	m.externals.mu.Lock()
	defer m.externals.mu.Unlock()
	for _, entry := range m.externals.all {
		entry.Title = cmp.Or(entry.Title, entry.Agent)
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(entry.Title), word) }
		// A delegate starts where its terminal is, which is often a subfolder.
		below, _ := filepath.Rel(cmp.Or(filter.Cwd, entry.Cwd), entry.Cwd)
		if filepath.IsLocal(below) && !slices.ContainsFunc(strings.Fields(strings.ToLower(filter.Query)), lacks) {
			sessions = append(sessions, entry.Session)
		}
	}
	slices.SortStableFunc(sessions, func(a, b state.Session) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return sessions[:min(len(sessions), pageSize(filter.Limit))], err
}

// showExternal goes to the terminal of an agent's own program. It reports false if id names none. It takes the lock.
func (s *Session) showExternal(id string) (bool, error) {
	m := s.manager
	m.externals.mu.Lock()
	known := m.externals.index(id) >= 0
	m.externals.mu.Unlock()
	if !known {
		return false, nil
	}
	t := m.terminals.first(func(t *hosted) bool { return t.id == id })
	if t == nil {
		return true, problem.NoTerminal.Errorf("that agent is a program of its own, and its terminal is closed or not one of ours")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.askHost(func(ctx context.Context) error { return t.owner.Host.Focus(ctx, t.terminalID) })
	return true, nil
}
