package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	extast "github.com/yuin/goldmark/extension/ast"

	"agentls/clients/tui/styled"
)

const (
	columnGap = "   "
	minColumn = 10
	// maxWhole is the width of the longest word that a column keeps in one piece.
	maxWhole = 24
)

type tableRow [][]styled.Span

func (p *painter) table(table *extast.Table, width int) []string {
	var cells []tableRow
	widths := make([]int, len(table.Alignments))
	floors := slices.Repeat([]int{minColumn}, len(widths))
	for node, style := table.FirstChild(), styled.Bold; node != nil; node, style = node.NextSibling(), styled.Plain {
		row := make(tableRow, len(widths))
		for cell, i := node.FirstChild(), 0; cell != nil && i < len(row); cell, i = cell.NextSibling(), i+1 {
			row[i] = p.inlines(cell, style)
			widths[i] = max(widths[i], styled.Widest(styled.Wrap(width, row[i]...)))
			floors[i] = max(floors[i], min(longestWord(row[i]), maxWhole))
		}
		cells = append(cells, row)
	}
	if !squeeze(widths, floors, width-len(columnGap)*(len(widths)-1)) {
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

// squeeze narrows the widest columns until all fit, and reports whether that leaves each its floor.
func squeeze(widths, floors []int, room int) bool {
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := -1
		for i, width := range widths {
			if width > floors[i] && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		widths[widest]--
	}
	return true
}

// longestWord passes over scripts with wide characters, which break anywhere.
func longestWord(cell []styled.Span) (longest int) {
	var text strings.Builder
	for _, span := range cell {
		text.WriteString(span.Text)
	}
	for word := range strings.FieldsSeq(text.String()) {
		if count := utf8.RuneCountInString(word); styled.Width(word) == count {
			longest = max(longest, count)
		}
	}
	return longest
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
