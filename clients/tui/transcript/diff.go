package transcript

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"agentls/clients/tui/highlight"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// maxColoured is the number of a diff's lines whose code is coloured; the rest would delay the dock.
const maxColoured = 400

// DiffHeader names a diff's file, and counts its lines.
func (l Look) DiffHeader(diff state.Diff) string {
	name := styled.Bold.Paint(diff.Path)
	if diff.Created {
		name += " (new)"
	} else if diff.Deleted {
		name += " (deleted)"
	}
	return styled.Fit(name+"  "+l.diffCounts(diff), l.Width-len(margin))
}

func (l Look) diffCounts(diff state.Diff) string { return l.Theme.Counts(diff.Added, diff.Removed) }

func (l Look) foldedDiff(diff state.Diff) []string {
	lines := strings.Split(strings.TrimSuffix(diff.Patch, "\n"), "\n")
	if l.Unfolded || len(lines) <= diffRows+1 {
		return l.diff(diff, lines, l.Width-len(margin))
	}
	return append(l.diff(diff, lines[:diffRows], l.Width-len(margin)), l.Theme.Muted.Paint(more(len(lines)-diffRows)))
}

func (l Look) diff(diff state.Diff, patch []string, width int) (rows []string) {
	hunks, gap := l.hunks(diff, patch, width)
	for n, hunk := range hunks {
		if n > 0 {
			rows = append(rows, gap)
		}
		rows = append(rows, hunk...)
	}
	return rows
}

// hunks draws each hunk of a patch, and the row that stands for the lines between two.
func (l Look) hunks(diff state.Diff, patch []string, width int) (hunks [][]string, gap string) {
	var rows []string
	for _, line := range l.lines(diff, patch, width) {
		if line.Sign == '@' {
			hunks, rows, gap = append(hunks, rows), nil, line.Rows[0]
		} else {
			rows = append(rows, line.Rows...)
		}
	}
	if len(rows) > 0 {
		hunks = append(hunks, rows)
	}
	return hunks, gap
}

// Line is one line of a diff, with the rows that show it.
type Line struct {
	// Sign is '+', '-' or ' ', '@' between two hunks, and '\\' for a remark.
	Sign byte
	// Number counts in the old file for a removed line, and else in the new one.
	// Place counts in the new one: for a removed line, it is the line that follows.
	Number, Place int
	Text          string
	Rows          []string
}

// Lines draws a diff line by line.
func (l Look) Lines(diff state.Diff) []Line {
	return l.lines(diff, strings.Split(diff.Patch, "\n"), l.Width)
}

func (l Look) lines(diff state.Diff, patch []string, width int) []Line {
	lines := parsePatch(patch)
	pairLines(lines)
	digits, widest := 1, 0
	for _, line := range lines {
		digits = max(digits, len(strconv.Itoa(line.number)))
		widest = max(widest, styled.Width(styled.Clean(line.text)))
	}
	gutter := digits + len("  + ")
	room := min(width-gutter, max(widest+1, 60))

	drawn := make([]Line, len(lines))
	before := highlight.New(path.Ext(diff.Path), l.Theme)
	after, fresh := before, before
	for i, line := range lines {
		drawn[i] = Line{Sign: line.sign, Number: line.number, Place: line.place, Text: line.text}
		code, band, part, accent := &after, styled.Plain, styled.Plain, l.Theme.Muted
		switch line.sign {
		case '@':
			before, after = fresh, fresh
			drawn[i].Rows = []string{l.Theme.Muted.Paint(fmt.Sprintf(" %*s", digits, "⋮"))}
			continue
		case '\\':
			remark := strings.Repeat(" ", gutter-2) + `\` + line.text
			drawn[i].Rows = []string{l.Theme.Muted.Paint(styled.Fit(remark, width))}
			continue
		case '+':
			band, part, accent = l.Theme.Added, l.Theme.AddedPart, l.Theme.Good
		case '-':
			code, band, part, accent = &before, l.Theme.Removed, l.Theme.RemovedPart, l.Theme.Bad
		}
		spans := []styled.Span{{Text: line.text}}
		if line.sign != ' ' && band == styled.Plain {
			spans[0].Style = accent
		} else if i < maxColoured {
			spans = code.Line(line.text)
		}
		if line.sign == ' ' {
			before = after
		}
		spans = emphasize(spans, line.from, line.to, part)
		label := band.With(accent).Paint(fmt.Sprintf(" %*d %c ", digits, line.number, line.sign))
		drawn[i].Rows = styled.Hang(label, band.Paint(strings.Repeat(" ", gutter)), banded(spans, band, room))
	}
	return drawn
}

func banded(spans []styled.Span, band styled.Style, width int) []string {
	for i := range spans {
		spans[i].Style = band.With(spans[i].Style)
	}
	rows := styled.Chop(width, spans...)
	if band != styled.Plain {
		for i := range rows {
			rows[i] = styled.Pad(rows[i], width, band)
		}
	}
	return rows
}

// emphasize lays a style over the bytes from one offset to another.
func emphasize(spans []styled.Span, from, to int, style styled.Style) []styled.Span {
	var cut []styled.Span
	for _, span := range spans {
		start, end := min(max(from, 0), len(span.Text)), min(max(to, 0), len(span.Text))
		cut = append(cut,
			styled.Span{Text: span.Text[:start], Style: span.Style},
			styled.Span{Text: span.Text[start:end], Style: span.Style.With(style)},
			styled.Span{Text: span.Text[end:], Style: span.Style})
		from, to = from-len(span.Text), to-len(span.Text)
	}
	return cut
}
