package rule

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Unknown stands, inside a word, for text that is known only once the command
// runs. No real argument can hold it.
const Unknown = "\x00"

// Words is a command or a pattern as one run of characters, gaps and wildcards.
type Words []rune

const (
	gap      rune = -1 // between two words, unlike a quoted space
	wildcard rune = 0  // a pattern's *, or a command's Unknown
)

// Join returns a command's words in the form that patterns match.
func Join(words []string) Words {
	var joined Words
	for i, word := range words {
		if i > 0 {
			joined = append(joined, gap)
		}
		joined = append(joined, []rune(word)...)
	}
	return joined
}

// Quote returns the pattern that matches these words alone.
func Quote(words []string) string {
	special := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`*'"\`+operators, r) }
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, special) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

const operators = "|&;<>"

// parseWords splits a pattern as a shell would. Only a bare * is a wildcard.
func parseWords(pattern string) (Words, error) {
	var words Words
	var quote rune
	var escaped, spaced bool
	for _, r := range pattern {
		bare := quote == 0 && !escaped
		if bare && unicode.IsSpace(r) {
			spaced = true
			continue
		}
		if spaced {
			words = append(words, gap)
			spaced = false
		}
		switch {
		case escaped:
			words = append(words, r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case r == quote:
			quote = 0
		case bare && (r == '\'' || r == '"'):
			quote = r
		case bare && r == '*':
			words = append(words, wildcard)
		case bare && strings.ContainsRune(operators, r):
			return nil, errors.New("holds " + string(r) + ", but each command is judged alone; " +
				"write one rule for each, or quote it")
		default:
			words = append(words, r)
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New(`ends inside a quote or after \; close it`)
	}
	return words, nil
}

// Matches tells whether the pattern matches the command, whatever its unknown parts turn out to be.
func (pattern Words) Matches(command Words) bool { return pattern.match(command, false) }

// MayMatch tells whether the command's unknown parts could make the pattern match.
func (pattern Words) MayMatch(command Words) bool { return pattern.match(command, true) }

func (pattern Words) match(command Words, unknownFits bool) bool {
	// reached[i] tells that pattern[:i] can match what has been read of the command.
	reached, next := make([]bool, len(pattern)+1), make([]bool, len(pattern)+1)
	reached[0] = true
	for i, p := range pattern {
		reached[i+1] = reached[i] && p == wildcard
	}
	for _, c := range command {
		fits := unknownFits && c == wildcard
		next[0] = reached[0] && fits
		for i, p := range pattern {
			if p == wildcard || fits {
				next[i+1] = next[i] || reached[i+1]
			} else {
				next[i+1] = reached[i] && p == c
			}
		}
		reached, next = next, reached
	}
	// "ls *" matches a bare "ls".
	n := len(pattern)
	return reached[n] || n > 2 && pattern[n-1] == wildcard && pattern[n-2] == gap && reached[n-2]
}
