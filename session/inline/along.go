package inline

import (
	"strings"

	"agentls/session/workspace"
)

// place is where a suggestion was asked for, with the text around it.
type place struct {
	path          string
	before, after string
	// offset and remaining count the document's bytes on each side.
	offset, remaining int
}

func placeOf(r Request) place {
	start, end := window(r)
	return place{
		path: r.Path, offset: r.Cursor, remaining: len(r.Text) - r.Cursor,
		// The copies let go of a large document.
		before: strings.Clone(r.Text[start:r.Cursor]), after: strings.Clone(r.Text[r.Cursor:end]),
	}
}

// since returns what has been put at the place, on each side of a request's cursor.
// It returns false if anything else has changed, or the cursor is elsewhere.
func (p place) since(r Request) (typed, closers string, ok bool) {
	end := len(r.Text) - p.remaining
	if r.Path != p.path || r.Cursor < p.offset || r.Cursor > end ||
		!strings.HasSuffix(r.Text[:p.offset], p.before) || !strings.HasPrefix(r.Text[end:], p.after) {
		return "", "", false
	}
	return r.Text[p.offset:r.Cursor], r.Text[r.Cursor:end], true
}

// kept is a model's suggestion, which may be empty.
type kept struct {
	place
	model, text string
}

// rest returns what the person has not typed yet. Once they have typed it all, it is time for the next one.
func (k kept) rest(r Request) (Suggestion, bool) {
	typed, closers, ok := k.since(r)
	if !ok {
		return Suggestion{}, false
	}
	rest, along := strings.CutPrefix(k.text, workspace.Plain(typed))
	if !along || rest == "" && typed != "" {
		return Suggestion{}, false
	}
	// An editor closes a bracket or a quote as soon as it is opened.
	if inner, closed := strings.CutSuffix(rest, workspace.Plain(closers)); closed {
		return Suggestion{Text: inner}, true
	}
	if strings.Trim(closers, closing+quotes) == "" && holdsInOrder(rest, closers) {
		return Suggestion{Text: rest, Replaces: len(closers)}, true
	}
	return Suggestion{}, false
}

func holdsInOrder(text, signs string) (holds bool) {
	for _, sign := range signs {
		if _, text, holds = strings.Cut(text, string(sign)); !holds {
			break
		}
	}
	return holds
}
