package tools

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/cut"
	"agentls/session/seen"
)

const (
	// maxLine is where long lines are cut, when a listing cannot show all of its lines whole.
	maxLine = 2000
	// maxListing leaves room for one more such line, even if it grows by showing bytes that are not UTF-8.
	maxListing = maxOutput - 2*maxLine - 100
)

// line is a line of a file without its ending. It starts at an offset in the file.
type line struct {
	number, start int
	text          string
}

// pickLines returns the lines that are asked for, and counts all. It stops collecting at more than a listing can hold.
func pickLines(text string, first, limit int) (lines []line, total int) {
	start := 0
	for whole := range strings.Lines(text) {
		total++
		if total >= first && len(lines) < min(limit, maxOutput) {
			lines = append(lines, line{total, start, strings.TrimSuffix(whole, "\n")})
		}
		start += len(whole)
	}
	return lines, total
}

// listing is numbered lines for a model.
type listing struct {
	text  strings.Builder
	lines int
	// spans are the parts of the file that it shows.
	spans []seen.Span
	// note tells how to get the rest of a line that is cut.
	note string
}

// addAll adds the lines that fit. It cuts long ones only if it cannot show all whole.
func (l *listing) addAll(lines []line) {
	for _, next := range lines {
		if l.text.Len()+len(next.text) > maxListing {
			break
		}
		l.add(next, 0, len(next.text))
	}
	if l.lines == len(lines) && l.text.Len() <= maxOutput {
		return
	}
	*l = listing{}
	for _, next := range lines {
		if l.text.Len() > maxListing {
			break
		}
		end := wholeCharacters(next.text, maxLine)
		l.add(next, 0, end)
		if end < len(next.text) && l.note == "" {
			const note = "Long lines are cut, first line %d. To see one whole, read it alone, with limit 1."
			l.note = fmt.Sprintf(note, next.number)
		}
	}
}

// addAlone adds as much of one line as fits, from a byte on.
func (l *listing) addAlone(only line, start int) {
	start = wholeCharacters(only.text, start)
	end := wholeCharacters(only.text, start+maxListing)
	if !utf8.ValidString(only.text[start:end]) { // It may show at twice its size.
		end = wholeCharacters(only.text, start+maxListing/2)
	}
	l.add(only, start, end)
	if end < len(only.text) {
		l.note = fmt.Sprintf("The line goes on. Read on with offset %d and column %d.", only.number, end+1)
	}
}

// wholeCharacters is cut.Boundary for text that need not be UTF-8: it goes back by one character at most.
func wholeCharacters(text string, offset int) int {
	offset = min(offset, len(text))
	if at := cut.Boundary(text, offset); offset-at < utf8.UTFMax {
		return at
	}
	return offset
}

func (l *listing) add(next line, start, end int) {
	text := strings.ToValidUTF8(next.text[start:end], "\uFFFD")
	fmt.Fprintf(&l.text, "%d\t%s%s%s\n", next.number, leftOut(start), text, leftOut(len(next.text)-end))
	if end == len(next.text) {
		end++ // Its ending.
	}
	l.spans = append(l.spans, seen.Span{Start: next.start + start, End: next.start + end})
	l.lines++
}
