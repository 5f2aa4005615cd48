package tui

import (
	"fmt"
	"slices"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// list is a column of choices, of which at most one is selected.
type list struct {
	choices  []state.Choice
	selected int
	// wraps shows long labels in full, in more rows than were asked for.
	wraps bool
}

func isCurrent(choice state.Choice) bool { return choice.Current }

// move steps through the choices and wraps around. From no selection it goes to either end.
func (l *list) move(by int) {
	if n := len(l.choices); n > 0 {
		l.selected = (max(l.selected+by, -1) + n) % n
	}
}

// rows draws the part of the list around the selection.
func (l *list) rows(theme *styled.Theme, width, height int) []string {
	height = max(height, 1)
	first := max(min(l.selected-height/2, len(l.choices)-height), 0)
	visible := l.choices[first:min(first+height, len(l.choices))]
	labelWidth := 0
	for _, choice := range visible {
		if choice.Detail != "" || choice.Current {
			labelWidth = min(max(labelWidth, styled.Width(styled.Clean(choice.Label))), width*3/5)
		}
	}
	var rows []string
	for i, choice := range visible {
		mark, style := "  ", styled.Plain
		if first+i == l.selected {
			mark, style = "▸ ", theme.Accent.With(styled.Bold)
		}
		if l.wraps && choice.Detail == "" {
			rows = append(rows, styled.Hang(style.Paint(mark), "  ", style.Wrap(width-2, choice.Label))...)
			continue
		}
		row := style.Paint(mark + choice.Label)
		if choice.Detail != "" || choice.Current {
			row = styled.Pad(styled.Fit(row, labelWidth+2), labelWidth+4, styled.Plain)
		}
		if choice.Current {
			row += theme.Good.Paint("✓ ")
		} else if choice.Detail != "" && slices.ContainsFunc(visible, isCurrent) {
			row += "  "
		}
		rows = append(rows, row+theme.Muted.Paint(choice.Detail))
	}
	if last := len(rows) - 1; len(visible) < len(l.choices) {
		position := fmt.Sprintf("%d/%d", max(l.selected, 0)+1, len(l.choices))
		rows[last] = styled.Spread(rows[last], theme.Muted.Paint(position), width)
	}
	return rows
}
