package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
)

const (
	// oneLine is the least width at which a task takes one line. In a narrower window it takes two.
	oneLine = 72
	// roomy is the least width at which columns stand further apart.
	roomy = 100
	// minDetail is the height that the selected row's detail keeps beside a long list.
	minDetail = 4
)

// Column is one fact of every row. It is left out while no row has it.
type Column struct {
	// Cell returns painted text.
	Cell func(theme *styled.Theme, row Row) string
	// Share bounds the width, in hundredths of the window's. Rest takes what the others leave.
	Share int
	Rest  bool
	// Lead keeps it on the first line in a narrow window.
	Lead bool
}

// Frame draws the rows, and the detail of the selected one below them.
func (b *Board) Frame() screen.Frame {
	scene := b.host.Scene()
	theme := scene.Theme
	var hints []string
	for _, action := range b.actions() {
		hints = append(hints, action.Key, action.Hint)
	}
	footer := b.footer.Rows(scene, append(hints, "q", "close")...)
	rows := b.kind.Head(scene, b.rows)
	if approval := b.unlisted(); approval != nil {
		rows = append(rows, "  "+theme.Warn.With(styled.Bold).Paint("This session asks: "+approval.Title))
	}
	if len(b.rows) == 0 {
		return sheet.Fill(scene.Height, rows, footer)
	}

	room, lines := scene.Height-len(rows)-len(footer), 1
	if scene.Width < oneLine {
		lines = 2
	}
	b.page = max((room-min(1+minDetail, room/3))/lines, 1)
	b.top = max(min(b.top, b.selected, len(b.rows)-b.page), b.selected-b.page+1, 0)
	caret := len(rows) + (b.selected-b.top)*lines
	rows = append(rows, b.table(scene, lines)...)
	rule := theme.Rule(scene.Width)
	if len(b.rows) > b.page {
		rule = theme.Heading(theme.Muted.Paint(fmt.Sprintf("%d/%d", b.selected+1, len(b.rows))), scene.Width)
	}
	inner := scene
	inner.Width = max(scene.Width-2, 1)
	detail := b.kind.Detail(inner, b.rows[b.selected], max(scene.Height-len(rows)-len(footer)-1, 0))
	frame := sheet.Fill(scene.Height, slices.Concat(rows, []string{rule}, styled.Hang("  ", "  ", detail)), footer)
	frame.Row = min(caret, frame.Row)
	return frame
}

// table draws the rows in view. All rows count for the widths, so that scrolling shifts no column.
func (b *Board) table(scene sheet.Scene, lines int) (rows []string) {
	columns := b.kind.Columns()
	cells := make([][]string, len(columns))
	for c, column := range columns {
		for _, row := range b.rows {
			cells[c] = append(cells[c], column.Cell(scene.Theme, row))
		}
	}
	gap := 1
	if scene.Width >= roomy {
		gap = 2
	}
	widths := fit(columns, cells, scene.Width-2, gap, lines)
	for i := b.top; i < min(b.top+b.page, len(b.rows)); i++ {
		first, second := "  ", []string{}
		if i == b.selected {
			first = scene.Theme.Accent.With(styled.Bold).Paint("▸ ")
		}
		for c, column := range columns {
			switch cell := cells[c][i]; {
			case widths[c] > 0:
				first += styled.Pad(styled.Fit(cell, widths[c]), widths[c]+gap, styled.Plain)
			case cell != "" && column.Share > 0:
				second = append(second, styled.Fit(cell, scene.Width/4))
			case cell != "":
				second = append(second, cell)
			}
		}
		rows = append(rows, strings.TrimRight(first, " "))
		if lines > 1 {
			rows = append(rows, "    "+strings.Join(second, " "))
		}
	}
	return rows
}

// fit returns the width of each column on a row's first line, and 0 for one that is not there.
func fit(columns []Column, cells [][]string, width, gap, lines int) []int {
	widths, left, rest := make([]int, len(columns)), width, 0
	for c, column := range columns {
		switch {
		case lines > 1 && !column.Lead:
		case column.Rest, lines > 1 && column.Share > 0:
			rest = c
		case styled.Widest(cells[c]) > 0:
			widths[c] = min(styled.Widest(cells[c]), width*cmp.Or(column.Share, 100)/100)
			left -= widths[c] + gap
		}
	}
	widths[rest] = max(min(left, styled.Widest(cells[rest])), 1)
	return widths
}
