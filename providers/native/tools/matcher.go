package tools

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// maxExcerpt keeps a minified file from filling the output with one line.
const maxExcerpt = 300

// matcher is a regular expression with a piece of text that every match holds.
// To look for that piece first is many times faster than to run the expression.
type matcher struct {
	re       *regexp.Regexp
	required string
	folded   bool // Required is in lower case, and any case matches.
}

func newMatcher(pattern string, literal, ignoreCase bool) (*matcher, error) {
	if pattern == "" {
		return nil, errors.New("the pattern is empty")
	}
	if literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	if ignoreCase {
		pattern = "(?i)" + pattern
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w; escape special characters, or set literal", err)
	}
	m := &matcher{}
	m.require(tree)
	m.re, err = regexp.Compile(pattern)
	return m, err
}

// require keeps the longest literal that cannot be left out of a match.
func (m *matcher) require(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			m.require(sub)
		}
	case syntax.OpLiteral:
		text := string(tree.Rune)
		folded := tree.Flags&syntax.FoldCase != 0
		if folded {
			text = fold(text)
		}
		if len(text) > len(m.required) && !strings.ContainsRune(text, utf8.RuneError) {
			m.required = text
			m.folded = folded
		}
	default:
	}
}

// fold goes by way of upper case, for letters such as σ and ς that have two lower ones.
func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }

func (m *matcher) mayMatch(content []byte) bool {
	if m.folded {
		return strings.Contains(fold(string(content)), m.required)
	}
	return len(content) > 0 && bytes.Contains(content, []byte(m.required))
}

// lines returns the indexes of the first lines that match.
func (m *matcher) lines(lines []string, limit int) []int {
	var matching []int
	for i := 0; i < len(lines) && len(matching) < limit; i++ {
		if (m.folded || strings.Contains(lines[i], m.required)) && m.re.MatchString(lines[i]) {
			matching = append(matching, i)
		}
	}
	return matching
}

// excerpt returns a short line whole, and of a long one the part around its match.
func (m *matcher) excerpt(line string) string {
	if len(line) <= maxExcerpt {
		return line
	}
	start := 0
	if at := m.re.FindStringIndex(line); at != nil {
		start = max(0, at[0]-maxExcerpt/3)
	}
	end := min(len(line), start+maxExcerpt)
	return leftOut(start) + strings.ToValidUTF8(line[start:end], "") + leftOut(len(line)-end)
}
