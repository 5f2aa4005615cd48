package diff

import (
	"fmt"
	"strings"
)

// Patch is a unified diff without the file header, for people to read. Long lines are shortened in it, and it has
// neither the CR of line endings, nor a byte order mark, nor bytes that are not UTF-8.
type Patch struct {
	Text string
	// Added and Removed count the lines of the whole diff, shown or not.
	Added, Removed int
	// Cut tells that Text lacks some of what changed. A mark stands in its place.
	Cut bool
}

// cutNote ends a patch that lacks lines. It poses as context, so that whatever draws a patch draws it too.
const cutNote = "[… the rest of the change is too large to show …]"

const noNewline = "\\ No newline at end of file\n"

// Unified returns the patch from before to after, in about limit bytes at most. Its hunks are the first of Hunks.
func Unified(before, after string, limit int) Patch {
	return write(before, Hunks(before, after), limit, shorten)
}

// Uncut is Unified with long lines left whole.
func Uncut(before, after string, limit int) Patch {
	return write(before, Hunks(before, after), limit, func(line string, _ int, _ []span) (string, bool) {
		return line, true
	})
}

// shortener returns what a patch shows of a line, as shorten does.
type shortener func(line string, offset int, spans []span) (shown string, whole bool)

func write(before string, hunks []Hunk, limit int, shorten shortener) Patch {
	var patch Patch
	var text strings.Builder
	full := false
	for _, h := range hunks {
		patch.Added += h.Added
		patch.Removed += h.Removed
		if full {
			continue
		}
		w := hunkWriter{room: limit - text.Len(), shorten: shorten}
		w.hunk(before, h)
		full = w.full
		if full {
			w.line(' ', cutNote, true)
		}
		patch.Cut = patch.Cut || full || w.cutLine
		fmt.Fprintf(&text, "@@ -%s +%s @@\n", lineRange(h.OldLine, w.oldLines), lineRange(h.NewLine, w.newLines))
		text.WriteString(w.text.String())
	}
	patch.Text = text.String()
	return patch
}

func lineRange(first, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}

// hunkWriter writes the lines of a hunk until its room is used up.
type hunkWriter struct {
	room               int
	shorten            shortener
	text               strings.Builder
	oldLines, newLines int
	// full tells that lines were left out, and cutLine that changed text within a line was.
	full, cutLine bool
}

func (w *hunkWriter) hunk(before string, h Hunk) {
	done := h.Start
	for _, change := range h.Changes {
		w.lines(' ', before[done:change.Start], nil, w.room)
		if w.full {
			return
		}
		old := before[change.Start:change.End]
		inOld, inNew := changedSpans(old, change.New)
		// What is about to be written matters most, so removed lines leave it half of the room.
		forNew := min(len(change.New)+countLines(change.New), (w.room-w.text.Len())/2)
		w.lines('-', old, inOld, w.room-forNew)
		w.lines('+', change.New, inNew, w.room)
		done = change.End
	}
	if !w.full {
		w.lines(' ', before[done:h.End], nil, w.room)
	}
}

// lines writes each line of text after a sign. The spans are the parts of text that long lines must show.
func (w *hunkWriter) lines(sign byte, text string, spans []span, room int) {
	start := 0
	for line := range strings.Lines(text) {
		for len(spans) > 0 && spans[0].end < start {
			spans = spans[1:]
		}
		body, ended := strings.CutSuffix(line, "\n")
		if ended {
			body = strings.TrimSuffix(body, "\r")
		}
		body, whole := w.shorten(body, start, spans)
		body = strings.ToValidUTF8(strings.TrimPrefix(body, "\uFEFF"), "\uFFFD")
		if w.text.Len()+len(body) > room {
			w.full = true
			return
		}
		w.cutLine = w.cutLine || !whole
		w.line(sign, body, ended)
		start += len(line)
	}
}

func (w *hunkWriter) line(sign byte, body string, ended bool) {
	w.text.WriteByte(sign)
	w.text.WriteString(body)
	w.text.WriteByte('\n')
	if !ended {
		w.text.WriteString(noNewline)
	}
	if sign != '+' {
		w.oldLines++
	}
	if sign != '-' {
		w.newLines++
	}
}
