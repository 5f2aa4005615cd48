package session

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"

	"agentls/internal/base/logs"
	"agentls/internal/base/random"
	"agentls/internal/base/redact"
	"agentls/session/state"
)

// publish applies a change and hands it to the subscribers, after any text that waits.
func (l *locked) publish(change state.Change) {
	l.flushAppends()
	l.broadcast(change)
}

func (l *locked) broadcast(change state.Change) {
	l.view.Apply(change)
	l.view.Seq++
	l.unsaved.track(change)
	l.saveSoon()
	for subscription, waiting := range l.subscribers {
		waiting.push(l.seenBy(subscription.client, change))
		subscription.wake()
	}
	l.task.Follow(change)
	if s := l.session; change.Type == state.ChangeComments && !l.unsaved.retired {
		s.manager.Findings.Post(s.id, s.cwd, change.Comments)
	}
}

// put adds an item, or replaces the one with its id.
func (l *locked) put(item state.Item) {
	item.Text = redact.Links(item.Text) // A hosted agent reads files by itself, and may quote one.
	l.logItem(item)
	l.publish(state.Change{Type: state.ChangeItem, Item: &item})
	if !item.Open() { // A command or a hosted agent may have changed files.
		commented{l.session}.follow()
	}
}

// add puts a new item, and returns the id that it gave it.
func (l *locked) add(item state.Item) string {
	item.ID = random.ID()
	l.put(item)
	return item.ID
}

func (l *locked) notice(turnID string, status state.ItemStatus, text string) {
	l.add(state.Item{Kind: state.ItemNotice, Text: text, Status: status, TurnID: turnID})
}

func (l *locked) remove(itemIDs ...string) {
	l.publish(state.Change{Type: state.ChangeRemove, ItemIDs: itemIDs})
}

// revise changes an item that is still open.
func (l *locked) revise(itemID string, change func(item *state.Item)) {
	l.flushAppends()
	if i := l.view.ItemIndex(itemID); i >= 0 && l.view.Items[i].Open() {
		item := l.view.Items[i]
		change(&item)
		l.put(item)
	}
}

// closeItems gives a status to the open items that match.
func (l *locked) closeItems(status state.ItemStatus, match func(item state.Item) bool) {
	for _, item := range l.view.Items {
		if item.Open() && match(item) {
			l.revise(item.ID, func(item *state.Item) { item.Status = status })
		}
	}
}

// describe changes the session's description, and announces it if it differs.
func (l *locked) describe(change func(info *state.Session)) {
	before, after := l.view.Session, l.view.Session
	change(&after)
	if reflect.DeepEqual(before, after) {
		return
	}
	l.publish(state.Change{Type: state.ChangeSession, Session: &after})
	if after.Status != before.Status || after.Title != before.Title || after.Working() != before.Working() {
		l.session.manager.watchers.Notify()
	}
}

// announceStatus derives the status from the work and the approvals.
func (l *locked) announceStatus() {
	l.describe(func(info *state.Session) {
		working := l.running != nil || len(l.ownCommands) > 0
		if !working {
			info.TurnStartedAt, info.ResumesAt = 0, 0
		}
		switch {
		case len(l.approvals) > 0:
			info.Status = state.SessionWaiting
		case working:
			info.Status = state.SessionRunning
		case info.Status != state.SessionIdle:
			info.Status = state.SessionIdle
			info.UpdatedAt = now()
		}
	})
}

// announceWork tells that a prompt has started a turn or a command.
func (l *locked) announceWork(p *Incoming) {
	l.describe(func(info *state.Session) {
		if info.Status == state.SessionIdle {
			info.Status = state.SessionRunning
		}
		if l.running == nil || l.running.prompt == p {
			info.TurnStartedAt = now()
		}
		info.Title = cmp.Or(info.Title, p.title)
		info.UpdatedAt = now()
	})
	l.task.Began(p.Client, !p.Unattended)
}

// logItem notes each step of a session's work. What was said is for the trace alone.
func (l *locked) logItem(item state.Item) {
	if !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	about := []any{"session", l.session.id, "item", item.ID, "kind", item.Kind, "status", item.Status}
	text := item.Text
	if item.Tool != nil {
		about = append(about, "tool", item.Tool.Name)
		text = item.Tool.Title + "\n" + text
	}
	slog.Debug("item", about...)
	// Only a turn that has read the settings knows the secrets to mask.
	if turn := l.turn(); turn != nil && !item.Open() && logs.Tracing() {
		logs.Trace("item", text, turn.Secrets(), about...)
	}
}

func idsOf(items []state.Item) (ids []string) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}
