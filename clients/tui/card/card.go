// Package card shows the approval of any session on the whole window, and takes its answer.
//
// A card stays with one approval for life, so that no other gets its keys. It gives no answer
// but a denial until all of its rows have been in view, and a pause has passed.
package card

import (
	"reflect"
	"slices"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/transcript"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// Card is one approval.
type Card struct {
	host     sheet.Host
	footer   sheet.Footer
	session  state.Session
	approval state.Approval
	// sending is set while an answer is on its way, and closed once the approval waits no more.
	sending, closed bool

	// body is what would be allowed, as drawn for look. It is nil until that is ready.
	body []string
	look transcript.Look
	// top is the body's first row in view, of room. All before seen have been in view.
	top, room, seen int
	// edition counts the changes of the body, and armed is the one whose pause has passed.
	edition, armed int

	// selected is an index of the approval's answers, or -1.
	selected int
	ticked   []string
	note     editor.Editor
}

// New returns the card of a session's approval.
func New(host sheet.Host, session state.Session, approval state.Approval) *Card {
	c := &Card{host: host, session: session, approval: approval, selected: -1}
	c.note.SetText(approval.Review.Note)
	c.redraw()
	return c
}

// SessionID names the session that asks.
func (c *Card) SessionID() string { return c.session.ID }

// Show takes what waits in that session now, which may be nothing.
func (c *Card) Show(waiting *state.Approval) {
	if waiting == nil || waiting.ID != c.approval.ID {
		c.closed = true
		return
	}
	before := c.approval
	c.approval, before.Review.Note = *waiting, waiting.Review.Note
	if c.note.Empty() {
		c.note.SetText(waiting.Review.Note)
	}
	if !reflect.DeepEqual(before, c.approval) {
		c.selected = -1
		c.redraw()
	}
}

// Follow draws the body again for another width.
func (c *Card) Follow(sheet.News) {
	if c.look != c.host.Scene().Look {
		c.redraw()
	}
}

// redraw starts the reading over.
func (c *Card) redraw() {
	c.look, c.body, c.top, c.seen = c.host.Scene().Look, nil, 0, 0
	c.edition++
	look, approval, edition := c.look, c.approval, c.edition
	sheet.Prepare(c.host, func() []string { return body(look, approval) }, func(rows []string) {
		if edition == c.edition {
			c.body = rows
			c.host.After(keymap.AllowPause, func() { c.armed = max(c.armed, edition) })
		}
	})
}

// Leave gives up a note that was typed here and not sent.
func (c *Card) Leave() string {
	if c.note.Text() == c.approval.Review.Note {
		return ""
	}
	return c.note.Text()
}

func (c *Card) row() state.AnswerRow {
	if c.selected < 0 || c.closed {
		return state.AnswerRow{}
	}
	return c.approval.Answers[c.selected]
}

// Field is the note, while its row is selected.
func (c *Card) Field() *editor.Editor {
	if c.row().Kind != state.RowText || c.sending {
		return nil
	}
	return &c.note
}

// Press handles a key.
func (c *Card) Press(key sheet.Key) {
	c.footer.Press(key)
	action, field := key.Action, c.Field()
	switch {
	case field != nil && field.Press(key.Text, action):
	case field != nil && action == keymap.Newline:
		field.Insert("\n")
	case key.Closes():
		c.host.Close(c)
	case key.Name == "o":
		c.host.Follow(state.Sent{SwitchTo: c.session.ID})
	case c.closed, c.sending:
	case key.Name == "space" && c.row().Kind == state.RowTick, action == keymap.Send && c.selected >= 0:
		c.choose(c.row())
	case action == keymap.Choose, action == keymap.Down && (c.selected >= 0 || len(c.body) <= c.room):
		c.move(1)
	case action == keymap.CycleMode, action == keymap.Up && c.selected >= 0:
		c.move(-1)
	case key.Moves(c.room) != 0: // A jump would pass over rows.
		c.top = min(max(c.top+key.Moves(c.room), 0), c.seen)
	case action != "":
		bound := func(row state.AnswerRow) bool { return keymap.Answering(row.Key) == action }
		if i := slices.IndexFunc(c.approval.Answers, bound); i >= 0 {
			c.choose(c.approval.Answers[i])
		}
	}
}

func (c *Card) move(by int) {
	if n := len(c.approval.Answers); n > 0 {
		c.selected = (max(c.selected+by, -1) + n) % n
	}
}

// objection tells why nothing may be allowed yet, or is empty.
func (c *Card) objection() string {
	switch {
	case slices.ContainsFunc(c.approval.Diffs, func(d state.Diff) bool { return d.Cut }):
		return "This is too large to show in full here; o opens its session"
	case c.body != nil && c.seen < len(c.body):
		return "Read it to the end first; space shows more"
	case c.armed != c.edition:
		return "This request is new; read it, then choose again"
	}
	return ""
}

func (c *Card) choose(row state.AnswerRow) {
	switch i := slices.Index(c.ticked, row.OptionID); {
	case row.Kind == state.RowTick && i >= 0:
		c.ticked = slices.Delete(c.ticked, i, i+1)
	case row.Kind == state.RowTick:
		c.ticked = append(c.ticked, row.OptionID)
	case row.Kind == state.RowSend && len(c.ticked) == 0:
		c.footer.Say("Tick at least one")
	case row.Kind == state.RowText && c.note.Empty():
		c.footer.Say("Type it first")
	case row.OptionID != state.OptionDeny && c.objection() != "":
		c.footer.Say(c.objection())
	case row.OptionID == "":
		c.answer(state.Answer{OptionIDs: c.ticked, Text: c.note.Text()})
	default:
		c.answer(state.Answer{OptionID: row.OptionID, Text: c.note.Text()})
	}
}

func (c *Card) answer(answer state.Answer) {
	c.sending = true
	c.footer.Say("Sending…")
	params := api.RespondParams{SessionID: c.session.ID, ApprovalID: c.approval.ID, Answer: answer}
	conn.Go(c.host.Client(), api.ApprovalRespond, params, func(_ api.Null, err error) {
		c.sending = false
		if err != nil {
			c.closed = c.closed || problem.Is(err, problem.ApprovalClosed)
			c.footer.Fail(err)
			return
		}
		c.approval.Review.Note = c.note.Text()
		c.host.Close(c)
	})
}
