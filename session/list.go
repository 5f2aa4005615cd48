package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/problem"
	"agentls/internal/base/wake"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/tasks"
)

// List returns the sessions that hold anything, newest first.
func (m *Manager) List(filter Filter) ([]state.Session, error) {
	filter = filter.settled()
	var unused []state.Session
	for _, s := range m.openSessions() {
		wanted := filter.Unused && filter.Query == "" && cmp.Or(filter.Cwd, s.origin) == s.origin
		s.state.With(func(l *locked) {
			l.saveOrWarn()
			if wanted && len(l.subscribers) > 0 && l.unused() {
				unused = append(unused, l.view.Session)
			}
		})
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

// Latest returns the id of the session that the person would continue in a folder. unused is as in Filter.
// Work in the background is always newer than the session that started it, and has another mode and other files.
func (m *Manager) Latest(cwd string, unused bool) (string, error) {
	for _, limit := range []int{1, maxPage} {
		sessions, err := m.List(Filter{Cwd: cwd, Limit: limit, Unused: unused})
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(sessions, m.takenUp); i >= 0 {
			return sessions[i].ID, nil
		}
	}
	return "", problem.SessionNotFound.Errorf("there is no session to continue in %s", cwd)
}

// takenUp reports whether the person has started a session themselves, or has since written in it.
func (m *Manager) takenUp(info state.Session) bool {
	if info.StartedBy == "" {
		return true
	}
	record, err := m.store.Load(info.ID) // List has saved it.
	return err == nil && (!tasks.LeftAlone(record.Values) || !record.Draft.Empty())
}

// ListAll is List with the agents that run as programs of their own.
func (m *Manager) ListAll(filter Filter) ([]state.Session, error) {
	filter = filter.settled()
	sessions, err := m.List(filter)
	return mergeNewest(sessions, m.Terminals.Externals(filter.Cwd, filter.Query), filter.Limit), err
}

// settled returns the filter with its folder's real name, and a limit within bounds.
func (f Filter) settled() Filter {
	if cwd, err := config.RealFolder(f.Cwd); f.Cwd != "" && err == nil {
		f.Cwd = cwd
	}
	f.Limit = pageSize(f.Limit)
	return f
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
func (l *locked) unused() bool {
	isPrompt := func(item state.Item) bool { return item.Kind == state.ItemUser }
	return l.view.Session.Title == "" && l.view.Draft.Empty() && !slices.ContainsFunc(l.view.Items, isPrompt)
}

// Watch calls changed, which must not block, whenever the list of sessions may have changed.
func (m *Manager) Watch(changed func()) (stop func()) { return m.watchers.Add(changed) }

// Until returns once a condition holds, which it checks whenever a session starts or ends its work or a wait.
func (m *Manager) Until(ctx context.Context, holds func() bool) error {
	woken := wake.NewSignal()
	defer m.Watch(woken.Raise)()
	for !holds() {
		select {
		case <-woken:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
