// Package safetext makes text from a model, a tool or a file harmless to print.
// What a terminal would obey is shown as a symbol, never dropped, so that nothing
// can hide in a command that a person is asked to approve.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text keeps line feeds and tabs, turns CRLF into a line feed, and replaces every
// other control character. It may be applied to a stream piece by piece.
func Text(s string) string {
	return strings.Map(visible, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is Text on one line, with each run of white space as one space.
func Line(s string) string {
	return Text(strings.Join(strings.Fields(s), " "))
}

// Command is Line for a command. Its line breaks show, since without them it would read as another.
func Command(s string) string {
	return Line(strings.ReplaceAll(strings.TrimSpace(s), "\n", " ↵ "))
}

func visible(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return '␀' + r
	case r == 0x7f:
		return '␡'
	case unicode.IsControl(r), reordersText(r):
		return unicode.ReplacementChar
	}
	return r
}

// reordersText reports the bidirectional overrides and isolates, which can make a
// line read otherwise than it runs.
func reordersText(r rune) bool {
	return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// JSON escapes the control characters that JSON lets stand in its strings. The
// value stays the same.
func JSON(encoded []byte) []byte {
	escaped := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r >= 0x7f && visible(r) != r {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
