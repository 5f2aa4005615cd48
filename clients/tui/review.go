package tui

import (
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// maxNoteRows is the most of a note that the dock shows at once.
const maxNoteRows = 4

// noting reports whether typing goes into the dock's note.
func (d *dock) noting() bool { return d.selectedRow().Kind == state.RowText }

// field returns the text that typing goes into.
func (a *app) field() *editor.Editor {
	if a.dock.noting() {
		return &a.dock.note
	}
	return &a.editor
}

// showReview shows the review as it now stands, whichever client changed it.
func (d *dock) showReview() {
	if d.question == nil {
		return
	}
	if review := d.question.review; review != nil {
		shown := review.Shown()
		if !d.noteEdited && shown.Note != d.note.Text() {
			d.note.SetText(shown.Note)
		}
		if !d.hunksEdited {
			d.hunks.Unticked = shown.Unticked
		}
	}
	if d.hunks.Current >= d.question.subject.Hunks() { // The text was amended elsewhere.
		d.hunks.Current, d.hunks.Picking = 0, false
	}
	d.listChoices()
}

// publishReview sends what was ticked and typed to the server. Like the draft, it goes after the key has been drawn.
func (d *dock) publishReview() {
	if d.question == nil || d.question.review == nil {
		return
	}
	review := d.question.review
	if d.noteEdited && d.note.Text() != review.Shown().Note {
		review.SetNote(d.note.Text())
	}
	if d.hunksEdited {
		review.SetUnticked(d.hunks.Unticked)
	}
	d.noteEdited, d.hunksEdited = false, false
}

func (a *app) noteWidth() int { return max(a.width-dockMargin-len("  | ")-1, 1) }

// noteRows draws the note, and tells where its caret is.
func (a *app) noteRows() (rows []string, row, col int) {
	d := &a.dock
	if d.note.Empty() && !d.noting() {
		return nil, 0, 0
	}
	rows, row, col = d.note.View(a.noteWidth(), maxNoteRows, a.theme.Accent)
	if d.note.Empty() {
		rows[0] = a.theme.Muted.Paint(a.notePlaceholder())
	}
	return styled.Hang("  "+a.theme.Accent.Paint("✎")+" ", "    ", rows), row, col + len("  | ")
}

func (a *app) notePlaceholder() string {
	if a.editor.Text() != "" {
		return "Type here, or " + a.keys.Key(keymap.Send) + " takes the text below"
	}
	return "Type here"
}
