package session

import (
	"log/slog"
	"slices"
	"time"

	"agentls/internal/base/bug"
	"agentls/session/history"
	"agentls/session/state"
)

// saveDelay leaves room for a draft to be on disk within 500 ms of its last change.
const saveDelay = 300 * time.Millisecond

// unsaved is what the store has yet to hear of.
type unsaved struct {
	any      bool
	timer    *time.Timer // Set while a save is due. One that fails sets no other.
	draft    bool
	items    map[string]bool
	removed  []string
	messages []history.Message
	prompts  []PastPrompt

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

func (s *Session) saveSoon() {
	s.unsaved.any = true
	if s.unsaved.timer != nil {
		return
	}
	s.unsaved.timer = s.after(saveDelay, func() {
		s.manager.saving.Lock()
		defer s.manager.saving.Unlock()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopSaveTimer()
		s.saveOrWarn()
	})
}

func (s *Session) stopSaveTimer() {
	if s.unsaved.timer != nil {
		s.unsaved.timer.Stop()
		s.unsaved.timer = nil
	}
}

// saveOrWarn saves where no caller can be given the error. What is not saved stays
// in memory, and the next change tries again.
func (s *Session) saveOrWarn() {
	if err := s.save(); err != nil && !s.unsaved.failing {
		slog.Error("saving a session", "session", s.id, "error", err)
		s.unsaved.failing = true
		s.notice("", state.ItemFailed, err.Error())
	}
}

func (s *Session) save() error {
	if !s.unsaved.any {
		return nil
	}
	// Saves happen on behalf of other sessions' clients too, as for a list.
	return bug.Catch("saving session "+s.id, func() error { return s.commit(s.batch()) })
}

func (s *Session) batch() Batch {
	batch := Batch{
		Record: s.stored(), DraftChanged: s.unsaved.draft,
		Removed: s.unsaved.removed, Messages: s.unsaved.messages, Prompts: slices.Clip(s.unsaved.prompts),
	}
	for _, item := range s.view.Items {
		if s.unsaved.items[item.ID] {
			batch.Items = append(batch.Items, item)
		}
	}
	return batch
}

func (s *Session) stored() Record {
	info := s.view.Session
	info.Warnings, info.Failure, info.UpdatedAt = nil, nil, max(info.UpdatedAt, s.touchedAt)
	info.Ports = nil
	return Record{
		Session: info, Draft: s.view.Draft, Chosen: s.chosen, Grants: s.grants, Notes: s.notes, BufferEdits: s.bufferEdits, Head: s.head,
		UsageBefore: s.usageBefore,
		OpenNotes:   s.openNotes(),
		Link:        s.link,
		Worktree:    s.worktree,
		Applied:     s.applied,
	}
}

// commit writes a batch that holds all that is unsaved.
func (s *Session) commit(batch Batch) error {
	if s.unsaved.retired {
		return nil
	}
	if err := s.manager.store.Save(batch); err != nil {
		return err
	}
	s.stopSaveTimer()
	s.unsaved = unsaved{items: map[string]bool{}}
	// Memory keeps a bounded tail; the store has the rest.
	if len(s.view.Items) > 2*defaultPage {
		if start := pageStart(s.view.Items, defaultPage); start > 0 {
			s.view.Items, s.view.HasMore = slices.Clone(s.view.Items[start:]), true
		}
	}
	return nil
}
