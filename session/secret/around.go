package secret

import (
	"strings"

	"agentls/internal/base/cut"
)

// telling is how many bytes of a secret's start or end give it away.
const telling = 8

// Around returns text[start:at] and text[at:end] as they stand in the masked whole, for the cost of masking little more
// than those. It returns false if at lies in a secret, or in one that is half typed, half deleted or being edited.
func (m Masker) Around(text string, start, at, end int) (before, after string, ok bool) {
	margin := 2 * max(m.longest, maxToken)
	from := max(0, start-margin)
	if header := strings.Index(text[:start], "PRIVATE KEY"); header >= 0 { // A key may have any length.
		from = min(from, max(0, header-margin))
	}
	whole := m.Mask(text[from:min(len(text), end+margin)])
	// A text that is cut inside a secret differs from the whole where that secret starts.
	find := func(offset int) (int, bool) {
		part := m.Mask(text[from:offset])
		shared := 0
		for shared < min(len(part), len(whole)) && part[shared] == whole[shared] {
			shared++
		}
		return cut.Boundary(whole, shared), shared == len(part)
	}
	first, _ := find(start)
	middle, clean := find(at)
	last, _ := find(end)
	if !clean || m.touches(text, at) {
		return "", "", false
	}
	return whole[min(first, middle):middle], whole[middle:max(middle, last)], true
}

// touches reports whether the word at an offset has the start or the end of a secret.
func (m Masker) touches(text string, at int) bool {
	const borders = " \t\r\n\"'`"
	before, after := text[max(0, at-maxToken):at], text[at:min(len(text), at+maxToken)]
	if end := strings.IndexAny(after, borders); end >= 0 {
		after = after[:end]
	}
	word := before[strings.LastIndexAny(before, borders)+1:] + after
	if len(word) < telling {
		return false
	}
	for _, patterns := range m.byStart {
		for _, p := range patterns {
			if n := len(p.text); n > telling && p.before == "" &&
				(strings.Contains(word, p.text[:telling]) || strings.Contains(word, p.text[n-telling:])) {
				return true
			}
		}
	}
	for i := range len(word) {
		for _, s := range tokens().byFirst[word[i]] {
			rest, starts := strings.CutPrefix(word[i:], s.prefix)
			if !starts || i > 0 && isWord(word[i-1]) {
				continue
			}
			if body := s.body(rest); len(body) >= telling && (s.Upper || classChanges(body) >= len(body)/5) {
				return true
			}
		}
	}
	return false
}
