package tui

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/tui/keymap"
	"agentls/session/state"
)

// The ids of the rows that the dock adds to a question's own options.
const (
	rowText = "\x00text"
	rowDone = "\x00done"
)

// question is something that waits for the person: an approval, or a step of setting up.
type question struct {
	state.Approval
	// note goes under the title.
	note string
	// details go with the options of the same index.
	details []string
	answer  func(state.Answer)
	// dismiss is set for a question that Esc puts off.
	dismiss func()
}

// dock shows a question above the composer. Nothing is selected until the person asks
// for it, and typing deselects, so that text and a stray Enter never answer anything.
type dock struct {
	list
	question *question
	ticked   []string
	// answered hides the choices until the question is closed.
	answered bool
}

func (d *dock) show(q *question, composerEmpty bool) {
	if q == nil || d.question == nil || q.ID != d.question.ID {
		*d = dock{list: list{selected: -1, wraps: true}}
		// Where the only answer is text, and none is half typed, typing is the answer.
		if q != nil && q.Freeform && composerEmpty && !slices.ContainsFunc(q.Options, isChoice) {
			d.selected = 0
		}
	}
	if d.question = q; q != nil {
		d.listChoices()
	}
}

func isChoice(option state.Option) bool { return option.ID != state.OptionDeny }

func (d *dock) listChoices() {
	q := d.question
	d.choices = nil
	var refusal []state.Choice
	for i, option := range q.Options {
		choice := state.Choice{Text: option.ID, Label: option.Label}
		if i < len(q.details) {
			choice.Detail = q.details[i]
		}
		switch {
		case !isChoice(option):
			refusal = append(refusal, choice)
			continue
		case slices.Contains(d.ticked, option.ID):
			choice.Label = "[x] " + choice.Label
		case q.Multiple:
			choice.Label = "[ ] " + choice.Label
		}
		d.choices = append(d.choices, choice)
	}
	if q.Multiple {
		d.choices = append(d.choices, state.Choice{Text: rowDone, Label: "Send the ticked answers"})
	}
	if q.Freeform {
		d.choices = append(d.choices, state.Choice{Text: rowText, Label: "Answer in your own words"})
	}
	d.choices = append(d.choices, refusal...)
	if q.Kind != state.ApprovalQuestion {
		d.choices = append(d.choices, state.Choice{Text: rowText, Label: "Deny with a note"})
	}
	d.selected = min(d.selected, len(d.choices)-1)
}

func (d *dock) selectedID() string {
	if d.question == nil || d.selected < 0 {
		return ""
	}
	return d.choices[d.selected].Text
}

func (d *dock) typed() {
	if d.selectedID() != rowText {
		d.selected = -1
	}
}

// pressInDock reports whether the dock used up the key.
func (a *app) pressInDock(key uv.Key, action keymap.Action) bool {
	d, q := &a.dock, a.dock.question
	if q == nil || d.answered {
		return false
	}
	id := d.selectedID()
	switch {
	case action == keymap.Choose, action == keymap.Down && (id != "" || a.editor.Empty()):
		d.move(1)
	case action == keymap.Allow && q.Kind != state.ApprovalQuestion:
		a.answer(state.Answer{OptionID: q.Options[0].ID})
	case action == keymap.Deny && q.dismiss == nil:
		a.answer(state.Answer{OptionID: state.OptionDeny})
	case action == keymap.Stop && id == "" && q.dismiss != nil:
		q.dismiss()
	case id == "":
		return false
	case action == keymap.Up, action == keymap.CycleMode:
		d.move(-1)
	case action == keymap.Stop:
		d.selected = -1
	case action == keymap.Send, key.Text == " " && q.Multiple && id != rowText && id != rowDone && id != state.OptionDeny:
		a.confirmRow(id)
	default:
		return false
	}
	return true
}

func (a *app) confirmRow(id string) {
	d, q := &a.dock, a.dock.question
	switch {
	case id == rowText && a.editor.Text() == "":
		a.hint = "Type it first"
	case id == rowText && q.Kind != state.ApprovalQuestion:
		a.answer(state.Answer{OptionID: state.OptionDeny, Text: a.takeWords()})
	case id == rowText:
		a.answer(state.Answer{OptionIDs: d.ticked, Text: a.takeWords()})
	case id == rowDone && len(d.ticked) == 0:
		a.hint = "Tick at least one"
	case id == rowDone:
		a.answer(state.Answer{OptionIDs: d.ticked})
	case !q.Multiple || id == state.OptionDeny:
		a.answer(state.Answer{OptionID: id})
	case slices.Contains(d.ticked, id):
		d.ticked = slices.DeleteFunc(d.ticked, func(ticked string) bool { return ticked == id })
		d.listChoices()
	default:
		d.ticked = append(d.ticked, id)
		d.listChoices()
	}
}

// takeWords takes the composer's text for an answer, and leaves the attachments that one cannot carry.
func (a *app) takeWords() string {
	draft := a.takeText()
	a.editor.SetDraft(state.Draft{Attachments: draft.Attachments})
	return draft.Text
}

func (a *app) answer(answer state.Answer) {
	a.dock.answered, a.dock.selected = true, -1
	a.dock.question.answer(answer)
}
