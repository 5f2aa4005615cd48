package tui

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

// rowHunks is the dock's own row, which starts the picking of hunks.
const rowHunks state.RowKind = "hunks"

// question is something that waits for the person: an approval, or a step of setting up.
type question struct {
	state.Approval
	subject transcript.Subject
	// review is nil for a step of setting up.
	review *conn.Review
	// remark goes under the title.
	remark string
	// details go with the options of the same index.
	details []string
	answer  func(state.Answer)
	// dismiss is set for a question that Esc puts off.
	dismiss func()
}

// rows returns the ways to answer. A step of setting up has only its options.
func (q *question) rows() []state.AnswerRow {
	rows := slices.Clone(q.Answers)
	if rows == nil {
		for _, option := range q.Options {
			rows = append(rows, state.AnswerRow{Kind: state.RowOption, Label: option.Label, OptionID: option.ID})
		}
	}
	return rows
}

// dock shows a question above the composer. Nothing is selected until the person asks
// for it, and typing deselects, so that text and a stray Enter never answer anything.
type dock struct {
	list
	question *question
	// answers go with the list's choices of the same index.
	answers []state.AnswerRow
	ticked  []string
	// answered hides the choices until the question is closed.
	answered bool

	// note and hunks are the approval's review. What is marked as edited has yet to be published.
	note                    editor.Editor
	hunks                   transcript.Ticks
	noteEdited, hunksEdited bool
}

func (d *dock) show(q *question, composerEmpty bool) {
	if q == nil || d.question == nil || q.ID != d.question.ID {
		*d = dock{list: list{selected: -1, wraps: true}}
		// Where the first answer is text, and none is half typed, typing is the answer.
		if q != nil && composerEmpty && len(q.Answers) > 0 && q.Answers[0].Kind == state.RowText {
			d.answers, d.selected = q.Answers, 0
		}
	}
	d.question = q
	d.showReview()
}

func (d *dock) listChoices() {
	q, selected := d.question, d.selectedRow()
	d.answers = q.rows()
	if q.subject.HasBoxes(d.hunks) {
		d.answers = slices.Insert(d.answers, 1, state.AnswerRow{Kind: rowHunks, Label: "Pick hunks"})
	}
	d.choices = make([]state.Choice, len(d.answers))
	for i, row := range d.answers {
		d.choices[i].Label = d.label(row)
		if i < len(q.details) {
			d.choices[i].Detail = q.details[i]
		}
	}
	// Rows come and go with the review, and Enter must still give the answer that was selected.
	d.selected = slices.Index(d.answers, selected)
}

func (d *dock) label(row state.AnswerRow) string {
	switch {
	case row.Kind == state.RowTick && slices.Contains(d.ticked, row.OptionID):
		return "[x] " + row.Label
	case row.Kind == state.RowTick:
		return "[ ] " + row.Label
	case row.Kind == state.RowOption && row.OptionID != state.OptionDeny && d.tickedHunks() != "":
		return row.Label + " (" + d.tickedHunks() + ")"
	}
	return row.Label
}

// selectedRow returns the zero row if none is selected.
func (d *dock) selectedRow() state.AnswerRow {
	if d.question == nil || d.selected < 0 {
		return state.AnswerRow{}
	}
	return d.answers[d.selected]
}

func (d *dock) deselect() {
	d.selected = -1
	d.hunks.Picking = false
}

// pressInDock reports whether the dock used up the key.
func (a *app) pressInDock(key uv.Key, action keymap.Action) bool {
	d, q := &a.dock, a.dock.question
	if q == nil || d.answered {
		return false
	}
	row, selected := d.selectedRow(), d.selected >= 0
	switch {
	case d.hunks.Picking && a.pressInHunks(key, action):
	case d.noting() && action == keymap.Up && d.note.MoveRows(-1, a.noteWidth()):
	case d.noting() && action == keymap.Down && d.note.MoveRows(1, a.noteWidth()):
	case action == keymap.Choose, action == keymap.Down && (selected || a.editor.Empty()):
		d.move(1)
	case (action == keymap.Allow || action == keymap.AllowEdits) && q.Kind != state.ApprovalQuestion:
		a.pressChord(action)
	case action == keymap.Deny && q.dismiss == nil:
		a.answer(state.Answer{OptionID: state.OptionDeny})
	case action == keymap.Stop && !selected && q.dismiss != nil:
		q.dismiss()
	case !selected:
		return false
	case action == keymap.Up, action == keymap.CycleMode:
		d.move(-1)
	case action == keymap.Stop:
		d.selected = -1
	case action == keymap.Send, key.Text == " " && row.Kind == state.RowTick:
		a.confirmRow(row)
	default:
		return false
	}
	return true
}

func (a *app) confirmRow(row state.AnswerRow) {
	d := &a.dock
	switch {
	case row.Kind == rowHunks:
		d.hunks.Picking = true
	case row.Kind == state.RowText:
		a.answerInWords(row)
	case row.Kind == state.RowTick:
		d.ticked = toggled(d.ticked, row.OptionID)
		d.listChoices()
	case row.Kind == state.RowSend && len(d.ticked) == 0:
		a.hint = "Tick at least one"
	case row.OptionID != state.OptionDeny && a.typedIntoNewCard():
		a.hint = "This request is new; read it, then choose again"
		d.deselect()
	default:
		a.answerWith(row)
	}
}

// toggled returns a copy of a list without a value if it had it, and else with it.
func toggled[T comparable](list []T, value T) []T {
	if i := slices.Index(list, value); i >= 0 {
		return slices.Concat(list[:i], list[i+1:])
	}
	return append(slices.Clone(list), value)
}

// answerInWords takes the composer's text if the note is empty, and leaves the attachments that it cannot carry.
func (a *app) answerInWords(row state.AnswerRow) {
	d := &a.dock
	if d.note.Empty() && a.editor.Text() != "" {
		draft := a.takeText()
		a.editor.Prepend(state.Unsent{Attachments: draft.Attachments})
		d.note.SetText(draft.Text)
		d.noteEdited = true
	}
	if d.note.Empty() {
		a.hint = "Type it first"
		return
	}
	a.answerWith(row)
}

func (a *app) answerWith(row state.AnswerRow) {
	if row.OptionID == "" {
		a.answer(state.Answer{OptionIDs: a.dock.ticked})
	} else {
		a.answer(state.Answer{OptionID: row.OptionID})
	}
}

func (a *app) answer(answer state.Answer) {
	d := &a.dock
	if answer.OptionID != state.OptionDeny && d.leavesNothing() {
		a.hint = "Nothing is left of this edit; tick a hunk, or deny it"
		return
	}
	d.answered = true
	d.deselect()
	d.question.answer(answer)
}
