package session

import (
	"log/slog"
	"slices"
	"time"

	"agentls/internal/base/bug"
	"agentls/session/state"
)

// saveDelay leaves room for a draft to be on disk within 500 ms of its last change.
const saveDelay = 300 * time.Millisecond

// unsaved is what the store has yet to hear of.
type unsaved struct {
	any     bool
	timer   *time.Timer // Set while a save is due. One that fails sets no other.
	draft   bool
	items   map[string]bool
	removed []string
	prompts []PastPrompt

	failing bool // The last save failed, and the person has been told.
	retired bool // The session is closed, so nothing is saved again.
}

func (u *unsaved) track(change state.Change) {
	switch change.Type {
	case state.ChangeItem:
		u.items[change.Item.ID] = true
	case state.ChangeAppend:
		u.items[change.ItemID] = true
	case state.ChangeRemove:
		u.removed = append(u.removed, change.ItemIDs...)
	case state.ChangeDraft:
		u.draft = true
	}
}

func (l *locked) saveSoon() {
	l.unsaved.any = true
	if l.unsaved.timer != nil {
		return
	}
	s := l.session
	l.unsaved.timer = s.after(saveDelay, func() {
		s.manager.saving.Lock()
		defer s.manager.saving.Unlock()
		s.state.With(func(l *locked) {
			l.stopSaveTimer()
			l.saveOrWarn()
		})
	})
}

func (l *locked) stopSaveTimer() {
	if l.unsaved.timer != nil {
		l.unsaved.timer.Stop()
		l.unsaved.timer = nil
	}
}

// saveOrWarn saves where no caller can be given the error. What is not saved stays
// in memory, and the next change tries again.
func (l *locked) saveOrWarn() {
	if err := l.save(); err != nil && !l.unsaved.failing {
		slog.Error("saving a session", "session", l.session.id, "error", err)
		l.unsaved.failing = true
		l.notice("", state.ItemFailed, err.Error())
	}
}

func (l *locked) save() error {
	if !l.unsaved.any {
		return nil
	}
	// A list saves every open session, so a panic here must not reach the client that asked.
	return bug.Catch("saving session "+l.session.id, func() error { return l.commit(l.batch()) })
}

// batch returns all that is unsaved.
func (l *locked) batch() Batch {
	record := l.record
	record.Draft = l.view.Draft
	record.Head = l.history.Head()
	record.OpenNotes = l.openNotes()
	record.NoTurn = len(l.ownCommands) > 0
	if l.running != nil {
		record.NoTurn = l.running.prompt.operates
	}
	record.Session = l.view.Session
	record.Session.UpdatedAt = max(record.Session.UpdatedAt, l.touchedAt)
	// These hold only while the session is open.
	record.Session.Warnings, record.Session.Failure, record.Session.Ports = nil, nil, nil

	batch := Batch{
		Record:       record,
		DraftChanged: l.unsaved.draft,
		Removed:      l.unsaved.removed,
		Messages:     l.history.Unsaved(),
		Prompts:      slices.Clip(l.unsaved.prompts),
	}
	for _, item := range l.view.Items {
		if l.unsaved.items[item.ID] {
			batch.Items = append(batch.Items, item)
		}
	}
	return batch
}

// commit writes a batch that holds all that is unsaved.
func (l *locked) commit(batch Batch) error {
	if l.unsaved.retired {
		return nil
	}
	if err := l.session.manager.store.Save(batch); err != nil {
		return err
	}
	l.stopSaveTimer()
	l.unsaved = unsaved{items: map[string]bool{}}
	l.history.Saved()
	// Memory keeps a bounded tail; the store has the rest.
	if len(l.view.Items) > 2*defaultPage {
		if start := pageStart(l.view.Items, defaultPage); start > 0 {
			l.view.Items, l.view.HasMore = slices.Clone(l.view.Items[start:]), true
		}
	}
	return nil
}
