// Package position converts between LSP's positions and the bytes of a text.
package position

import (
	"strings"
	"unicode/utf16"
)

// Position is LSP's: both numbers count from 0.
type Position struct {
	Line      uint32 `json:"line"`
	Character uint32 `json:"character"`
}

// Encoding is the unit in which characters count. The zero value means UTF16, as in LSP.
type Encoding string

// The encodings of LSP.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

func (enc Encoding) width(r rune) int {
	switch enc {
	case UTF8:
		return len(string(r))
	case UTF32:
		return 1
	default:
		return utf16.RuneLen(r)
	}
}

// cutLine returns the length of the first line, and where the next starts, or -1.
// In LSP a lone CR ends a line too.
func cutLine(text string) (length, next int) {
	length = strings.IndexAny(text, "\r\n")
	switch {
	case length < 0:
		return len(text), -1
	case strings.HasPrefix(text[length:], "\r\n"):
		return length, length + 2
	}
	return length, length + 1
}

// skipLines passes over fewer than so many ends of lines, a block at a time, and returns how many are left.
// Counting is much faster than finding each, and a position is converted at every key.
func skipLines(text string, lines int) (start, left int) {
	const size = 4 << 10
	for start+size < len(text) {
		block := strings.TrimSuffix(text[start:start+size], "\r") // It may be half of a CRLF.
		ends := strings.Count(block, "\n")
		if returns := strings.Count(block, "\r"); returns > 0 {
			ends += returns - strings.Count(block, "\r\n")
		}
		if ends >= lines {
			break
		}
		start, lines = start+len(block), lines-ends
	}
	return start, lines
}

// Offset returns the byte at a position. One past the end of its line or of the text means that end.
func (enc Encoding) Offset(text string, at Position) int {
	start, lines := skipLines(text, int(at.Line))
	for range lines {
		_, next := cutLine(text[start:])
		if next < 0 {
			return len(text)
		}
		start += next
	}
	length, _ := cutLine(text[start:])
	column := 0
	for i, r := range text[start : start+length] {
		column += enc.width(r)
		if column > int(at.Character) {
			return start + i
		}
	}
	return start + length
}

// Advance returns the position that lies text after from.
func (enc Encoding) Advance(from Position, text string) Position {
	for _, next := cutLine(text); next >= 0; _, next = cutLine(text) {
		from = Position{Line: from.Line + 1}
		text = text[next:]
	}
	for _, r := range text {
		from.Character += uint32(enc.width(r))
	}
	return from
}
