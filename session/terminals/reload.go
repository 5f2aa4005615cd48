package terminals

// A shell may outlive its host's connection, as when an editor reloads. The next connection knows it by another id.

import (
	"slices"

	"agentls/internal/base/guarded"
)

const maxOrphans = 16

// orphan is a failure that waits for its shell to be registered again.
type orphan struct {
	failure   failure
	pid       int
	sessionID string
}

// keepForReload keeps the failure of a terminal whose host has left.
func (r *Registry) keepForReload(f *failure, session Session) {
	left := orphan{failure: *f, pid: f.terminal.now().pid, sessionID: session.ID()}
	if left.pid == 0 {
		return
	}
	left.failure.terminal = nil // It would keep its client and its session in memory.
	r.table.With(func(tb *table) { tb.orphans = append(tb.orphans[max(0, len(tb.orphans)-maxOrphans+1):], left) })
	r.restoreFailures() // The next connection may have come before this one ended.
}

// restoreFailures shows the failures of the shells that are back, unless something newer has happened there.
func (r *Registry) restoreFailures() {
	for _, f := range guarded.Get(&r.table, (*table).reunite) {
		now := f.terminal.now()
		if now.session != nil && len(now.events) == 0 && r.failureOf(now.session) == nil {
			r.setFailure(now.session, f, f.shown(now.session.Settings(f.terminal.owner)))
		}
	}
}

// reunite takes out the orphans whose shells are back, and returns their failures.
func (tb *table) reunite() (found []*failure) {
	tb.orphans = slices.DeleteFunc(tb.orphans, func(o orphan) bool {
		back := tb.where(func(t *hosted) bool { return t.hosts(o.pid, o.sessionID) })
		if len(back) > 0 {
			o.failure.terminal = back[0]
			found = append(found, &o.failure)
		}
		return len(back) > 0
	})
	return found
}

// hosts reports whether this is the present terminal of a session's shell.
func (t *hosted) hosts(pid int, sessionID string) bool {
	now := t.now()
	return pid != 0 && now.pid == pid && now.session != nil && now.session.ID() == sessionID && !t.owner.Left.Load()
}

// followReload finds the target again after a reload. It reports whether the target has changed.
func (w *Window) followReload() bool {
	if w.terminal == nil || !w.Owner.Left.Load() || w.session == nil {
		return false
	}
	pid := w.terminal.now().pid
	t := w.registry.first(func(t *hosted) bool { return t.hosts(pid, w.session.ID()) })
	if t != nil {
		w.Owner, w.terminal = t.owner, t
	}
	return t != nil
}
