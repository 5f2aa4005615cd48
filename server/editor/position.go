package editor

import (
	"go.lsp.dev/protocol"

	"agentls/internal/base/position"
	"agentls/session/workspace"
)

// encoding is the editor's, for the types of package protocol.
type encoding position.Encoding

const (
	utf8Units  = encoding(position.UTF8)
	utf16Units = encoding(position.UTF16)
)

func (enc encoding) offset(text string, at protocol.Position) int {
	return position.Encoding(enc).Offset(text, position.Position(at))
}

func (enc encoding) span(text string, r protocol.Range) (start, end int) {
	start, end = enc.offset(text, r.Start), enc.offset(text, r.End)
	return min(start, end), max(start, end)
}

func (enc encoding) advance(from protocol.Position, text string) protocol.Position {
	return protocol.Position(position.Encoding(enc).Advance(position.Position(from), text))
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
