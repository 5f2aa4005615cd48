package replace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentls/internal/base/lazy"
	"agentls/session/workspace"
)

var errAbsent = errors.New("the old text does not occur; copy it exactly from the file")

// search is old text that does not occur as it is. Unlike a patch's, it may start and end within lines.
type search struct {
	old, fresh []string
	// fromStart and toEnd tell that the old text shows where its first line starts, and where its last ends.
	fromStart, toEnd bool
	// before and after tell that the line ending there is deleted with it.
	before, after bool
}

// loosely returns the change for old text that is off in white space, quotes or line numbers, and its first line.
func (t *Text) loosely(old, replacement string) (workspace.Change, int, error) {
	s, ok := newSearch(old, replacement)
	if !ok {
		return workspace.Change{}, 0, errAbsent
	}
	found := t.spans(s)
	if len(found) == 0 {
		s, found = t.withoutNumbers(s)
	}
	switch {
	case len(found) == 0:
		return workspace.Change{}, 0, errAbsent
	case len(found) > 1:
		return workspace.Change{}, 0, fmt.Errorf("the old text does not occur exactly, and with other white space or "+
			"quotes it fits %d places, first on line %d and last on line %d; copy it exactly, with more context",
			len(found), found[0].line+1, found[len(found)-1].line+1)
	}
	change, err := t.changeAt(found[0], s)
	return change, found[0].line + 1, err
}

var (
	firstEnding = lazy.Regexp(`^[ \t]*\n`)
	lastEnding  = lazy.Regexp(`\n[ \t]*$`)
)

// newSearch takes the line endings off both ends. It fails for an edit that would join lines there.
func newSearch(old, replacement string) (s search, ok bool) {
	lead, tail := firstEnding().FindString(old), lastEnding().FindString(old)
	if isBlank(old) {
		return s, false
	}
	old = old[len(lead) : len(old)-len(tail)]
	replacement, keepsTail := strings.CutSuffix(replacement, tail)
	replacement, keepsLead := strings.CutPrefix(replacement, lead)
	s = search{
		old: strings.Split(old, "\n"), fresh: strings.Split(replacement, "\n"),
		before: !keepsLead, after: !keepsTail,
	}
	_, last, trail := parts(s.old[len(s.old)-1])
	s.fromStart = lead != "" || indentOf(s.old[0]) != "" || isBlank(s.old[0])
	s.toEnd = tail != "" || trail != "" || last == ""
	return s, keepsLead && keepsTail || replacement == ""
}

// span is a match. It leaves out the first skip bytes of its first line's key, and the last spare of its last line's.
type span struct{ line, skip, spare int }

// spans returns the matches, or of those the ones that have the old text's indentation.
func (t *Text) spans(s search) []span {
	keys, wanted := t.keys(), t.language.keys(s.old)
	n := len(wanted)
	var all, indented []span
	for i := 0; i+n <= len(keys); i++ {
		for _, found := range s.spansAt(i, keys[i:i+n], wanted) {
			all = append(all, found)
			if s.fromStart && likeness(t.Lines[i:i+n], s.old) != OtherIndentation {
				indented = append(indented, found)
			}
		}
	}
	if len(indented) > 0 {
		return indented
	}
	return all
}

func (s search) spansAt(line int, keys, wanted []string) (found []span) {
	last := len(keys) - 1
	add := func(skip, end int) {
		opens := skip == 0 || !s.fromStart && !splitsWord(keys[0], skip)
		closes := end == len(keys[last]) || !s.toEnd && !splitsWord(keys[last], end)
		if opens && closes {
			found = append(found, span{line: line, skip: skip, spare: len(keys[last]) - end})
		}
	}
	if last > 0 {
		ends := strings.HasSuffix(keys[0], wanted[0]) && strings.HasPrefix(keys[last], wanted[last])
		if ends && slices.Equal(keys[1:last], wanted[1:last]) {
			add(len(keys[0])-len(wanted[0]), len(wanted[last]))
		}
		return found
	}
	for at := 0; ; at++ {
		i := strings.Index(keys[0][at:], wanted[0])
		if i < 0 {
			return found
		}
		at += i
		add(at, at+len(wanted[0]))
	}
}

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return isWord(before) && isWord(after)
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (t *Text) changeAt(at span, s search) (workspace.Change, error) {
	last := at.line + len(s.old) - 1
	start, end := t.starts[at.line], t.starts[last+1]-1
	if at.skip > 0 {
		start += t.offsetIn(at.line, at.skip)
	}
	if at.spare > 0 {
		end = t.starts[last] + t.offsetIn(last, len(t.keys()[last])-at.spare)
	}
	q := quotation{line: at.line, actual: strings.Split(t.plain[start:end], "\n"), old: s.old, fresh: s.fresh}
	q.head = t.plain[t.starts[at.line]:start]
	// A model may leave out the indentation of the first line alone.
	if !s.fromStart && at.skip == 0 && !s.after && !t.dedented(q) {
		q.head = indentOf(q.actual[0])
		q.actual[0] = q.actual[0][len(q.head):]
		start += len(q.head)
	}
	fresh, err := t.restyle(q)
	if s.before {
		start = max(start-1, 0)
	}
	if s.after {
		end++
	}
	return workspace.Change{Start: start, End: end, New: strings.Join(fresh, "\n")}, err
}

// offsetIn turns an offset in a line's key into one in the line.
func (t *Text) offsetIn(line, inKey int) int {
	indent, body, _ := parts(t.Lines[line])
	count := utf8.RuneCountInString(t.keys()[line][:inKey])
	return len(indent) + len(strings.Join(units(body)[:count], ""))
}
