package session

import (
	"reflect"

	"agentls/session/state"
)

// publish applies a change and hands it to the subscribers, after any text that waits.
func (s *Session) publish(change state.Change) {
	s.flushAppends()
	s.broadcast(change)
}

func (s *Session) broadcast(change state.Change) {
	s.view.Apply(change)
	s.view.Seq++
	s.unsaved.track(change)
	s.saveSoon()
	for subscription := range s.subscribers {
		subscription.push(s.seenBy(subscription.client, change))
	}
}

func (s *Session) put(item state.Item) {
	s.logItem(item)
	s.publish(state.Change{Type: state.ChangeItem, Item: &item})
}

func (s *Session) remove(itemIDs ...string) {
	s.publish(state.Change{Type: state.ChangeRemove, ItemIDs: itemIDs})
}

// revise changes an item that is still open.
func (s *Session) revise(itemID string, change func(item *state.Item)) {
	s.flushAppends()
	if i := s.view.ItemIndex(itemID); i >= 0 && s.view.Items[i].Open() {
		item := s.view.Items[i]
		change(&item)
		s.put(item)
	}
}

// closeItems gives a status to the open items that match.
func (s *Session) closeItems(status state.ItemStatus, match func(item state.Item) bool) {
	for _, item := range s.view.Items {
		if item.Open() && match(item) {
			s.revise(item.ID, func(item *state.Item) { item.Status = status })
		}
	}
}

func (s *Session) notice(turnID string, status state.ItemStatus, text string) string {
	return s.add(state.Item{Kind: state.ItemNotice, Text: text, Status: status, TurnID: turnID})
}

// add puts a new item, and returns the id that it gave it.
func (s *Session) add(item state.Item) string {
	item.ID = newID()
	s.put(item)
	return item.ID
}

// describe changes the session's description, and announces it if it differs.
func (s *Session) describe(change func(info *state.Session)) {
	before, after := s.view.Session, s.view.Session
	change(&after)
	if reflect.DeepEqual(before, after) {
		return
	}
	s.publish(state.Change{Type: state.ChangeSession, Session: &after})
	if after.Status != before.Status || after.Title != before.Title {
		s.manager.watchers.notify()
	}
}

// announceStatus derives the status from the work and the approvals.
func (s *Session) announceStatus() {
	s.describe(func(info *state.Session) {
		switch {
		case len(s.approvals) > 0:
			info.Status = state.SessionWaiting
		case s.turn != nil || len(s.commands) > 0:
			info.Status = state.SessionRunning
		case info.Status != state.SessionIdle:
			info.Status, info.TurnStartedAt, info.UpdatedAt = state.SessionIdle, 0, now()
		}
	})
}

// announceWork tells that a prompt has started a turn or a command.
func (s *Session) announceWork(p *prompt) {
	s.describe(func(info *state.Session) {
		if info.Status == state.SessionIdle {
			info.Status = state.SessionRunning
		}
		if s.turn == nil || s.turn.prompt == p {
			info.TurnStartedAt = now()
		}
		info.Title, info.UpdatedAt = s.titleWith(p), now()
	})
}
