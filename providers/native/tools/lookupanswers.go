package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentls/internal/base/cut"
	"agentls/session/lookup"
)

func (q inquiry) symbols() (Result, error) {
	var places []lookup.Place
	var err error
	switch {
	case q.query.Path != "":
		places, err = q.Outline(q.asking, q.query.Path, q.query.Name)
	case q.query.Name != "":
		places, err = q.Search(q.asking, q.query.Name)
	default:
		err = errors.New("symbols needs a file as its path, or part of a name")
	}
	if err != nil {
		return Result{}, err
	}
	return q.list(places, maxMatches, "symbol", "symbols"), nil
}

// about answers a question about one symbol.
func (q inquiry) about(ctx context.Context, operation string) (Result, error) {
	symbol, err := q.Find(q.asking, q.query)
	switch {
	case err != nil:
		return Result{}, err
	case operation == "definition":
		return q.definition(ctx, symbol)
	case operation == "type":
		return q.typeOf(ctx, symbol)
	}
	places, err := q.References(q.asking, symbol)
	if err != nil {
		return Result{}, err
	}
	places, leftOut := q.sight.sift(places)
	result := q.list(places, maxMatches, "reference", "references")
	result.Note = paragraphs(result.Note, leftOut)
	return result, nil
}

// definition shows a line of a file that lies anywhere, so it passes the same gate as a read.
func (q inquiry) definition(ctx context.Context, symbol lookup.Symbol) (Result, error) {
	note, err := q.readDefinitions(ctx, symbol, func(string) bool { return true })
	if err != nil {
		return Result{Note: note}, err
	}
	result := q.list(symbol.Definitions, maxCandidates, "definition", "definitions")
	if len(result.locations) == 1 {
		result.summary = fmt.Sprintf("%s:%d", result.locations[0].Path, result.locations[0].Line)
	}
	result.Note = paragraphs(result.Note, note)
	return result, nil
}

// typeOf asks only about a guarded file. A dependency's signatures are what any compiler's error would show.
func (q inquiry) typeOf(ctx context.Context, symbol lookup.Symbol) (Result, error) {
	text, err := q.Type(q.asking, symbol)
	if err != nil {
		return Result{}, err
	}
	note, err := q.readDefinitions(ctx, symbol, q.sight.Guards)
	if err != nil {
		return Result{Note: note}, err
	}
	if text == "" {
		return Result{summary: "no type", Note: "The language server has no type for this name."}, nil
	}
	for _, definition := range symbol.Definitions {
		content, _ := q.Text(definition.Path) // What cannot be read has no secrets to learn.
		text = q.masker(definition.Path, []byte(content)).Mask(text)
	}
	line := q.lines([]lookup.Place{symbol.At}, 1)
	return Result{
		Text: paragraphs(line.text.String(), clip(text, maxHover)), Note: note,
		summary: cut.Headline(cut.FirstLine(text)), locations: line.locations,
	}, nil
}

// readDefinitions authorizes reading those files of a symbol's definitions that need it.
func (q inquiry) readDefinitions(ctx context.Context, symbol lookup.Symbol, needs func(string) bool) (string, error) {
	var notes, allowed []string
	for _, at := range symbol.Definitions {
		if at.IsFile() && !q.sight.Shows(at.Path) && !slices.Contains(allowed, at.Path) && needs(at.Path) {
			consent, err := q.authorizeRead(ctx, at.Path)
			if err != nil {
				return "", err
			}
			notes, allowed = append(notes, userNote(consent)), append(allowed, at.Path)
		}
	}
	return paragraphs(notes...), nil
}
