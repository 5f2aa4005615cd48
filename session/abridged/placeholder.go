package abridged

import (
	"strings"

	"agentls/internal/base/diff"
	"agentls/internal/base/lazy"
)

// maxPlaceholder is longer than any placeholder, and spares long lines the patterns.
const maxPlaceholder = 160

// likelihood is how sure it is that a line is a placeholder.
type likelihood int

const (
	unlikely likelihood = iota
	// dotsOnly is a comment of nothing but an ellipsis.
	dotsOnly
	// possible could also be an honest comment.
	possible
	certain
)

// checkPlaceholders looks at the lines that a hunk adds. A placeholder stands for removed lines,
// so the more lines the hunk removes, the less evidence is needed.
func (f *file) checkPlaceholders(added string, hunk diff.Hunk) error {
	needed := certain
	lost := hunk.Removed - hunk.Added
	switch {
	case lost >= max(5, hunk.Added):
		needed = dotsOnly
	case lost >= 2:
		needed = possible
	}
	for line := range strings.Lines(added) {
		found := rate(strings.TrimSpace(line))
		if f.kind == prose && lost < 1 {
			found = min(found, possible)
		}
		if found >= needed && !f.holds(line) {
			return Finding{
				What:   quote(line) + ", a placeholder that would be stored instead of the text that it stands for",
				Advice: "give that text in full, or edit only the lines that change",
			}
		}
	}
	return nil
}

const (
	opener = `(?://+|#+|--+(?:\[\[)?|;+|%+|'|!|\{?/\*+|<!--|<%[#-]*|\{[#-]|\(\*|<#|(?i:rem)\b)`
	closer = `(?:\*/\}?|-->|-*%>|[#-]\}|\*\)|#>|\]\])`

	things = `(?: [\w'./-]+){1,4}?`
	verb   = `(?: (?:is|are|remains?|stays?|goes|go|continues?|left|kept))?`
	same   = `(?:unchanged|unmodified|untouched|(?:exactly )?the same(?: as before)?|same(?: as (?:before|above))?|` +
		`as (?:before|above|is|it was)|omitted(?: for brevity)?|truncated(?: for brevity)?|not shown)`
	rest = `(?:(?:keep )?(?:the )?(?:rest|remainder)(?: of` + things + `)?|` +
		`(?:keep )?(?:all )?(?:the |your )?(?:existing|previous|original|remaining|other|unchanged)` + things +
		`|everything else)`
)

var (
	// In Vim script a quote opens a comment that it does not close.
	wholeComment    = lazy.Regexp(`^(?:` + opener + `|"\s) ?(.*?)\s*` + closer + `?$`)
	trailingComment = lazy.Regexp(`/\*\s*(.*?)\s*\*/|\s(?://|#)\s(.*)$`)
	// bareRemark matches the start of a remark without a comment's marks.
	bareRemark = lazy.Regexp(`^(?:\.\.\. |…|[(\[<] ?(?:\.\.\. |…|\pL))`)
	restPhrase = lazy.Regexp(`^` + rest + verb + `(?: (` + same + `)| here)?$`)
	samePhrase = lazy.Regexp(`^(?:[\w'./-]+ ){0,4}?(?:` + same + `|no changes?(?: here| below| above)?|snip)$`)
	codePhrase = lazy.Regexp(`\b(?:file|code|contents?|implementation)` +
		`(?:$| (?:is|are|remains?|stays?|goes|here|un\w+|omitted|as|same)\b)`)

	punctuation = strings.NewReplacer("...", " ", "…", " ", "(", " ", ")", " ", ",", " ")
)

// rate judges a line without its indentation.
func rate(line string) likelihood {
	if len(line) > maxPlaceholder {
		return unlikely
	}
	if match := wholeComment().FindStringSubmatch(line); match != nil {
		if match[1] == "..." || match[1] == "…" {
			return dotsOnly
		}
		return rateRemark(match[1])
	}
	// One word in brackets is more likely a tag or a list.
	if bareRemark().MatchString(line) && strings.Contains(line, " ") {
		return rateRemark(line)
	}
	if !hasDots(line) {
		return unlikely
	}
	if match := trailingComment().FindStringSubmatch(line); match != nil {
		return min(rateRemark(match[1]+match[2]), possible)
	}
	return unlikely
}

func hasDots(text string) bool { return strings.Contains(text, "...") || strings.Contains(text, "…") }

// rateRemark judges a comment's text. All of it must fit a pattern, so a sentence that says anything more passes.
func rateRemark(text string) likelihood {
	dots := hasDots(text)
	spaced := strings.Trim(punctuation.Replace(text), " .[]<>-=*")
	words := strings.ToLower(strings.Join(strings.Fields(spaced), " "))
	match := restPhrase().FindStringSubmatch(words)
	switch {
	case match == nil && dots && samePhrase().MatchString(words):
		return possible
	case match == nil:
		return unlikely
	}
	saysSame, namesCode := match[1] != "", codePhrase().MatchString(words)
	restOfCode := namesCode && strings.Contains(words, "rest of")
	switch {
	case dots && saysSame, dots && namesCode, saysSame && restOfCode:
		return certain
	case dots, saysSame, restOfCode:
		return possible
	}
	return unlikely
}
