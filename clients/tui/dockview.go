package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

const (
	// dockMargin is the width of the bar at the dock's left.
	dockMargin = 2
	// roomyDock is the least height at which empty rows set the dock's parts apart.
	roomyDock = 14
)

// dockFrame draws the dock in about height rows. What it has to cut, it says. Its caret is that of the note.
func (a *app) dockFrame(height int) screen.Frame {
	d, theme, width := &a.dock, a.theme, a.width-dockMargin
	if d.question == nil {
		return screen.Frame{}
	}
	keyed := a.keyedChoices()
	title := a.dockTitle(width)
	choices := keyed.rows(theme, width, max(height/2, 2))
	note, row, col := a.noteRows()
	var gap []string
	if height >= roomyDock {
		gap = []string{""}
	}
	chrome := 2 + 2*len(gap) + len(note) // The empty rows, the hints and the note.
	if length := d.question.subject.Height(d.hunks); length > 0 {
		title = append(title, gap...)
		if d.selected < 0 && len(title)+length+len(choices)+chrome > height {
			// Until the person starts to choose, the subject gets the room.
			choices = theme.Muted.Wrap(width, labels(keyed.choices))
		}
	}
	if d.hunks.Picking {
		choices = []string{theme.Muted.Paint(cmp.Or(d.tickedHunks(), "all hunks") + " ticked")}
	}
	above := slices.Concat(a.dockBody(title, max(height-len(choices)-chrome, 2)), gap, choices)
	bar := theme.Warn.Paint("▌") + " "
	if d.question.Kind == state.ApprovalQuestion {
		bar = theme.Accent.Paint("▌") + " "
	}
	rows := styled.Hang(bar, bar, slices.Concat(above, note, gap, []string{a.dockHints()}))
	return screen.Frame{Rows: append([]string{""}, rows...), Row: 1 + len(above) + row, Col: dockMargin + col}
}

// dockBody fits the title and the subject into room rows, with the hunk that is being picked in view.
func (a *app) dockBody(title []string, room int) []string {
	subject, ticks := a.dock.question.subject, a.dock.hunks
	length := subject.Height(ticks)
	if len(title)+length <= room {
		return slices.Concat(title, subject.Rows(ticks, 0, length))
	}
	first, count := 0, max(room-1-len(title), 0)
	if ticks.Picking && subject.Top(ticks.Current+1, ticks) > count {
		first = min(subject.Top(ticks.Current, ticks), length-count)
	}
	body := slices.Concat(title, subject.Rows(ticks, first, count))[:room-1]
	cut := a.theme.Warn.Paint(fmt.Sprintf("… %d more lines  ", len(title)+length-len(body)))
	return append(body, cut+a.theme.Hints(a.keys.Key(keymap.Pager), "shows all"))
}

func (a *app) dockTitle(width int) []string {
	q := a.dock.question
	title := []styled.Span{{Text: cmp.Or(q.Heading, q.Title), Style: styled.Bold}}
	if waiting := len(a.approvals) - 1; waiting > 0 {
		title = append(title, styled.Span{Text: fmt.Sprintf("  %d more after this", waiting), Style: a.theme.Muted})
	}
	if q.Reason != "" {
		title = append(title, styled.Span{Text: "\n" + q.Reason, Style: a.theme.Warn})
	}
	if q.remark != "" {
		title = append(title, styled.Span{Text: "\n" + q.remark, Style: a.theme.Muted})
	}
	return styled.Wrap(width, title...)
}

func labels(choices []state.Choice) string {
	labels := make([]string, len(choices))
	for i, choice := range choices {
		labels[i] = choice.Label
	}
	return strings.Join(labels, " · ")
}

func (a *app) dockHints() string {
	q, key := a.dock.question, a.keys.Key
	choose := cmp.Or(key(keymap.Choose), key(keymap.Down)) + " then " + key(keymap.Send)
	row := a.dock.selectedRow()
	switch {
	case a.dock.answered:
		return a.theme.Muted.Paint("Sending…")
	case a.dock.hunks.Picking:
		return a.theme.Hints("space", "tick", "↑↓", "move", key(keymap.Send), "done", key(keymap.Stop), "back")
	case row.Kind == state.RowText && len(q.Options) > 0:
		return a.theme.Hints(key(keymap.Send), "sends it", "↑↓", "add it to another answer", key(keymap.Stop), "back")
	case row.Kind == state.RowText:
		return a.theme.Hints(key(keymap.Send), "sends it", key(keymap.Stop), "back")
	case row.Kind == state.RowTick:
		return a.theme.Hints("space", "tick", key(keymap.Send), "confirm", "↑↓", "move", key(keymap.Stop), "back")
	case row.Kind != "":
		return a.theme.Hints(key(keymap.Send), "confirm", "↑↓", "move", key(keymap.Stop), "back")
	case q.dismiss != nil:
		return a.theme.Hints(choose, "to answer", key(keymap.Stop), "not now")
	}
	refusal, _ := q.rowFor(keymap.Deny)
	hints := []string{choose, "to answer", key(keymap.Deny), refusal.Hint}
	if a.session.Working() {
		hints = append(hints, a.stopKey(), "stop the turn")
	}
	return a.theme.Hints(hints...)
}
