package editor

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"agentls/session/workspace"
)

// encoding is the unit in which the columns of positions count.
type encoding protocol.PositionEncodingKind

const (
	utf8Units  = encoding(protocol.PositionEncodingKindUTF8)
	utf16Units = encoding(protocol.PositionEncodingKindUTF16)
)

func (enc encoding) width(r rune) int {
	if enc == utf8Units {
		return len(string(r))
	}
	return utf16.RuneLen(r)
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

// offset returns the byte at a position. One past the end of its line or of the text means that end.
func (enc encoding) offset(text string, at protocol.Position) int {
	start := 0
	for range at.Line {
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

func (enc encoding) span(text string, r protocol.Range) (start, end int) {
	start, end = enc.offset(text, r.Start), enc.offset(text, r.End)
	return min(start, end), max(start, end)
}

// advance returns the position that lies text after from.
func (enc encoding) advance(from protocol.Position, text string) protocol.Position {
	for _, next := cutLine(text); next >= 0; _, next = cutLine(text) {
		from = protocol.Position{Line: from.Line + 1}
		text = text[next:]
	}
	for _, r := range text {
		from.Character += uint32(enc.width(r))
	}
	return from
}

// textEdits converts changes, which are in order.
func (enc encoding) textEdits(text string, changes []workspace.Change) []protocol.TextEdit {
	edits := make([]protocol.TextEdit, len(changes))
	var at protocol.Position
	done := 0
	for i, change := range changes {
		start := enc.advance(at, text[done:change.Start])
		at = enc.advance(start, text[change.Start:change.End])
		done = change.End
		edits[i] = protocol.TextEdit{Range: protocol.Range{Start: start, End: at}, NewText: change.New}
	}
	return edits
}
