package diff

import "strings"

// contextLines is how many unchanged lines a hunk shows on each side of a change.
const contextLines = 3

// Hunk is changes that lie close together, with the lines around them.
type Hunk struct {
	Changes []Change
	// Start and End are its bytes in the old text.
	Start, End int
	// OldLine and NewLine are its first line in each text, counting from 1.
	OldLine, NewLine int
	// Kept counts the lines that it leaves as they are.
	Kept, Added, Removed int
}

// Hunks returns the parts of the unified diff of two texts.
func Hunks(before, after string) []Hunk {
	var hunks []Hunk
	line, counted, grown := 1, 0, 0
	for changes := Lines(before, after); len(changes) > 0; {
		n := 1
		for n < len(changes) && strings.Count(before[changes[n-1].End:changes[n].Start], "\n") <= 2*contextLines {
			n++
		}
		h := Hunk{Changes: changes[:n:n]}
		h.Start = linesBack(before, changes[0].Start)
		h.End = linesOn(before, changes[n-1].End)
		for _, change := range h.Changes {
			h.Added += countLines(change.New)
			h.Removed += countLines(before[change.Start:change.End])
		}
		h.Kept = countLines(before[h.Start:h.End]) - h.Removed
		line += countLines(before[counted:h.Start])
		h.OldLine, h.NewLine = line, line+grown
		hunks = append(hunks, h)
		changes = changes[n:]
		counted = h.Start
		grown += h.Added - h.Removed
	}
	return hunks
}

func linesBack(text string, offset int) int {
	for n := 0; n < contextLines && offset > 0; n++ {
		offset = strings.LastIndexByte(text[:offset-1], '\n') + 1
	}
	return offset
}

func linesOn(text string, offset int) int {
	rest := text[offset:]
	for range contextLines {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return len(text) - len(rest)
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}
