package workspace

import (
	"errors"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/diff"
)

var errConflict = errors.New("it changed in the meantime, in the same lines; nothing was written, so read it again")

// Rebase returns the least changes that make, in current, the edit from base to edited.
func Rebase(base, edited, current string) ([]Change, error) {
	merged, err := merge(base, edited, current)
	return minimalChanges(current, merged), err
}

// minimalChanges leaves out what the changed lines start and end with, so that
// cursors and marks there stay.
func minimalChanges(before, after string) []Change {
	changes := diff.Lines(before, after)
	for i, c := range changes {
		old := before[c.Start:c.End]
		head := diff.CommonPrefix(old, c.New)
		for !canSplit(old, head) || !canSplit(c.New, head) {
			head--
		}
		old = old[head:]
		c.New = c.New[head:]
		tail := diff.CommonSuffix(old, c.New)
		for !canSplit(old, len(old)-tail) || !canSplit(c.New, len(c.New)-tail) {
			tail--
		}
		changes[i] = Change{Start: c.Start + head, End: c.End - tail, New: c.New[:len(c.New)-tail]}
	}
	return changes
}

// canSplit reports whether an offset lies inside neither a character nor a CRLF.
func canSplit(text string, at int) bool {
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && text[at-1:at+1] != "\r\n"
}

// merge makes the changes from base to ours in theirs, which also comes from base.
func merge(base, ours, theirs string) (string, error) {
	moved, err := moveChanges(Plain(base), Plain(ours), Plain(theirs))
	if err != nil {
		return "", err
	}
	return splice(theirs, moved), nil
}

// moveChanges returns the changes from base to ours, at their offsets in theirs.
func moveChanges(base, ours, theirs string) (moved []Change, err error) {
	others := diff.Lines(base, theirs)
	shift := 0
	for _, change := range diff.Lines(base, ours) {
		for ; len(others) > 0 && precedes(others[0], change); others = others[1:] {
			shift += len(others[0].New) - (others[0].End - others[0].Start)
		}
		switch {
		case len(others) == 0 || precedes(change, others[0]):
			moved = append(moved, Change{Start: change.Start + shift, End: change.End + shift, New: change.New})
		case others[0] != change:
			return nil, errConflict
		}
	}
	return moved, nil
}

// precedes reports whether a lies wholly before b. Two changes that start at one
// place have no order, and none can follow a last line that lost its ending.
func precedes(a, b Change) bool {
	return a.End <= b.Start && a.Start < b.Start && (a.New == "" || strings.HasSuffix(a.New, "\n"))
}
