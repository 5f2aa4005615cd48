package workspace

import (
	"strings"

	"agentls/internal/base/diff"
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
	return []byte(diff.Apply(string(theirs), moved)), true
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
	before := string(e.Before)
	for _, hunk := range diff.Hunks(before, string(e.After)) {
		first := hunk.Changes[0]
		line := hunk.NewLine + strings.Count(before[hunk.Start:first.Start], "\n")
		last := hunk.NewLine + hunk.Kept + hunk.Added - 1
		hunks = append(hunks, Hunk{First: hunk.NewLine, Last: max(last, line), Line: line, Gist: gist(before, first)})
	}
	return hunks
}

func gist(before string, change Change) string {
	sign, text := "-", before[change.Start:change.End]
	if text == "" {
		sign, text = "+", change.New
	}
	line, _, _ := strings.Cut(text, "\n")
	return sign + strings.TrimSpace(Plain(line))
}
