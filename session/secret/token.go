package secret

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/redact"
)

// maxToken bounds how much of a token is looked at, and so what a stream holds back.
const maxToken = 2048

// shape is a service's, with one of its prefixes.
type shape struct {
	redact.Shape
	prefix string
}

// shapeIndex finds the shapes by their first two bytes. Masking runs on all output, so it uses no patterns.
type shapeIndex struct {
	starts  pairs
	byFirst [256][]shape
}

var tokens = sync.OnceValue(func() *shapeIndex {
	index := new(shapeIndex)
	for _, s := range redact.Shapes {
		for prefix := range strings.FieldsSeq(s.Prefixes) {
			index.starts[pair(prefix)] = true
			index.byFirst[prefix[0]] = append(index.byFirst[prefix[0]], shape{s, prefix})
		}
	}
	return index
})

// at returns the token that a text starts with.
func (x *shapeIndex) at(text string) (needle, bool) {
	for _, s := range x.byFirst[text[0]] {
		rest, ok := strings.CutPrefix(text, s.prefix)
		if !ok {
			continue
		}
		body := strings.TrimRight(s.body(rest), ".") // It may end a sentence.
		if s.fits(body) && !isExample(body) {
			token := text[:len(s.prefix)+len(body)]
			// The mark tells two tokens apart, so that an edit cannot take one's line for the other's.
			mark := sha256.Sum256([]byte(token))
			return needle{name: fmt.Sprintf("%s %x", s.Name, mark[:2]), text: token}, true
		}
	}
	return needle{}, false
}

// mayStart reports whether more text could make a token of this, or a longer one.
func (x *shapeIndex) mayStart(text string) bool {
	return slices.ContainsFunc(x.byFirst[text[0]], func(s shape) bool {
		rest, ok := strings.CutPrefix(text, s.prefix)
		return strings.HasPrefix(s.prefix, text) || ok && len(rest) < maxToken && s.body(rest) == rest
	})
}

func (s shape) body(text string) string {
	text = text[:min(len(text), maxToken)]
	for i := range len(text) {
		if c := text[i]; (c == '_' || !isWord(c)) && strings.IndexByte(s.Signs, c) < 0 {
			return text[:i]
		}
	}
	return text
}

func (s shape) fits(body string) bool {
	switch {
	case len(body) < s.Length, s.Exact && len(body) > s.Length:
		return false
	case s.Upper:
		return body == strings.ToUpper(body)
	}
	return classChanges(body) >= s.Length/5
}

// isTokenName reports whether a mask's name is one that a token gets.
func isTokenName(name string) bool {
	named := func(s redact.Shape) bool { return strings.HasPrefix(name, s.Name) }
	return name == redact.CodeName || slices.ContainsFunc(redact.Shapes, named)
}
