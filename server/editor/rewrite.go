package editor

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/rewrite"
	"agentls/session/workspace"
)

// maxSelections bounds one rewrite, since each selection is a request to the model.
const maxSelections = 20

// Replace puts a text in place of each selection, as one edit. What the person has typed elsewhere meanwhile is kept.
type Replace func(ctx context.Context, texts []string) error

// Select returns ranges of an open document, from its top. Ranges that overlap become one.
func (e *Editor) Select(name string, ranges []api.Range) ([]rewrite.Selection, Replace, error) {
	if len(ranges) > maxSelections {
		return nil, nil, problem.TooLarge.Errorf(
			"a rewrite takes up to %d selections; select fewer, or ask in the chat", maxSelections)
	}
	doc, err := e.document(name)
	if err != nil {
		return nil, nil, err
	}
	spans := e.spans(doc.Text, ranges)
	selections := make([]rewrite.Selection, len(spans))
	for i, s := range spans {
		selections[i] = rewrite.Selection{
			Path: doc.Path, Before: doc.Text[:s.start], Text: doc.Text[s.start:s.end], After: doc.Text[s.end:],
		}
	}
	return selections, func(ctx context.Context, texts []string) error {
		rewritten := doc.Text
		for i, s := range slices.Backward(spans) {
			rewritten = rewritten[:s.start] + texts[i] + rewritten[s.end:]
		}
		now, err := e.document(name)
		if err != nil {
			return problem.Conflict.Errorf("the document was closed before its rewrite was ready")
		}
		changes, err := workspace.Rebase(doc.Text, rewritten, now.Text)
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

// selected is a selection's place, in bytes.
type selected struct{ start, end int }

func (e *Editor) spans(text string, ranges []api.Range) (apart []selected) {
	all := make([]selected, len(ranges))
	for i, r := range ranges {
		all[i].start, all[i].end = e.encoding.span(text, protocol.Range{Start: fromWire(r.Start), End: fromWire(r.End)})
	}
	slices.SortFunc(all, func(a, b selected) int { return a.start - b.start })
	for _, s := range all {
		if last := len(apart) - 1; last >= 0 && (s.start < apart[last].end || s.start == apart[last].start) {
			apart[last].end = max(apart[last].end, s.end)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

func fromWire(p api.Position) protocol.Position {
	return protocol.Position{Line: uint32(max(p.Line, 0)), Character: uint32(max(p.Character, 0))}
}
