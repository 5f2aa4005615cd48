// Package notice builds the notices that hold more than a sentence: a table, diffs, or a link to a session.
// Each has its fields for clients that draw them, and the same as plain text for those that do not.
package notice

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"agentls/session/bound"
	"agentls/session/state"
)

// Text returns a plain notice. As with the others here, the session gives it its id.
func Text(text string) state.Item {
	return state.Item{Kind: state.ItemNotice, Status: state.ItemDone, Text: text}
}

func with(text string, fields state.Notice) state.Item {
	item := Text(text)
	item.Notice = &fields
	return bound.Item(item)
}

// Link returns a notice about another session, which a client may offer to open.
func Link(text, sessionID string) state.Item {
	return with(text, state.Notice{Text: text, SessionID: sessionID})
}

// Table returns a notice of rows. A tab or a line break in a cell becomes a space.
func Table(rows ...[]string) state.Item { return TableAbove("", rows...) }

// TableAbove is Table with a text below the rows.
func TableAbove(below string, rows ...[]string) state.Item {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fields := state.Notice{Text: below}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Join(strings.Fields(cell), " ")
		}
		fields.Rows = append(fields.Rows, state.TableRow{Cells: cells})
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t")) // A Builder takes every write.
	}
	_ = columns.Flush()
	return with(strings.TrimSuffix(text.String()+below, "\n"), fields)
}

// Diffs returns a notice of diffs, with a text below them that may be empty. The patches pass through mask.
func Diffs(diffs []state.Diff, below string, mask func(string) string) state.Item {
	if len(diffs) == 0 {
		return Text(below)
	}
	masked := make([]state.Diff, len(diffs))
	for i, diff := range diffs {
		diff.Patch = mask(diff.Patch)
		masked[i] = diff
	}
	masked = bound.Diffs(masked)
	var text strings.Builder
	for _, diff := range masked {
		fmt.Fprintf(&text, "%s +%d -%d", diff.Path, diff.Added, diff.Removed)
		if diff.Remark != "" {
			fmt.Fprintf(&text, " (%s)", diff.Remark)
		}
		fmt.Fprintf(&text, "\n%s\n", diff.Patch)
	}
	return with(strings.TrimRight(text.String()+below, "\n"), state.Notice{Text: below, Diffs: masked})
}
