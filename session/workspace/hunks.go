package workspace

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// IsText reports whether content has lines to compare.
func IsText(content []byte) bool { return checkText(content) == nil }

// Merge makes the changes from base to ours in theirs, byte for byte. It reports
// false if both changed the same lines, or if any is not text.
func Merge(base, ours, theirs []byte) ([]byte, bool) {
	if !IsText(base) || !IsText(ours) || !IsText(theirs) {
		return nil, false
	}
	moved, err := moveChanges(string(base), string(ours), string(theirs))
	if err != nil {
		return nil, false
	}
	merged, err := udiff.ApplyBytes(theirs, moved)
	return merged, err == nil
}

// Hunk is one part of an edit's diff.
type Hunk struct {
	// First and Last are its lines after the edit, with their context, counting from 1.
	First, Last int
	// Line is the first that it changes, and Gist that line's text after a + or a -.
	Line int
	Gist string
}

// Hunks returns the parts of the edit, as Revise numbers them.
func (e Edit) Hunks() (hunks []Hunk) {
	grown := 0
	for _, hunk := range e.unified().Hunks {
		h := Hunk{First: hunk.FromLine + grown}
		h.Last = h.First - 1
		for _, line := range hunk.Lines {
			sign, at := "", h.Last+1
			switch line.Kind {
			case udiff.Insert:
				sign, grown, h.Last = "+", grown+1, h.Last+1
			case udiff.Delete:
				sign, grown = "-", grown-1
			case udiff.Equal:
				h.Last++
			}
			if h.Gist == "" && sign != "" {
				h.Line, h.Gist = at, sign+strings.TrimSpace(preview([]byte(line.Content)))
			}
		}
		h.Last = max(h.Last, h.Line)
		hunks = append(hunks, h)
	}
	return hunks
}
