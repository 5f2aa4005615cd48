package transcript

import (
	"cmp"
	"strings"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

func (l Look) notice(item state.Item) (rows []string) {
	if item.Status == state.ItemFailed {
		return l.Failure(item.Text)
	}
	notice := cmp.Or(item.Notice, &state.Notice{Text: item.Text})
	for _, diff := range notice.Diffs {
		rows = append(rows, l.Theme.Muted.Paint("·")+" "+l.DiffHeader(diff))
		if diff.Remark != "" {
			rows = append(rows, indent(l.Theme.Warn.Wrap(l.Width-len(margin), diff.Remark))...)
		}
		rows = append(rows, indent(l.diff(diff, strings.Split(diff.Patch, "\n"), l.Width-len(margin)))...)
		rows = append(rows, "")
	}
	if len(notice.Rows) > 0 {
		rows = append(rows, styled.Hang(l.Theme.Muted.Paint("·")+" ", margin, l.table(notice.Rows))...)
	}
	if notice.Text != "" {
		return append(rows, l.marked("·", l.Theme.Muted, notice.Text)...)
	}
	if len(notice.Diffs) > 0 {
		return rows[:len(rows)-1] // Without the gap after the last.
	}
	return rows
}

// table aligns the cells of rows. The last cell wraps within its column, or below the others if that is too narrow.
func (l Look) table(table []state.TableRow) (rows []string) {
	const gap, minRoom = 2, 20
	widths := map[int]int{}
	for _, row := range table {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], styled.Width(styled.Clean(cell)))
		}
	}
	width := l.Width - len(margin)
	for _, row := range table {
		lead, last := "", ""
		for i, cell := range row.Cells {
			if i < len(row.Cells)-1 {
				lead += styled.Pad(styled.Plain.Paint(cell), widths[i]+gap, styled.Plain)
			}
			last = cell
		}
		if used := styled.Width(lead); width-used >= minRoom {
			rows = append(rows, styled.Hang(lead, strings.Repeat(" ", used), l.Theme.Muted.Wrap(width-used, last))...)
			continue
		}
		rows = append(rows, styled.Fit(strings.TrimRight(lead, " "), width))
		rows = append(rows, indent(l.Theme.Muted.Wrap(width-len(margin), last))...)
	}
	return rows
}
