package session

import "agentls/session/state"

// Stream is an assistant or reasoning item that is being written. The item
// appears with its first text, and a write after Close starts a new one.
type Stream struct {
	turn *Turn
	kind state.ItemKind

	// Guarded by the session's lock.
	itemID  string
	written []string // All its items, the open one too.
}

// Stream returns a stream of items of this kind.
func (t *Turn) Stream(kind state.ItemKind) *Stream { return &Stream{turn: t, kind: kind} }

// Write adds text to the item.
func (w *Stream) Write(text string) {
	w.turn.update(func(s *Session) {
		switch {
		case text == "":
		case w.itemID == "":
			w.itemID = newID()
			w.written = append(w.written, w.itemID)
			s.put(state.Item{ID: w.itemID, Kind: w.kind, Text: text, Status: state.ItemRunning, TurnID: w.turn.ID})
		default:
			s.append(w.itemID, text)
		}
	})
}

// Close marks the item as done.
func (w *Stream) Close() {
	w.turn.update(func(s *Session) {
		s.revise(w.itemID, func(item *state.Item) { item.Status = state.ItemDone })
		w.itemID = ""
	})
}

// Discard removes the stream's items, so that a retried reply does not show twice.
func (w *Stream) Discard() {
	w.turn.update(func(s *Session) {
		if len(w.written) > 0 {
			s.remove(w.written...)
		}
		w.itemID, w.written = "", nil
	})
}
