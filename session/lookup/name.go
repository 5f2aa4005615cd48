package lookup

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentls/internal/base/lazy"
)

// name is a word with those of what holds it, as in pkg.Type.method. The outermost comes first.
type name struct {
	within []string
	word   string
}

var (
	// decoration is what follows a name in a signature: parameters, and those of types.
	decoration = lazy.Regexp(`\b(\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>)`)
	// A # that starts a word is part of it, as in JavaScript's private names.
	separator = lazy.Regexp(`->|\b#|[\s.:/\\()*&]`)
)

// parseName reads a name as people and servers write it: Class::m, (*List[T]).Push, f(int) or impl Trait for Type.
func parseName(written string) name {
	for before := ""; before != written; {
		before, written = written, decoration().ReplaceAllString(written, "")
	}
	words := strings.Fields(separator().ReplaceAllString(written, " "))
	if len(words) == 0 {
		return name{}
	}
	return name{within: words[:len(words)-1], word: words[len(words)-1]}
}

// Word returns the last word of a name such as Type.method.
func Word(written string) string { return parseName(written).word }

// maxName bounds a name in bytes.
const maxName = 300

func checkName(written string) error {
	if len(written) > maxName || strings.ContainsAny(written, "\r\n") ||
		!strings.ContainsFunc(parseName(written).word, isWordRune) {
		return fmt.Errorf("%.60q is not a name; give one such as parse or Type.method", written)
	}
	return nil
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// isWordAt reports whether a word stands at an offset, and not as part of a longer one.
func isWordAt(text string, offset int, word string) bool {
	rest, ok := strings.CutPrefix(text[offset:], word)
	before, _ := utf8.DecodeLastRuneInString(text[:offset])
	after, _ := utf8.DecodeRuneInString(rest)
	return ok && word != "" && !isWordRune(before) && !isWordRune(after)
}

// occurrences yields the offsets of a whole word.
func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for offset := 0; word != ""; offset += len(word) {
			i := strings.Index(text[offset:], word)
			if i < 0 {
				return
			}
			offset += i
			if isWordAt(text, offset, word) && !yield(offset) {
				return
			}
		}
	}
}

func (n name) occursIn(text string) bool {
	for range occurrences(text, n.word) {
		return true
	}
	return false
}

// isWrittenAt reports whether the word at an offset comes right after its holder, as in fmt.Println.
func (n name) isWrittenAt(text string, offset int) bool {
	if len(n.within) == 0 {
		return true
	}
	holder := n.within[len(n.within)-1]
	before := strings.TrimRight(text[:offset], ".:->?!\\")
	return len(before) < offset && strings.HasSuffix(before, holder) && isWordAt(text, len(before)-len(holder), holder)
}

// liesIn reports whether a name's holders are among these, in the same order.
func (n name) liesIn(holders []string) bool {
	wanted := n.within
	for _, holder := range holders {
		if len(wanted) > 0 && wanted[0] == holder {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

func (n name) words() []string {
	if n.word == "" {
		return nil
	}
	return append(slices.Clone(n.within), n.word)
}

// has reports whether each word of a part lies in the name or in one of its holders, in any case.
func (n name) has(part name) bool {
	whole := strings.Join(n.words(), ".")
	return !slices.ContainsFunc(part.words(), func(word string) bool { return !containsFold(whole, word) })
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
