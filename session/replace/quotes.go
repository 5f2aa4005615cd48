package replace

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	curlyQuotes = "‘’“”"
	allQuotes   = `'"` + curlyQuotes
)

func straight(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	}
	return r
}

// quotesIn returns the quotes among some units, and where they are.
func quotesIn(units []string) (quotes []string, places []int) {
	for i, unit := range units {
		if strings.ContainsAny(unit, allQuotes) {
			quotes, places = append(quotes, unit), append(places, i)
		}
	}
	return quotes, places
}

// curledOnlyIn returns the first unit that is a curly quote in a and not in b, or -1.
func curledOnlyIn(a, b []string) int {
	for i, unit := range a {
		if strings.ContainsAny(unit, curlyQuotes) && !strings.ContainsAny(b[i], curlyQuotes) {
			return i
		}
	}
	return -1
}

func curlsMore(a, b string) bool {
	return curledOnlyIn(units(strings.TrimSpace(a)), units(strings.TrimSpace(b))) >= 0
}

// straightenIfCurled undoes the habit of a model that has curled the file's straight quotes.
func (l language) straightenIfCurled(q *quotation) error {
	if slices.EqualFunc(q.old, q.actual, func(old, actual string) bool { return !curlsMore(old, actual) }) {
		return nil
	}
	nested := func(line string) bool { // As in ‘it’s’, which would end its string early.
		return strings.Contains(line, "‘") && strings.Count(line, "’") > strings.Count(line, "‘")
	}
	if !l.prose && slices.ContainsFunc(q.fresh, nested) {
		return errQuotes
	}
	straighten := func(lines []string) (all []string) {
		for _, line := range lines {
			all = append(all, strings.Map(straight, line))
		}
		return all
	}
	q.old, q.fresh = straighten(q.old), straighten(q.fresh)
	return nil
}

// losesCurls reports whether a line with curly quotes, which the model types straight, may live on in one that is new.
func (q quotation) losesCurls(origins []origin) bool {
	continued, newQuotes := make([]bool, len(q.old)), false
	for i, from := range origins {
		if from.kept || from.changed {
			continued[from.line] = true
		} else if strings.ContainsAny(q.fresh[i], allQuotes) {
			newQuotes = true
		}
	}
	for i := range q.old {
		if newQuotes && !continued[i] && curlsMore(q.actual[i], q.old[i]) {
			return true
		}
	}
	return false
}

// requote gives styled, a changed line whose first units are unchanged, the quotes of the actual one.
func (l language) requote(styled, actual, old, fresh []string, unchanged int) error {
	has, _ := quotesIn(actual)
	quoted, _ := quotesIn(old)
	wanted, places := quotesIn(fresh)
	curl := curledOnlyIn(actual, old)
	isProse := l.prose && !strings.ContainsAny(strings.Join(fresh, ""), "`=<")
	switch {
	case slices.Equal(has, quoted):
	case curl >= 0 && isProse:
		curlAll(styled, places)
	case slices.Equal(quoted, wanted) && curl < unchanged:
		for i, place := range places {
			styled[place] = has[i]
		}
	case curl >= 0 && len(wanted) > 0:
		return errQuotes // In code, a curly quote is text and a straight one may end a string.
	default:
		for _, place := range places { // A mix of two styles might not pair up.
			styled[place] = fresh[place]
		}
	}
	return nil
}

func curlAll(units []string, places []int) {
	for _, place := range places {
		pair, found := map[string][2]string{`"`: {"“", "”"}, "'": {"‘", "’"}}[units[place]]
		if !found {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(strings.Join(units[max(place-1, 0):place], ""))
		units[place] = pair[1]
		if place == 0 || strings.ContainsRune(" \t([“‘—", before) {
			units[place] = pair[0]
		}
	}
}
