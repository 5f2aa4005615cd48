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

type diffLine struct {
	// sign is '+', '-' or ' ', and '@' between hunks.
	sign   byte
	number int
	text   string
}

func (l Look) diffHeader(diff state.Diff) string {
	return styled.Fit(styled.Bold.Paint(diff.Path)+"  "+l.diffCounts(diff), l.Width-len(margin))
}

func (l Look) diffCounts(diff state.Diff) string {
	return l.Theme.Good.Paint(fmt.Sprint("+", diff.Added)) + " " + l.Theme.Bad.Paint(fmt.Sprint("-", diff.Removed))
}

func (l Look) foldedDiff(diff state.Diff) []string {
	lines := strings.Split(strings.TrimSuffix(diff.Patch, "\n"), "\n")
	if l.Unfolded || len(lines) <= diffRows+1 {
		return l.diff(diff, lines, l.Width-len(margin))
	}
	return append(l.diff(diff, lines[:diffRows], l.Width-len(margin)), l.Theme.Muted.Paint(more(len(lines)-diffRows)))
}

func (l Look) diff(diff state.Diff, patch []string, width int) []string {
	lines := parsePatch(patch)
	digits, widest := 1, 0
	for _, line := range lines {
		digits = max(digits, len(strconv.Itoa(line.number)))
		widest = max(widest, styled.Width(styled.Clean(line.text)))
	}
	gutter := digits + len("  + ")
	room := min(width-gutter, max(widest+1, 60))

	var rows []string
	before := highlight.New(path.Ext(diff.Path), l.Theme)
	after, fresh := before, before
	for i, line := range lines {
		code, band, accent := &after, styled.Plain, l.Theme.Muted
		switch line.sign {
		case '@':
			before, after = fresh, fresh
			rows = append(rows, l.Theme.Muted.Paint(fmt.Sprintf(" %*s", digits, "⋮")))
			continue
		case '+':
			band, accent = l.Theme.Added, l.Theme.Good
		case '-':
			code, band, accent = &before, l.Theme.Removed, l.Theme.Bad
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
		label := band.With(accent).Paint(fmt.Sprintf(" %*d %c ", digits, line.number, line.sign))
		rows = append(rows, styled.Hang(label, band.Paint(strings.Repeat(" ", gutter)), banded(spans, band, room))...)
	}
	return rows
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

// parsePatch numbers a removed line as in the old file, and the others as in the new.
func parsePatch(patch []string) []diffLine {
	var lines []diffLine
	var before, after int
	for _, line := range patch {
		if line == "" {
			continue
		}
		switch sign, text := line[0], strings.TrimSuffix(line[1:], "\r"); sign {
		case '@':
			before, after = hunkStart(line, " -"), hunkStart(line, " +")
			if len(lines) > 0 {
				lines = append(lines, diffLine{sign: sign})
			}
		case '-':
			lines, before = append(lines, diffLine{sign, before, text}), before+1
		case '+':
			lines, after = append(lines, diffLine{sign, after, text}), after+1
		case ' ':
			lines, before, after = append(lines, diffLine{sign, after, text}), before+1, after+1
		}
	}
	return lines
}

func hunkStart(header, side string) (line int) {
	_, numbers, _ := strings.Cut(header, side)
	_, _ = fmt.Sscanf(numbers, "%d", &line) // Without a number, the lines count from 0.
	return line
}
