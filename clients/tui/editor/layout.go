package editor

import (
	"slices"
	"strings"
	"unicode/utf8"

	"agentls/clients/tui/styled"
)

// row is the part of the text that one screen line shows.
type row struct{ start, end int }

// View returns at most height rows around the caret, and the caret's place in them.
// The caret may stand one cell past width.
func (e *Editor) View(width, height int, label styled.Style) (rows []string, caretRow, caretCol int) {
	all, caret := e.rowsAround(width, height)
	first := max(slices.IndexFunc(all, func(r row) bool { return r.start >= e.top }), 0)
	first = max(min(first, caret, len(all)-height), caret-height+1, 0)
	e.top = all[first].start
	for _, r := range all[first:min(first+height, len(all))] {
		rows = append(rows, e.paint(r, width, label))
	}
	return rows, caret - first, e.measure(row{all[caret].start, e.cursor}, width)
}

// MoveRows moves the caret up (-1) or down (1), and reports whether there was such a row.
func (e *Editor) MoveRows(by, width int) bool {
	all, caret := e.rowsAround(width, 1)
	if caret+by < 0 || caret+by >= len(all) {
		return false
	}
	col, target := e.measure(row{all[caret].start, e.cursor}, width), all[caret+by]
	if target.end != LineEnd(e.text, target.end) {
		target.end = Left(e.text, target.end) // The end of a wrapped row is the start of the next.
	}
	for e.cursor = target.start; e.cursor < target.end; {
		size, cells := e.cell(e.cursor, width)
		col -= cells
		if col < 0 {
			break
		}
		e.cursor += size
	}
	return true
}

// rowsAround lays out only the lines near the caret, so that a key costs the same in a long text.
func (e *Editor) rowsAround(width, lines int) (rows []row, caret int) {
	start, end := LineStart(e.text, e.cursor), LineEnd(e.text, e.cursor)
	for range lines {
		start, end = LineStart(e.text, max(start-1, 0)), LineEnd(e.text, min(end+1, len(e.text)))
	}
	for {
		if start <= e.cursor {
			caret = len(rows)
		}
		r := row{start, e.rowEnd(start, width)}
		rows = append(rows, r)
		if r.end == end || len(rows) > caret+lines {
			return rows, caret
		}
		start = r.end
		if e.text[start] == '\n' {
			start++
		}
	}
}

func (e *Editor) rowEnd(start, width int) int {
	at, used, afterSpace := start, 0, 0
	for at < len(e.text) && e.text[at] != '\n' {
		size, cells := e.cell(at, width)
		used += cells
		if used > width && at > start {
			if afterSpace > 0 && cells == 1 {
				return afterSpace
			}
			break
		}
		if e.text[at] == ' ' {
			afterSpace = at + size
		}
		at += size
	}
	return at
}

// cell returns the bytes and the cells of the character at an offset.
func (e *Editor) cell(at, width int) (size, cells int) {
	cluster, cells := styled.Next(e.text[at:])
	if len(cluster) == 1 && cluster[0] >= ' ' {
		return 1, 1
	}
	r, size := utf8.DecodeRuneInString(cluster)
	if c := e.chip(r); c != nil {
		return size, styled.Width(styled.Fit(styled.Plain.Paint(c.label), width))
	}
	if r == '\r' {
		return 1, 1
	}
	if clean := styled.Clean(cluster); clean != cluster {
		cells = styled.Width(clean)
	}
	return len(cluster), cells
}

func (e *Editor) measure(r row, width int) int {
	used := 0
	for at := r.start; at < r.end; {
		size, cells := e.cell(at, width)
		at += size
		used += cells
	}
	return used
}

func (e *Editor) paint(r row, width int, label styled.Style) string {
	var painted strings.Builder
	text, plainFrom := e.text[r.start:r.end], 0
	for i, char := range text {
		if c := e.chip(char); c != nil {
			painted.WriteString(styled.Clean(text[plainFrom:i]) + styled.Fit(label.Paint(c.label), width))
			plainFrom = i + utf8.RuneLen(char)
		}
	}
	return painted.String() + styled.Clean(text[plainFrom:])
}
