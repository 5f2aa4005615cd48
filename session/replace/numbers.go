package replace

import (
	"slices"
	"strconv"
	"strings"
)

// withoutNumbers looks for old text that was pasted from a listing: ours, another agent's or grep's.
func (t *Text) withoutNumbers(s search) (search, []span) {
	for _, mark := range []string{"\t", "→", ":", ": ", "|", "| ", " | "} {
		bare, ok := s.unnumbered(mark)
		if !ok {
			continue
		}
		found := t.spans(bare)
		if mark != "\t" && mark != "→" { // Only the file's own indentation tells whether a space belongs to the mark.
			found = slices.DeleteFunc(found, func(at span) bool {
				return likeness(t.Lines[at.line:][:len(bare.old)], bare.old) == OtherIndentation
			})
		}
		if len(found) > 0 {
			return bare, found
		}
	}
	return s, nil
}

// unnumbered fails unless the old lines are numbered in sequence. The fresh ones may be, all or some.
func (s search) unnumbered(mark string) (search, bool) {
	bare := search{fromStart: true, toEnd: true, before: s.before, after: s.after}
	first, _ := cutNumber(s.old[0], mark)
	for i, line := range s.old {
		number, text := cutNumber(line, mark)
		if number == 0 || number != first+i {
			return s, false
		}
		bare.old = append(bare.old, text)
	}
	for _, line := range s.fresh {
		number, text := cutNumber(line, mark)
		if first <= number && number <= first+len(s.old)+len(s.fresh) {
			line = text
		}
		bare.fresh = append(bare.fresh, line)
	}
	return bare, !isBlank(strings.Join(bare.old, ""))
}

// cutNumber returns 0 for a line without a number. A blank line may have lost the white space of its mark.
func cutNumber(line, mark string) (number int, text string) {
	digits, text, found := strings.Cut(line, mark)
	if !found {
		digits, found = strings.CutSuffix(line, strings.TrimRight(mark, " \t"))
	}
	parsed, err := strconv.ParseUint(strings.TrimLeft(digits, " "), 10, 31)
	if !found || err != nil {
		return 0, line
	}
	return int(parsed), text
}
