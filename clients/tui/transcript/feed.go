// Package transcript draws a session's items as rows.
package transcript

import (
	"strings"

	"agentls/clients/tui/markdown"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// Look is what rows are drawn for.
type Look struct {
	Theme *styled.Theme
	Width int
	// Unfolded shows reasoning, output and diffs in full.
	Unfolded bool
}

// Feed turns a changing list of items into finished rows, each returned once, and open rows.
type Feed struct {
	// Held is the id of an item that is shown elsewhere for now, and so is left out.
	Held string

	look    Look
	printed map[string]bool
	// reply is the text that is printed in part. Nothing else may be printed until it ends.
	reply *reply
	// afterLine tells that the last thing printed was a tool's single line, which others follow without a gap.
	afterLine bool
}

type reply struct {
	id     string
	text   string
	stream *markdown.Stream
	// begun tells that the gap before it is printed.
	begun bool
}

// NewFeed returns a feed that has printed nothing.
func NewFeed(look Look) *Feed { return &Feed{look: look, printed: map[string]bool{}} }

// SetLook changes the look of the rows to come.
func (f *Feed) SetLook(look Look) {
	f.look = look
	if f.reply != nil {
		f.reply.stream.Resize(look.Theme, look.Width-len(margin))
	}
}

// Printed reports whether an item's rows have all been returned as finished.
func (f *Feed) Printed(id string) bool { return f.printed[id] }

// Skip counts an item as printed.
func (f *Feed) Skip(id string) { f.printed[id] = true }

// Forget drops the record of an item that will not be passed again.
func (f *Feed) Forget(id string) { delete(f.printed, id) }

// Advance takes the items as they are now. An item is printed once it is closed, so
// one that stays open, such as a long command, holds up no other.
func (f *Feed) Advance(snapshot *state.Snapshot) (finished, open []string) {
	if f.reply != nil {
		if i := snapshot.ItemIndex(f.reply.id); i >= 0 && strings.HasPrefix(snapshot.Items[i].Text, f.reply.text) {
			finished, open = f.stream(snapshot.Items[i])
		} else {
			finished = f.withdraw()
			f.reply = nil
		}
	}
	var below []state.Item
	for _, item := range snapshot.Items {
		switch {
		case f.printed[item.ID], item.Queued(), item.ID == f.Held, f.reply != nil && f.reply.id == item.ID:
		case f.reply == nil && item.Kind == state.ItemAssistant:
			f.reply = &reply{id: item.ID, stream: markdown.NewStream(f.look.Theme, f.look.Width-len(margin))}
			var rows []string
			rows, open = f.stream(item)
			finished = append(finished, rows...)
		case f.reply == nil && !item.Open():
			f.printed[item.ID] = true
			finished = f.look.add(finished, item, &f.afterLine)
		case item.Kind == state.ItemAside && !item.Open() && !f.look.Unfolded:
			// It has been read, and would cover the reply.
		case !awaitsApproval(snapshot, item):
			below = append(below, item)
		}
	}
	afterLine := f.afterLine && len(open) == 0
	for _, item := range below {
		open = f.look.add(open, item, &afterLine)
	}
	return finished, open
}

func (f *Feed) stream(item state.Item) (finished, open []string) {
	r := f.reply
	r.text = item.Text
	if item.Open() {
		finished, open = r.stream.Advance(item.Text)
	} else {
		finished = r.stream.Finish(item.Text)
		f.reply = nil
		f.printed[item.ID] = true
	}
	finished, open = indent(finished), indent(open)
	switch {
	case r.begun:
	case len(finished) > 0:
		finished = append([]string{""}, finished...)
		r.begun, f.afterLine = true, false
	case len(open) > 0:
		open = append([]string{""}, open...)
	}
	return finished, open
}

// withdraw marks the printed part of a reply that the server took back, as it does before a retry.
func (f *Feed) withdraw() []string {
	if !f.reply.begun {
		return nil
	}
	return indent(f.look.Theme.Muted.Wrap(f.look.Width-len(margin), "(the text above was withdrawn)"))
}

// awaitsApproval reports whether the dock shows the item's call in its place. A command that has printed stays in view.
func awaitsApproval(snapshot *state.Snapshot, item state.Item) bool {
	return len(snapshot.Approvals) > 0 && snapshot.Approvals[0].ItemID == item.ID && item.Open() && item.Text == ""
}
