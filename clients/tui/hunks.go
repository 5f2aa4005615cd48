package tui

import (
	"fmt"

	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/tui/keymap"
)

// pressInHunks reports whether the picking of hunks used up the key. None of its keys answers,
// and any other text ends it and goes to the composer.
func (a *app) pressInHunks(key uv.Key, action keymap.Action) bool {
	d := &a.dock
	count := d.question.subject.Hunks()
	switch {
	case key.Text == " ":
		d.hunks.Unticked = toggled(d.hunks.Unticked, d.hunks.Current)
		d.hunksEdited = true
		d.listChoices()
	case action == keymap.Down, action == keymap.Choose:
		d.hunks.Current = (d.hunks.Current + 1) % count
	case action == keymap.Up, action == keymap.CycleMode:
		d.hunks.Current = (d.hunks.Current + count - 1) % count
	case action == keymap.Send:
		d.hunks.Picking = false
		d.selected = 0
	case action == keymap.Stop:
		d.deselect()
	default:
		return false
	}
	return true
}

// tickedHunks tells how much of an edit is ticked, unless all is.
func (d *dock) tickedHunks() string {
	if len(d.hunks.Unticked) == 0 {
		return ""
	}
	if d.question.subject.Cut {
		return fmt.Sprintf("all hunks but %d", len(d.hunks.Unticked))
	}
	count := d.question.subject.Hunks()
	return fmt.Sprintf("%d of %d hunks", count-len(d.hunks.Unticked), count)
}

// leavesNothing reports whether the review has taken every change out of an edit.
func (d *dock) leavesNothing() bool {
	reviewed := len(d.hunks.Unticked) > 0 || d.question.Review.Amended != nil
	return reviewed && !d.question.subject.Cut && len(d.hunks.Unticked) >= d.question.subject.Hunks()
}
