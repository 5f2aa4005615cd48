package session

import (
	"cmp"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/session/state"
)

// maxStreamed is how long a reply's item gets, so that it fits a frame.
const maxStreamed = 4 << 20

// Stream is an assistant or reasoning item that is being written. The item
// appears with its first text, and a write after Close starts a new one.
type Stream struct {
	work    *work
	kind    state.ItemKind
	written guarded.Value[written]
}

type written struct {
	open  string // The id of the item that takes more text, or "".
	size  int    // Of the open item.
	items []string
}

// Stream returns a stream of items of this kind.
func (t *Turn) Stream(kind state.ItemKind) *Stream { return &Stream{work: t.work, kind: kind} }

// Write adds text to the item. Once that is full, the text goes on in another.
func (s *Stream) Write(text string) {
	s.update(func(w *written, l *locked) {
		for text != "" {
			end := cmp.Or(cut.Boundary(text, maxStreamed), len(text))
			piece := text[:end]
			text = text[end:]
			if w.size+len(piece) > maxStreamed {
				w.close(l)
			}
			w.size += len(piece)
			if w.open != "" {
				l.append(w.open, piece)
				continue
			}
			w.open = l.add(state.Item{Kind: s.kind, Text: piece, Status: state.ItemRunning, TurnID: s.work.id})
			w.items = append(w.items, w.open)
		}
	})
}

// Close marks the item as done.
func (s *Stream) Close() { s.update((*written).close) }

// Discard removes the stream's items, so that a retried reply does not show twice.
func (s *Stream) Discard() {
	s.update(func(w *written, l *locked) {
		if len(w.items) > 0 {
			l.remove(w.items...)
		}
		*w = written{}
	})
}

func (s *Stream) update(change func(*written, *locked)) {
	s.written.With(func(w *written) {
		s.work.update(func(l *locked) { change(w, l) })
	})
}

func (w *written) close(l *locked) {
	l.revise(w.open, func(item *state.Item) { item.Status = state.ItemDone })
	*w = written{items: w.items}
}
