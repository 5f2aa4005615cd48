package session

import (
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/redact"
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

func (l *locked) append(itemID, text string) {
	if itemID != l.appends.itemID {
		l.flushAppends()
	}
	l.appends.itemID = itemID
	l.appends.text.WriteString(text)
	if l.appends.pause == nil {
		l.flushAndPause()
	}
}

func (l *locked) flushAndPause() {
	i := l.view.ItemIndex(l.appends.itemID)
	if i >= 0 && redact.EndsInLink(l.view.Items[i].Text, l.appends.text.String()) {
		return // The next piece tries again, so that the link is masked whole.
	}
	l.flushAppends()
	s := l.session
	l.appends.pause = s.after(appendInterval, func() { s.state.With((*locked).endPause) })
}

func (l *locked) endPause() {
	l.appends.pause = nil
	if l.appends.text.Len() > 0 {
		l.flushAndPause()
	}
}

func (l *locked) flushAppends() {
	text := l.appends.text.String()
	if text == "" {
		return
	}
	l.appends.text.Reset()
	i := l.view.ItemIndex(l.appends.itemID)
	if i < 0 || !l.view.Items[i].Open() {
		return
	}
	text = redact.Piece(l.view.Items[i].Text, text)
	if item := l.view.Items[i]; item.Kind == state.ItemTool && len(item.Text)+len(text) > maxLiveOutput {
		item.Text = "…" + cut.Tail(item.Text+text, maxLiveOutput/2)
		l.broadcast(state.Change{Type: state.ChangeItem, Item: &item})
		return
	}
	l.broadcast(state.Change{Type: state.ChangeAppend, ItemID: l.appends.itemID, Text: text})
}
