package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/redact"
)

const maskStart = "[secret: "

func maskFor(name string) string { return maskStart + name + "]" }

// Masker replaces secrets by masks such as [secret: STRIPE_KEY].
// The zero value masks private keys and well-known tokens alone.
type Masker struct {
	// byStart holds the needles by their first two bytes, longest first.
	byStart map[[2]byte][]pattern
	starts  *pairs
	names   map[string]bool
	longest int
}

// pairs is a set of the first two bytes of texts.
type pairs [1 << 16]bool

func pair(text string) uint16 { return uint16(text[0])<<8 | uint16(text[1]) }

// pattern is a needle as it is looked for.
type pattern struct {
	needle
	whole string
}

func newMasker(found []needle) Masker {
	if len(found) == 0 {
		return Masker{}
	}
	m := Masker{byStart: map[[2]byte][]pattern{}, starts: new(tokens().starts), names: map[string]bool{}}
	added := map[string]bool{}
	for _, n := range found {
		for _, text := range spellings(n.text) {
			p := pattern{needle: n, whole: n.before + text + n.after}
			if len(p.whole) < 2 || added[p.whole] {
				continue
			}
			start := [2]byte{p.whole[0], p.whole[1]}
			m.byStart[start] = append(m.byStart[start], p)
			m.starts[pair(p.whole)] = true
			m.names[n.name] = true
			added[p.whole] = true
			m.longest = max(m.longest, len(p.whole))
		}
	}
	for _, patterns := range m.byStart {
		slices.SortStableFunc(patterns, func(a, b pattern) int { return cmp.Compare(len(b.whole), len(a.whole)) })
	}
	return m
}

// spellings returns a text as it is, and as it stands in a URL and in JSON.
func spellings(text string) []string {
	inCode := strconv.Quote(text)
	return []string{text, url.QueryEscape(text), inCode[1 : len(inCode)-1]}
}

// Mask returns a text without its secrets. It keeps the number of lines, and masking twice changes nothing more.
func (m Masker) Mask(text string) string {
	return m.maskValues(new(keyScanner).scan(text, maskKey))
}

func maskKey(string) string { return maskFor(keyName) }

func (m Masker) maskValues(text string) string {
	text = redact.Links(text)
	var out strings.Builder
	done := 0
	starts := m.allStarts()
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '[' {
			if name, ok := maskAt(text[i:]); ok && m.names[name] {
				i += len(maskFor(name)) - 1
				continue
			}
		}
		if !starts[pair(text[i:])] {
			continue
		}
		if p, ok := m.match(text, i); ok {
			out.WriteString(text[done:i] + p.before + maskFor(p.name) + p.after)
			done = i + len(p.whole)
			i = done - 1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func (m Masker) allStarts() *pairs { return cmp.Or(m.starts, &tokens().starts) }

// match prefers a known value to a token, since its name tells more, unless it is only the token's start.
func (m Masker) match(text string, i int) (pattern, bool) {
	p, known := m.matchValue(text, i)
	if token, ok := tokens().at(text[i:]); ok && len(token.text) > len(p.whole) {
		return pattern{needle: token, whole: token.text}, true
	}
	return p, known
}

func (m Masker) matchValue(text string, i int) (pattern, bool) {
	for _, p := range m.byStart[[2]byte{text[i], text[i+1]}] {
		if !strings.HasPrefix(text[i:], p.whole) {
			continue
		}
		// An ordinary word must not match the start of a longer one.
		end := i + len(p.whole)
		if p.before == "" || p.after != "" || end == len(text) || !isWord(text[end]) {
			return p, true
		}
	}
	return pattern{}, false
}

func isWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// maskAt returns the name in the mask that a text starts with.
func maskAt(text string) (string, bool) {
	rest, ok := strings.CutPrefix(text, maskStart)
	if !ok {
		return "", false
	}
	name, _, closed := strings.Cut(rest[:min(len(rest), 200)], "]")
	return name, closed
}
