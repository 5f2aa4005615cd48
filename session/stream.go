package session

import (
	"cmp"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

// maxStreamed is how long a reply's item gets, so that it fits a frame.
const maxStreamed = 4 << 20

// Stream is an assistant or reasoning item that is being written. The item
// appears with its first text, and a write after Close starts a new one.
type Stream struct {
	turn *Turn
	kind state.ItemKind

	// Guarded by the session's lock.
	itemID  string
	size    int      // Of the open item.
	written []string // All its items, the open one too.
}

// Stream returns a stream of items of this kind.
func (t *Turn) Stream(kind state.ItemKind) *Stream { return &Stream{turn: t, kind: kind} }

// Write adds text to the item. Once that is full, the text goes on in another.
func (w *Stream) Write(text string) {
	w.turn.update(func(s *Session) {
		for text != "" {
			end := cmp.Or(cut.Boundary(text, maxStreamed), len(text))
			if w.size+end > maxStreamed {
				w.close(s)
			}
			w.add(s, text[:end])
			text = text[end:]
		}
	})
}

func (w *Stream) add(s *Session, text string) {
	w.size += len(text)
	if w.itemID != "" {
		s.append(w.itemID, text)
		return
	}
	w.itemID = newID()
	w.written = append(w.written, w.itemID)
	s.put(state.Item{ID: w.itemID, Kind: w.kind, Text: text, Status: state.ItemRunning, TurnID: w.turn.ID})
}

// Close marks the item as done.
func (w *Stream) Close() { w.turn.update(w.close) }

func (w *Stream) close(s *Session) {
	s.revise(w.itemID, func(item *state.Item) { item.Status = state.ItemDone })
	w.itemID, w.size = "", 0
}

// Discard removes the stream's items, so that a retried reply does not show twice.
func (w *Stream) Discard() {
	w.turn.update(func(s *Session) {
		if len(w.written) > 0 {
			s.remove(w.written...)
		}
		w.itemID, w.size, w.written = "", 0, nil
	})
}
