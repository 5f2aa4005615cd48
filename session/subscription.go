package session

import (
	"agentls/internal/base/guarded"
	"agentls/session/bound"
	"agentls/session/client"
	"agentls/session/state"
)

// maxLag is how many bytes of changes wait for a client before it is given a snapshot instead.
const maxLag = 4 << 20

// Subscription is one client's place in a session's changes. The session never
// waits for it: the client is woken, and takes what there is when it can.
type Subscription struct {
	session *Session
	client  *client.Client
	limit   int
	wake    func()
}

// backlog is what a subscription has yet to take.
type backlog struct {
	changes []state.Change
	lag     int
	// stale tells that it needs a snapshot in place of the changes.
	stale bool
}

func (b *backlog) push(change state.Change) {
	if b.stale || b.lag > maxLag {
		*b = backlog{stale: true}
		return
	}
	b.changes = append(b.changes, change)
	b.lag += bound.ChangeSize(change)
}

// Attach returns a snapshot and a subscription to all that follows it. The
// subscription calls wake, which must not block, when there is something to take.
func (s *Session) Attach(c *client.Client, limit int, wake func()) (*Subscription, state.Snapshot, error) {
	if !c.FromAgent {
		s.refresh(c)
	}
	u := &Subscription{session: s, client: c, limit: pageSize(limit), wake: wake}
	var snapshot state.Snapshot
	err := s.state.Try(func(l *locked) (err error) {
		if snapshot, err = l.snapshot(u.limit); err != nil {
			return err
		}
		s.holds.Add(1)
		l.subscribers[u] = &backlog{}
		commented{l.session}.follow()
		l.subscribersChanged()
		if !c.FromAgent {
			l.task.Seen()
		}
		return nil
	})
	if err != nil {
		return nil, snapshot, err
	}
	return u, snapshot, nil
}

// Take returns the changes since the last call, if there are any.
func (u *Subscription) Take() (update state.Update, _ bool) {
	u.session.state.With(func(l *locked) {
		waiting, open := l.subscribers[u]
		if !open {
			return
		}
		update = state.Update{SessionID: u.session.id, Seq: l.view.Seq, Changes: waiting.changes}
		if waiting.stale {
			snapshot, _ := l.snapshot(min(u.limit, len(l.view.Items))) // Within what memory holds, it cannot fail.
			update.Changes = []state.Change{{Type: state.ChangeSnapshot, Snapshot: &snapshot}}
		}
		*waiting = backlog{}
	})
	return update, len(update.Changes) > 0
}

// Close ends the subscription.
func (u *Subscription) Close() {
	u.session.state.With(func(l *locked) {
		delete(l.subscribers, u)
		l.subscribersChanged()
	})
	u.session.Release()
}

func (l *locked) subscribersChanged() {
	l.task.Post()
	if l.unused() {
		l.session.manager.watchers.Notify()
	}
}

// removeMany takes items out of the transcript. A client that holds only its end might be left
// with nothing to page back from, so it is given a snapshot.
func (l *locked) removeMany(itemIDs []string) {
	held, partial := len(l.view.Items), l.view.HasMore
	l.remove(itemIDs...)
	if partial {
		if newest, hasMore, err := l.itemsBefore("", defaultPage); err == nil {
			l.view.Items, l.view.HasMore = newest, hasMore
		} else if len(l.view.Items) == 0 {
			l.view.HasMore = false // The next save tells of the store's fault.
		}
	}
	for u, waiting := range l.subscribers {
		waiting.stale = waiting.stale || partial || u.limit < held
	}
}

// Snapshot returns the session as it is now, with the items that are in memory.
func (s *Session) Snapshot() state.Snapshot {
	return guarded.Get(&s.state, func(l *locked) state.Snapshot { return l.view.Clone() })
}

// snapshot returns the view with the newest limit items, and every open one.
func (l *locked) snapshot(limit int) (state.Snapshot, error) {
	snapshot := l.view.Clone()
	if missing := limit - len(snapshot.Items); missing > 0 && snapshot.HasMore {
		older, hasMore, err := l.itemsBefore(snapshot.Items[0].ID, missing)
		if err != nil {
			return state.Snapshot{}, err
		}
		snapshot.Items = append(older, snapshot.Items...)
		snapshot.HasMore = hasMore
	}
	start := pageStart(snapshot.Items, limit)
	snapshot.Items = snapshot.Items[start:]
	snapshot.HasMore = snapshot.HasMore || start > 0
	return snapshot, nil
}
