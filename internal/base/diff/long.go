package diff

import (
	"fmt"
	"strings"

	"agentls/internal/base/cut"
)

const (
	// longLine is the size from which a line is shown in parts. A paragraph of prose stays whole.
	longLine = 2000
	// surroundings is how many bytes are shown on each side of a change in a long line.
	surroundings = 60
	// maxShownLine bounds a line even if all of it is new.
	maxShownLine = 16 << 10
	// byteDepth keeps the search within lines cheap. It has only to find the long stretches that stay.
	byteDepth = 64
)

// span is the bytes from start up to end.
type span struct{ start, end int }

// changedSpans returns where two texts differ, if either has a long line.
func changedSpans(before, after string) (inBefore, inAfter []span) {
	if !hasLongLine(before) && !hasLongLine(after) {
		return nil, nil
	}
	head := CommonPrefix(before, after)
	tail := CommonSuffix(before[head:], after[head:])
	a, b := []byte(before[head:len(before)-tail]), []byte(after[head:len(after)-tail])
	found := match(a, b, byteDepth)
	for _, g := range found.gaps(len(a), len(b)) {
		inBefore = addSpan(inBefore, span{head + g.a0, head + g.a1})
		inAfter = addSpan(inAfter, span{head + g.b0, head + g.b1})
	}
	return inBefore, inAfter
}

// addSpan joins spans that are too close for a mark between them to save anything.
func addSpan(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && next.start-spans[last].end < 3*surroundings {
		spans[last].end = next.end
		return spans
	}
	return append(spans, next)
}

func hasLongLine(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > longLine {
			return true
		}
	}
	return false
}

// shorten returns a long line's spans with their surroundings, or its start if it has none. The line lies at offset
// in the text of the spans. It also reports whether it shows all that the spans cover.
func shorten(line string, offset int, spans []span) (shown string, whole bool) {
	if len(line) <= longLine {
		return line, true
	}
	if len(spans) == 0 || spans[0].start > offset+len(line) {
		spans = []span{{offset, offset}}
	}
	var out strings.Builder
	done := 0
	leaveOut := func(end int) {
		if end > done {
			fmt.Fprintf(&out, "[… %d bytes left out …]", end-done)
		}
	}
	whole = true
	for _, s := range spans {
		if s.start > offset+len(line) || !whole {
			break
		}
		start := max(done, cut.Boundary(line, s.start-offset-surroundings))
		end := max(start, cut.Boundary(line, s.end-offset+surroundings))
		if room := max(0, maxShownLine-out.Len()); end-start > room {
			end = max(start, cut.Boundary(line, start+room))
			whole = false
		}
		leaveOut(start)
		out.WriteString(line[start:end])
		done = end
	}
	leaveOut(len(line))
	return out.String(), whole
}
