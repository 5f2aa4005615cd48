package session

import (
	"cmp"
	"slices"
	"sync"

	"agentls/session/state"
)

// List returns the sessions that hold anything, newest first.
func (m *Manager) List(filter Filter) ([]state.Session, error) {
	if cwd, err := realFolder(filter.Cwd); filter.Cwd != "" && err == nil {
		filter.Cwd = cwd
	}
	filter.Limit = pageSize(filter.Limit)
	var unused []state.Session
	for _, s := range m.openSessions() {
		s.mu.Lock()
		s.saveOrWarn()
		if filter.Unused && filter.Query == "" && cmp.Or(filter.Cwd, s.origin) == s.origin && len(s.subscribers) > 0 && s.unused() {
			unused = append(unused, s.view.Session)
		}
		s.mu.Unlock()
	}
	sessions, err := m.store.List(filter)
	sessions = mergeNewest(sessions, unused, filter.Limit)
	for i, info := range sessions {
		// A crash leaves a session marked as running until it is opened.
		if info.Status == state.SessionIdle {
			continue
		}
		if s, err := m.Acquire(info.ID); err == nil {
			sessions[i] = s.Info()
			s.Release()
		}
	}
	return sessions, err
}

// mergeNewest adds those of more that a list lacks, and keeps the newest.
func mergeNewest(list, more []state.Session, limit int) []state.Session {
	for _, info := range more {
		if !slices.ContainsFunc(list, func(listed state.Session) bool { return listed.ID == info.ID }) {
			list = append(list, info)
		}
	}
	slices.SortStableFunc(list, func(a, b state.Session) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return list[:min(len(list), limit)]
}

// unused reports whether the session holds nothing, so that it is listed only while a client has it.
func (s *Session) unused() bool {
	return s.view.Session.Title == "" && s.view.Draft.Empty() &&
		!slices.ContainsFunc(s.view.Items, func(item state.Item) bool { return item.Kind == state.ItemUser })
}

// watchers are told when the list of sessions may have changed.
type watchers struct {
	wakes sync.Map // Of *func().
}

// Watch calls wake, which must not block, whenever the list of sessions may have changed.
func (m *Manager) Watch(wake func()) (stop func()) {
	m.watchers.wakes.Store(&wake, nil)
	return func() { m.watchers.wakes.Delete(&wake) }
}

func (w *watchers) notify() {
	for wake := range w.wakes.Range {
		(*wake.(*func()))()
	}
}
