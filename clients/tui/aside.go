package tui

import (
	"fmt"
	"slices"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

// aside is the answer to /btw while it is pinned above the composer. In the scrollback, a turn's
// text or a tall approval would push it out of sight. It is zero while none is pinned.
type aside struct {
	id   string
	rows []string
}

// pin is the event loop's record of the pinned aside.
type pin struct {
	aside
	drawnFor asideKey
	putAway  string
}

type asideKey struct {
	id, text string
	status   state.ItemStatus
	look     transcript.Look
}

// pinAside returns the newest aside, for as long as the session is busy and the person has not closed it.
func (v *view) pinAside(look transcript.Look) aside {
	var item state.Item
	for _, newest := range slices.Backward(v.snapshot.Items) {
		if newest.Kind == state.ItemAside {
			item = newest
			break
		}
	}
	unprinted := item.Open() || v.feed != nil && !v.feed.Printed(item.ID)
	key := asideKey{item.ID, item.Text, item.Status, look}
	switch {
	case item.ID == "", !unprinted, item.ID == v.pin.putAway, v.snapshot.Session.Status == state.SessionIdle:
		v.pin.aside, v.pin.drawnFor = aside{}, asideKey{}
	case key != v.pin.drawnFor:
		v.pin.aside, v.pin.drawnFor = aside{item.ID, look.Aside(item)}, key
	}
	return v.pin.aside
}

func (a *app) asidePinned() bool { return a.aside.id != "" && a.aside.id != a.putAway }

// asideRows leaves most of the window to an approval.
func (a *app) asideRows() []string {
	if !a.asidePinned() {
		return nil
	}
	room := a.height / 2
	if a.dock.question != nil {
		room = a.height / 4
	}
	rows := a.aside.rows[:min(len(a.aside.rows), max(room, 2))]
	hints := []string{a.keys.Key(keymap.Stop), "closes"}
	if hidden := len(a.aside.rows) - len(rows); hidden > 0 {
		hints = append(hints, a.keys.Key(keymap.Pager), fmt.Sprint("shows ", hidden, " more"))
	}
	return slices.Concat([]string{""}, rows, []string{a.theme.Accent.Paint("┆") + " " + a.theme.Hints(hints...)})
}

// pressInAside reports whether the key has closed the aside, which then goes into the scrollback.
func (a *app) pressInAside(action keymap.Action) bool {
	if action != keymap.Stop || !a.asidePinned() {
		return false
	}
	a.putAway = a.aside.id
	a.redrawTranscript()
	return true
}

// stopKey is the key that stops the turn at this moment.
func (a *app) stopKey() string {
	if a.asidePinned() {
		return ""
	}
	return a.keys.Key(keymap.Stop)
}
