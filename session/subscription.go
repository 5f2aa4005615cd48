package session

import "agentls/session/state"

// maxLag is how many bytes of changes wait for a client before it is given a snapshot instead.
const maxLag = 4 << 20

// Subscription is one client's place in a session's changes. The session never
// waits for it: the client is woken, and takes what there is when it can.
type Subscription struct {
	session *Session
	client  *Client
	limit   int
	wake    func()

	// Guarded by the session's lock.
	changes []state.Change
	lag     int
	stale   bool
}

// Attach returns a snapshot and a subscription to all that follows it. The
// subscription calls wake, which must not block, when there is something to take.
func (s *Session) Attach(client *Client, limit int, wake func()) (*Subscription, state.Snapshot, error) {
	if !client.FromAgent {
		s.refresh(client)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	subscription := &Subscription{session: s, client: client, limit: pageSize(limit), wake: wake}
	snapshot, err := s.snapshot(subscription.limit)
	if err != nil {
		return nil, snapshot, err
	}
	s.users.Add(1)
	s.subscribers[subscription] = struct{}{}
	s.audienceChanged()
	return subscription, snapshot, nil
}

// Take returns the changes since the last call, if there are any.
func (u *Subscription) Take() (state.Update, bool) {
	s := u.session
	s.mu.Lock()
	defer s.mu.Unlock()
	changes := u.changes
	if u.stale {
		// Within what memory holds, a snapshot cannot fail.
		snapshot, _ := s.snapshot(min(u.limit, len(s.view.Items)))
		changes = []state.Change{{Type: state.ChangeSnapshot, Snapshot: &snapshot}}
	}
	u.changes, u.lag, u.stale = nil, 0, false
	return state.Update{SessionID: s.id, Seq: s.view.Seq, Changes: changes}, len(changes) > 0
}

// Close ends the subscription.
func (u *Subscription) Close() {
	u.session.mu.Lock()
	delete(u.session.subscribers, u)
	u.session.audienceChanged()
	u.changes, u.stale = nil, false
	u.session.mu.Unlock()
	u.session.Release()
}

func (s *Session) audienceChanged() {
	if s.unused() {
		s.manager.watchers.notify()
	}
}

func (u *Subscription) push(change state.Change) {
	if u.stale = u.stale || u.lag > maxLag; u.stale {
		u.changes = nil
	} else {
		u.changes, u.lag = append(u.changes, change), u.lag+changeSize(change)
	}
	u.wake()
}

// removeMany takes items out of the transcript. A client that holds only its end might be left
// with nothing to page back from, so it is given a snapshot.
func (s *Session) removeMany(items []state.Item) {
	held, partial := len(s.view.Items), s.view.HasMore
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	s.remove(ids...)
	if partial {
		if newest, hasMore, err := s.itemsBefore("", defaultPage); err == nil {
			s.view.Items, s.view.HasMore = newest, hasMore
		} else if len(s.view.Items) == 0 {
			s.view.HasMore = false // The next save tells of the store's fault.
		}
	}
	for subscription := range s.subscribers {
		subscription.stale = subscription.stale || partial || subscription.limit < held
	}
}

// snapshot returns the view with the newest limit items, and every open one.
func (s *Session) snapshot(limit int) (state.Snapshot, error) {
	snapshot := s.view.Clone()
	if missing := limit - len(snapshot.Items); missing > 0 && snapshot.HasMore {
		older, hasMore, err := s.itemsBefore(snapshot.Items[0].ID, missing)
		if err != nil {
			return state.Snapshot{}, err
		}
		snapshot.Items, snapshot.HasMore = append(older, snapshot.Items...), hasMore
	}
	start := pageStart(snapshot.Items, limit)
	snapshot.Items, snapshot.HasMore = snapshot.Items[start:], snapshot.HasMore || start > 0
	return snapshot, nil
}
