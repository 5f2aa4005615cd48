// Package cut takes a part of a text without tearing a character. Limits are in bytes.
package cut

import (
	"strings"
	"unicode/utf8"
)

// Head returns the start of a text, without the bytes that are not UTF-8.
func Head(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Tail returns the end of a text, without the bytes that are not UTF-8.
func Tail(text string, limit int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-limit):], "")
}

// FirstLine returns the first line that is not blank, from its first word.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// LastLines returns at most so many lines from the end of a text.
func LastLines(text string, lines int) string {
	start := len(text)
	for ; lines > 0 && start >= 0; lines-- {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	return text[min(start+1, len(text)):]
}

// Boundary returns the nearest offset, at or before this one, at which a text can be cut.
func Boundary(text string, offset int) int {
	offset = min(max(offset, 0), len(text))
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
