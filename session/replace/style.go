package replace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/diff"
)

// These are the reasons not to take a loose match.
var (
	errInString    = errors.New("other white space in a string or in data")
	errIndentation = errors.New("other indentation, which leaves that of the new text in doubt")
	errQuotes      = errors.New("other quotes, which leaves those of the new text in doubt")
	errOnlyStyle   = errors.New("other white space or quotes, and the edit changes nothing else")
)

// quotation is lines as the file has them, as the model has quoted them, and as it wants them.
type quotation struct {
	line               int
	actual, old, fresh []string
	// head is what comes before actual on its first line.
	head string
}

// restyle returns the fresh lines as the model would have written them had it seen the actual ones.
func (t *Text) restyle(q quotation) ([]string, error) {
	lines, err := t.inStyle(q)
	if err != nil {
		return nil, fmt.Errorf("the old text occurs on line %d, but with %w; copy it exactly", q.line+1, err)
	}
	return lines, nil
}

func (t *Text) inStyle(q quotation) ([]string, error) {
	l := t.language
	if !slices.Equal(q.actual, q.old) && !slices.Equal(q.old, q.fresh) && slices.Equal(l.keys(q.old), l.keys(q.fresh)) {
		return nil, errOnlyStyle // It may have been made already.
	}
	if !slices.EqualFunc(q.actual, q.old, l.spacedAlike) {
		return nil, errInString
	}
	if err := l.straightenIfCurled(&q); err != nil {
		return nil, err
	}
	origins := originsOf(q.old, q.fresh)
	if !l.prose && q.losesCurls(origins) {
		return nil, errQuotes
	}
	indents, err := t.reindent(q, origins)
	if err != nil {
		return nil, err
	}
	lines := make([]string, len(q.fresh))
	for i, from := range origins {
		_, body, trail := parts(q.fresh[i])
		switch {
		case from.kept:
			lines[i] = q.actual[from.line]
			continue
		case from.changed:
			if body, trail, err = l.follow(q.actual[from.line], q.old[from.line], q.fresh[i]); err != nil {
				return nil, err
			}
		case body == "":
			trail = ""
		}
		lines[i] = indents[i] + body + trail
	}
	if t.shiftsString(q.line, q.head, q.actual, q.old) || t.shiftsString(q.line, q.head, lines, q.fresh) {
		return nil, errInString
	}
	return lines, nil
}

// spacedAlike reports whether the spaces within two lines differ only where that means nothing.
func (l language) spacedAlike(actual, old string) bool {
	quoted, open := units(strings.TrimSpace(old)), ""
	for i, unit := range units(strings.TrimSpace(actual)) {
		switch {
		case unit == open:
			open = ""
		case open == "" && strings.ContainsAny(unit, "\"'`"):
			open = unit
		case !isBlank(unit) || unit == quoted[i], l.prose, l.code && open == "":
		case strings.Contains(unit+quoted[i], "\t"), utf8.RuneCountInString(unit) != utf8.RuneCountInString(quoted[i]):
			return false // Otherwise it is a kind of space that a model cannot type.
		}
	}
	return true
}

// shiftsString reports whether some lines, in their place in the file, have other indentation than the model gave
// them inside a string.
func (t *Text) shiftsString(line int, head string, lines, given []string) bool {
	if len(lines) == 0 {
		return false
	}
	inside := t.language.inStrings(slices.Concat(t.Lines[:line], []string{head + lines[0]}, lines[1:]))[line:]
	for i := range lines {
		if inside[i] && !isBlank(lines[i]) && indentOf(lines[i]) != indentOf(given[i]) {
			return true
		}
	}
	return false
}

// origin is the old line that a fresh one comes from, or else the one that it follows.
type origin struct {
	line          int
	kept, changed bool
}

// maxPairs bounds the search for the old line that a changed one resembles.
const maxPairs = 10_000

func originsOf(old, fresh []string) (origins []origin) {
	before := ended(old)
	line, done := 0, 0
	keepUpTo := func(end int) {
		for ; line < end; line++ {
			origins = append(origins, origin{line: line, kept: true})
		}
	}
	for _, change := range diff.Lines(before, ended(fresh)) {
		keepUpTo(line + strings.Count(before[done:change.Start], "\n"))
		end, count := line+strings.Count(before[change.Start:change.End], "\n"), strings.Count(change.New, "\n")
		for _, added := range fresh[len(origins):][:count] {
			from, most := origin{line: max(end-1, 0)}, 0
			for i := line; i < end && (end-line)*count <= maxPairs; i++ {
				if shared := resemblance(old[i], added); shared > most {
					from, most = origin{line: i, changed: true}, shared
				}
			}
			origins = append(origins, from)
		}
		line, done = end, change.End
	}
	keepUpTo(len(old))
	return origins
}

// resemblance returns how many bytes two lines share at their ends, or 0 if that is little.
func resemblance(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	prefix := diff.CommonPrefix(a, b)
	if shared := prefix + diff.CommonSuffix(a[prefix:], b[prefix:]); 4*shared >= min(len(a), len(b)) {
		return shared
	}
	return 0
}

// follow makes the change from old to fresh in the actual line, whose other bytes stay.
func (l language) follow(actualLine, oldLine, freshLine string) (body, trail string, err error) {
	_, actualBody, actualTrail := parts(actualLine)
	_, oldBody, oldTrail := parts(oldLine)
	_, body, trail = parts(freshLine)
	if trail == oldTrail {
		trail = actualTrail
	}
	actual, old, fresh := units(actualBody), units(oldBody), units(body)
	styled := slices.Clone(fresh)
	prefix := 0
	for ; prefix < min(len(old), len(fresh)) && old[prefix] == fresh[prefix]; prefix++ {
		styled[prefix] = actual[prefix]
	}
	for o, f := len(old)-1, len(fresh)-1; min(o, f) >= prefix && old[o] == fresh[f]; o, f = o-1, f-1 {
		styled[f] = actual[o]
	}
	err = l.requote(styled, actual, old, fresh, prefix)
	return strings.Join(styled, ""), trail, err
}
