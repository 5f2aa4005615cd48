package diff

import (
	"fmt"
	"strings"
)

// Shorten writes a patch again as Unified would have with this limit. Its hunks keep their numbers.
func Shorten(patch string, limit int) Patch {
	var before strings.Builder
	var hunks []Hunk
	for part := range strings.SplitSeq(strings.TrimPrefix(patch, "@@"), "\n@@") {
		header, body, _ := strings.Cut(part, "\n")
		h := Hunk{Start: before.Len(), OldLine: firstLine(header, " -"), NewLine: firstLine(header, " +")}
		h.read(strings.TrimSuffix(body, "\n")+"\n", &before)
		hunks = append(hunks, h)
	}
	return write(before.String(), hunks, limit, shorten)
}

func firstLine(header, side string) (line int) {
	_, numbers, _ := strings.Cut(header, side)
	_, _ = fmt.Sscanf(numbers, "%d", &line) // Without a number it is 0, as for an empty file.
	return max(line, 1)
}

// read takes a hunk's changes from its lines, and adds its old text to before.
func (h *Hunk) read(body string, before *strings.Builder) {
	var added strings.Builder
	start := before.Len()
	endChange := func() {
		if before.Len() > start || added.Len() > 0 {
			h.Changes = append(h.Changes, Change{Start: start, End: before.Len(), New: added.String()})
		}
		added.Reset()
	}
	for body != "" {
		var line string
		line, body = nextLine(body)
		sign, text := line[0], line[1:]
		switch sign {
		case '-':
			before.WriteString(text)
			h.Removed++
		case '+':
			added.WriteString(text)
			h.Added++
		case ' ':
			endChange()
			before.WriteString(text)
			start = before.Len()
		}
	}
	endChange()
	h.End = before.Len()
}

// nextLine returns a line with its sign, and with its ending unless the patch says that it has none.
func nextLine(body string) (line, rest string) {
	end := strings.IndexByte(body, '\n') + 1
	if rest, unended := strings.CutPrefix(body[end:], noNewline); unended && end > 1 {
		return body[:end-1], rest
	}
	return body[:end], body[end:]
}
