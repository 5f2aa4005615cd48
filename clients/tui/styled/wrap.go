package styled

import "strings"

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Wrap breaks spans into rows at line feeds and between words. It returns at least one row.
func Wrap(width int, spans ...Span) []string { return layOut(width, true, spans) }

// Chop is Wrap for code: it fills each row and keeps every space.
func Chop(width int, spans ...Span) []string { return layOut(width, false, spans) }

// Wrap wraps text in this style.
func (s Style) Wrap(width int, text string) []string { return Wrap(width, Span{text, s}) }

func layOut(width int, words bool, spans []Span) []string {
	var joined strings.Builder
	ends := make([]int, len(spans))
	for i, span := range spans {
		joined.WriteString(Clean(span.Text))
		ends[i] = joined.Len()
	}
	text := joined.String()

	var rows []string
	for start, span := 0, 0; ; {
		length, skip := firstRow(text[start:], width, words)
		var row strings.Builder
		for end := start + length; start < end; {
			for ends[span] <= start {
				span++
			}
			stop := min(end, ends[span])
			row.WriteString(spans[span].Style.enclose(text[start:stop]))
			start = stop
		}
		rows = append(rows, row.String())
		start += skip
		if start == len(text) {
			return rows
		}
	}
}

// firstRow returns the bytes of text that fit in a row, and the bytes that the break swallows.
func firstRow(text string, width int, words bool) (length, skip int) {
	used, indent := 0, len(text)-len(strings.TrimLeft(text, " "))
	for at := 0; at < len(text); {
		if text[at] == '\n' {
			return at, 1
		}
		cluster, cells := Next(text[at:])
		switch {
		case words && cluster == " " && at > indent:
			length, skip = at, 1
		case words && cells > 1: // Scripts with wide characters break anywhere.
			length, skip = at, 0
		}
		used += cells
		if used > width && at > 0 {
			if length == 0 {
				return at, 0
			}
			return length, skip
		}
		at += len(cluster)
	}
	return len(text), 0
}
