package markdown

import (
	"slices"
	"strings"

	extast "github.com/yuin/goldmark/extension/ast"

	"agentls/clients/tui/styled"
)

const (
	columnGap = "   "
	minColumn = 6
)

type tableRow [][]styled.Span

func (p *painter) table(table *extast.Table, width int) []string {
	var cells []tableRow
	widths := make([]int, len(table.Alignments))
	for node, style := table.FirstChild(), styled.Bold; node != nil; node, style = node.NextSibling(), styled.Plain {
		row := make(tableRow, len(widths))
		for cell, i := node.FirstChild(), 0; cell != nil && i < len(row); cell, i = cell.NextSibling(), i+1 {
			row[i] = p.inlines(cell, style)
			widths[i] = max(widths[i], styled.Widest(styled.Wrap(width, row[i]...)))
		}
		cells = append(cells, row)
	}
	if !squeeze(widths, width-len(columnGap)*(len(widths)-1)) {
		return records(cells, width)
	}

	rules := make([]string, len(widths))
	for i, columnWidth := range widths {
		rules[i] = p.theme.Rule(columnWidth)
	}
	rows := append(cells[0].draw(widths, table.Alignments), strings.Join(rules, columnGap))
	for _, row := range cells[1:] {
		rows = append(rows, row.draw(widths, table.Alignments)...)
	}
	return rows
}

// squeeze narrows the widest columns until all fit, and reports whether they stay readable.
func squeeze(widths []int, room int) bool {
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		widths[widest]--
		if widths[widest] < minColumn {
			return false
		}
	}
	return true
}

func (r tableRow) draw(widths []int, alignments []extast.Alignment) []string {
	columns, height := make([][]string, len(r)), 0
	for i, cell := range r {
		columns[i] = styled.Wrap(widths[i], cell...)
		height = max(height, len(columns[i]))
	}
	rows := make([]string, height)
	for y := range rows {
		parts := make([]string, len(r))
		for i, column := range columns {
			if y < len(column) {
				parts[i] = column[y]
			}
			parts[i] = align(parts[i], widths[i], alignments[i])
		}
		rows[y] = strings.TrimRight(strings.Join(parts, columnGap), " ")
	}
	return rows
}

func align(cell string, width int, alignment extast.Alignment) string {
	spare := max(width-styled.Width(cell), 0)
	switch alignment {
	case extast.AlignRight:
	case extast.AlignCenter:
		spare /= 2
	default:
		spare = 0
	}
	return styled.Pad(strings.Repeat(" ", spare)+cell, width, styled.Plain)
}

// records draws a table that is too wide for the window, as "heading: value" lines.
func records(cells []tableRow, width int) []string {
	var rows []string
	if len(cells) == 1 {
		for _, heading := range cells[0] {
			rows = append(rows, styled.Wrap(width, heading...)...)
		}
	}
	for n, row := range cells[1:] {
		if n > 0 {
			rows = append(rows, "")
		}
		for i, cell := range row {
			rows = append(rows, styled.Wrap(width, slices.Concat(cells[0][i], []styled.Span{{Text: ": "}}, cell)...)...)
		}
	}
	return rows
}
