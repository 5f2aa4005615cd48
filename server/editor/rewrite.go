package editor

import (
	"context"

	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/rewrite"
	"agentls/session/workspace"
)

// Select returns a range of an open document, and a function that replaces it.
// What the person types elsewhere in between is kept.
func (e *Editor) Select(name string, r api.Range) (rewrite.Selection, func(context.Context, string) error, error) {
	doc, err := e.document(name)
	if err != nil {
		return rewrite.Selection{}, nil, err
	}
	start, end := e.encoding.span(doc.Text, protocol.Range{Start: fromWire(r.Start), End: fromWire(r.End)})
	selection := rewrite.Selection{
		Path: doc.Path, Before: doc.Text[:start], Text: doc.Text[start:end], After: doc.Text[end:],
	}
	return selection, func(ctx context.Context, text string) error {
		now, err := e.document(name)
		if err != nil {
			return problem.Conflict.Errorf("the document was closed before its rewrite was ready")
		}
		changes, err := workspace.Rebase(doc.Text, selection.Before+text+selection.After, now.Text)
		if err != nil {
			return problem.Conflict.Errorf(
				"the selected lines changed before their rewrite was ready; select them and ask again")
		}
		if len(changes) == 0 {
			return nil
		}
		if err := e.Change(ctx, now, changes); err != nil {
			return problem.Conflict.Errorf("the editor did not take the rewrite: %v", err)
		}
		return nil
	}, nil
}

func fromWire(p api.Position) protocol.Position {
	return protocol.Position{Line: uint32(max(p.Line, 0)), Character: uint32(max(p.Character, 0))}
}
