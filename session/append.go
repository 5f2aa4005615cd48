package session

import (
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

const (
	appendInterval = time.Second / 30
	// maxLiveOutput bounds a running tool's text. Past it, the older half goes.
	maxLiveOutput = 64 << 10
)

// appendBuffer coalesces streamed text: the first piece goes out at once, and
// what follows about thirty times a second. It holds one item's text at a time.
type appendBuffer struct {
	itemID string
	text   strings.Builder
	pause  *time.Timer // Set while new text has to wait.
}

func (s *Session) append(itemID, text string) {
	if itemID != s.appends.itemID {
		s.flushAppends()
	}
	s.appends.itemID = itemID
	s.appends.text.WriteString(text)
	if s.appends.pause == nil {
		s.flushAndPause()
	}
}

func (s *Session) flushAndPause() {
	s.flushAppends()
	s.appends.pause = s.after(appendInterval, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.appends.pause = nil
		if s.appends.text.Len() > 0 {
			s.flushAndPause()
		}
	})
}

func (s *Session) flushAppends() {
	text := s.appends.text.String()
	if text == "" {
		return
	}
	s.appends.text.Reset()
	i := s.view.ItemIndex(s.appends.itemID)
	if i < 0 || !s.view.Items[i].Open() {
		return
	}
	if item := s.view.Items[i]; item.Kind == state.ItemTool && len(item.Text)+len(text) > maxLiveOutput {
		item.Text = "…" + cut.Tail(item.Text+text, maxLiveOutput/2)
		s.broadcast(state.Change{Type: state.ChangeItem, Item: &item})
		return
	}
	s.broadcast(state.Change{Type: state.ChangeAppend, ItemID: s.appends.itemID, Text: text})
}
