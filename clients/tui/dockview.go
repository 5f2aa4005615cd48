package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

const (
	// dockMargin is the width of the bar at the dock's left.
	dockMargin = 2
	// roomyDock is the least height at which empty rows set the dock's parts apart.
	roomyDock = 14
)

// dockRows draws the dock in about height rows. What it has to cut, it says.
func (a *app) dockRows(height int) []string {
	d, theme, width := &a.dock, a.theme, a.width-dockMargin
	if d.question == nil {
		return nil
	}
	title, choices := a.dockTitle(width), d.rows(theme, width, max(height/2, 2))
	var gap []string
	if height >= roomyDock {
		gap = []string{""}
	}
	chrome := 2 + 2*len(gap) // The empty rows and the hints.
	if len(a.subject) > 0 {
		title = append(title, gap...)
		if d.selected < 0 && len(title)+len(a.subject)+len(choices)+chrome > height {
			choices = []string{theme.Muted.Paint(d.labels())} // Until the person chooses, reading matters more.
		}
	}
	room, length := max(height-len(choices)-chrome, 2), len(title)+len(a.subject)
	body := slices.Concat(title, a.subject[:min(len(a.subject), room)])
	if length > room {
		cut := theme.Warn.Paint(fmt.Sprintf("… %d more lines  ", length-room+1)) + theme.Hints(a.keys.Key(keymap.Pager), "shows all")
		body = append(body[:room-1], cut)
	}
	bar := theme.Warn.Paint("▌") + " "
	if d.question.Kind == state.ApprovalQuestion {
		bar = theme.Accent.Paint("▌") + " "
	}
	return append([]string{""}, styled.Hang(bar, bar, slices.Concat(body, gap, choices, gap, []string{a.dockHints()}))...)
}

func (a *app) dockTitle(width int) []string {
	q := a.dock.question
	title := []styled.Span{{Text: q.Title, Style: styled.Bold}}
	if q.Kind == state.ApprovalCommand && q.Command != "" && strings.HasPrefix(q.Title, "Run ") {
		title[0].Text = "Run this command" // It follows in full.
	}
	if waiting := len(a.approvals) - 1; waiting > 0 {
		title = append(title, styled.Span{Text: fmt.Sprintf("  %d more after this", waiting), Style: a.theme.Muted})
	}
	if q.note != "" {
		title = append(title, styled.Span{Text: "\n" + q.note, Style: a.theme.Muted})
	}
	return styled.Wrap(width, title...)
}

func (d *dock) labels() string {
	labels := make([]string, len(d.choices))
	for i, choice := range d.choices {
		labels[i] = choice.Label
	}
	return strings.Join(labels, " · ")
}

func (a *app) dockHints() string {
	q, key := a.dock.question, a.keys.Key
	choose := cmp.Or(key(keymap.Choose), key(keymap.Down)) + " then " + key(keymap.Send)
	switch id := a.dock.selectedID(); {
	case a.dock.answered:
		return a.theme.Muted.Paint("Sending…")
	case id == rowText:
		return a.theme.Hints("type below, then "+key(keymap.Send), "sends it", "↑↓", "move", key(keymap.Stop), "back")
	case id != "" && q.Multiple:
		return a.theme.Hints("space", "tick", key(keymap.Send), "confirm", "↑↓", "move", key(keymap.Stop), "back")
	case id != "":
		return a.theme.Hints(key(keymap.Send), "confirm", "↑↓", "move", key(keymap.Stop), "back")
	case q.dismiss != nil:
		return a.theme.Hints(choose, "to answer", key(keymap.Stop), "not now")
	case q.Kind == state.ApprovalQuestion:
		return a.theme.Hints(choose, "to answer", key(keymap.Deny), "skip", key(keymap.Stop), "stop the turn")
	default:
		return a.theme.Hints(choose, "to answer", key(keymap.Allow), "allow", key(keymap.Deny), "deny", key(keymap.Stop), "stop the turn")
	}
}
