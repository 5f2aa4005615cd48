package card

import (
	"cmp"
	"fmt"
	"slices"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

const (
	// margin is the width of the bar at the left, and noteMargin that of the mark before the note.
	margin, noteMargin = 2, 4
	maxNoteRows        = 4
)

func body(look transcript.Look, approval state.Approval) []string {
	look.Width -= margin
	rows := styled.Bold.Wrap(look.Width, cmp.Or(approval.Heading, approval.Title))
	if approval.Reason != "" {
		rows = append(rows, look.Theme.Warn.Wrap(look.Width, approval.Reason)...)
	}
	subject, ticks := look.Subject(approval), transcript.Ticks{Unticked: approval.Review.Unticked}
	if height := subject.Height(ticks); height > 0 {
		rows = append(append(rows, ""), subject.Rows(ticks, 0, height)...)
	}
	return rows
}

// Frame draws the card, and notes how far it has been in view.
func (c *Card) Frame() screen.Frame {
	scene := c.host.Scene()
	theme := scene.Theme
	footer := c.footer.Rows(scene, c.hints()...)
	note, row, col := c.noteRows(scene)
	answerRoom := max((scene.Height-len(footer)-len(note))/2, 1)
	c.room = max(scene.Height-len(footer)-len(note)-len(c.answerRows(scene, answerRoom))-2, 0)
	c.top = max(min(c.top, len(c.body)-c.room), 0)
	end := min(c.top+c.room, len(c.body))
	if c.look == scene.Look {
		c.seen = max(c.seen, end)
	}
	rest := ""
	if end < len(c.body) {
		rest = theme.Warn.Paint(fmt.Sprintf("… %d more lines  ", len(c.body)-end)) + theme.Hints("space", "shows more")
	}
	bar := theme.Warn.Paint("▌") + " "
	rows := slices.Concat(c.body[c.top:end], []string{rest}, c.answerRows(scene, answerRoom))
	noteTop := 1 + len(rows)
	title := sheet.Title(scene, cmp.Or(c.session.Title, "Untitled"),
		theme.Muted.Paint(c.session.Agent), theme.Muted.Paint(scene.Short(c.session.Folder())))
	frame := sheet.Fill(scene.Height, append([]string{title}, styled.Hang(bar, bar, append(rows, note...))...), footer)
	if c.Field() != nil {
		frame.Row, frame.Col = min(noteTop+row, frame.Row), margin+noteMargin+col
	}
	return frame
}

// answerRows draws the answers from the selected one on, if not all fit.
func (c *Card) answerRows(scene sheet.Scene, room int) (rows []string) {
	theme, width := scene.Theme, scene.Width-2*margin
	if c.closed && !c.sending {
		return theme.Warn.Wrap(width, "This waits no more: it was answered elsewhere, or withdrawn")
	}
	selectedEnd := 0
	for i, answer := range c.approval.Answers {
		mark, style := "  ", styled.Plain
		if i == c.selected {
			mark, style = "▸ ", theme.Accent.With(styled.Bold)
		}
		rows = append(rows, styled.Hang(style.Paint(mark), "  ", style.Wrap(width, c.label(answer)))...)
		if i == c.selected {
			selectedEnd = len(rows)
		}
	}
	first := max(selectedEnd-room, 0)
	return rows[first:min(first+room, len(rows))]
}

func (c *Card) label(answer state.AnswerRow) string {
	action := keymap.Answering(answer.Key)
	switch {
	case answer.Kind == state.RowTick && slices.Contains(c.ticked, answer.OptionID):
		return "[x] " + answer.Label
	case answer.Kind == state.RowTick:
		return "[ ] " + answer.Label
	case action == keymap.Deny, action != "" && c.objection() == "": // A key shows once it counts.
		return answer.Label + "  " + c.host.Key(action)
	}
	return answer.Label
}

func (c *Card) noteRows(scene sheet.Scene) (rows []string, row, col int) {
	if c.note.Empty() && c.Field() == nil {
		return nil, 0, 0
	}
	rows, row, col = c.note.View(max(scene.Width-margin-noteMargin-1, 1), maxNoteRows, scene.Theme.Accent)
	if c.note.Empty() {
		rows[0] = scene.Theme.Muted.Paint("Type here")
	}
	return styled.Hang("  "+scene.Theme.Accent.Paint("✎")+" ", "    ", rows), row, col
}

func (c *Card) hints() []string {
	send, back := c.host.Key(keymap.Send), c.host.Key(keymap.Stop)
	switch kind := c.row().Kind; {
	case c.sending:
		return []string{back, "back"}
	case c.closed, kind == "" && c.armed != c.edition:
		return []string{"o", "open the session", back, "back"}
	case kind == state.RowText:
		return []string{send, "sends it", "↑↓", "add it to another answer", back, "back"}
	case kind == state.RowTick:
		return []string{"space", "tick", "↑↓", "move", back, "back"}
	case kind != "":
		return []string{send, "confirm", "↑↓", "move", back, "back"}
	}
	return []string{c.host.Key(keymap.Choose) + " then " + send, "to answer", "o", "open the session", back, "back"}
}
