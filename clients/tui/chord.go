package tui

import (
	"slices"
	"time"

	"agentls/clients/tui/keymap"
	"agentls/session/state"
)

// chord guards the keys that allow at once. They count only after a pause, so that a key which is held down,
// or was meant for the card before, does not allow a card that the person has not seen.
type chord struct {
	card  cardKey
	armed bool
	timer *time.Timer
}

// cardKey changes with what allowing would do. It is zero while no permission is in view.
type cardKey struct {
	approvalID string
	amended    state.Diff
}

// watchCard starts the pause when another card has come into view.
func (a *app) watchCard() {
	var card cardKey
	covered := a.away || a.paging != nil || a.picker != nil || a.sheets.top() != nil
	if q := a.dock.question; q != nil && q.Kind != state.ApprovalQuestion && !covered {
		card.approvalID = q.ID
		if q.Review.Amended != nil {
			card.amended = *q.Review.Amended
		}
	}
	if card != a.chord.card {
		a.chord.card = card
		a.pauseChord()
	}
}

func (a *app) pauseChord() {
	if a.chord.timer != nil {
		a.chord.timer.Stop()
	}
	a.chord.armed = false
	a.chord.timer = nil
	if a.chord.card.approvalID == "" {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(keymap.AllowPause, func() {
		a.update(func() { a.chord.armed = a.chord.armed || a.chord.timer == timer })
	})
	a.chord.timer = timer
}

// typedIntoNewCard reports whether Tab and Enter may have been meant to complete a word and send the draft.
func (a *app) typedIntoNewCard() bool {
	return !a.editor.Empty() && a.chord.card.approvalID != "" && !a.chord.armed
}

// pressChord gives the answer that the action stands for.
func (a *app) pressChord(action keymap.Action) {
	a.watchCard() // The pager may have closed since the last frame.
	row, offered := a.dock.question.rowFor(action)
	switch {
	case !offered:
		a.hint = "That answer is not offered here"
	case !a.chord.armed:
		a.hint = "This request is new; read it, then press " + a.keys.Key(action) + " again"
		a.pauseChord()
	default:
		a.answerWith(row)
	}
}

// rowFor returns the answer that an action gives.
func (q *question) rowFor(action keymap.Action) (state.AnswerRow, bool) {
	for _, row := range q.Answers {
		if keymap.Answering(row.Key) == action {
			return row, true
		}
	}
	return state.AnswerRow{}, false
}

// keyedChoices returns the dock's list. An answer shows its chord once that counts.
func (a *app) keyedChoices() list {
	keyed := a.dock.list
	if !a.chord.armed {
		return keyed
	}
	keyed.choices = slices.Clone(keyed.choices)
	for i, row := range a.dock.answers {
		// The key that denies needs no pause, and is named among the hints.
		if action := keymap.Answering(row.Key); action != "" && action != keymap.Deny && a.keys.Key(action) != "" {
			keyed.choices[i].Label += "  " + a.keys.Key(action)
		}
	}
	return keyed
}
