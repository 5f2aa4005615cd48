package lookup

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/position"
	"agentls/session/language"
)

// declaration is an entry of a file's outline.
type declaration struct {
	name
	at Place
	// start and end are those of all its text.
	start, end int
	// runs tells that it is a function, and local that it lies in one.
	runs, local bool
}

// LSP's kinds of symbols that have a body of statements.
const (
	kindMethod      = 6
	kindConstructor = 9
	kindFunction    = 12
)

// holds reports whether a place lies in a function's text.
func (d declaration) holds(p Place) bool { return d.runs && d.start <= p.offset && p.offset < d.end }

// outline returns a file's declarations in order.
func (l *Lookup) outline(ctx context.Context, path string) ([]declaration, error) {
	t := l.text(path)
	if all, known := l.outlines[path]; known || t.err != nil {
		return all, t.err
	}
	var results []symbolResult
	encoding, err := l.ask(ctx, language.Question{Method: language.FileSymbols, Path: path}, &results)
	if err != nil {
		return nil, err
	}
	all := t.declarations(results, encoding, nil)
	slices.SortStableFunc(all, func(a, b declaration) int { return cmp.Compare(a.at.offset, b.at.offset) })
	var function declaration // The latest that lies in no other.
	for i, d := range all {
		all[i].local = function.start < d.start && function.holds(d.at)
		if d.runs && !all[i].local {
			function = d
		}
	}
	l.outlines[path] = all
	return all, nil
}

// declarations flattens a tree of symbols.
func (t *text) declarations(results []symbolResult, encoding position.Encoding, within []string) (all []declaration) {
	for _, result := range results {
		d := declaration{name: parseName(result.Name)}
		d.within = slices.Concat(within, parseName(result.ContainerName).words(), d.within)
		d.runs = result.Kind == kindMethod || result.Kind == kindConstructor || result.Kind == kindFunction
		whole, selected := result.Range, result.SelectionRange
		if result.Location != nil {
			_, whole = result.Location.target()
			selected = whole
		}
		d.start, d.end = t.span(whole, encoding, d.word)
		d.at = t.wordIn(selected, encoding, d.word)
		all = append(append(all, d), t.declarations(result.Children, encoding, d.words())...)
	}
	return all
}

// wordIn returns where a word first stands in a range, or else the range's start.
func (t *text) wordIn(r span, encoding position.Encoding, word string) Place {
	start, end := t.span(r, encoding, word)
	for offset := range occurrences(t.plain[start:max(start, end)], word) {
		return t.at(start + offset)
	}
	return t.at(start)
}

// Outline returns the lines of a file that declare something outside of functions.
// With a part, it returns those whose names or holders have it.
func (l *Lookup) Outline(ctx context.Context, path, part string) ([]Place, error) {
	all, err := l.outline(ctx, path)
	var places []Place
	for _, d := range all {
		if !d.local && d.has(parseName(part)) {
			places = append(places, d.at)
		}
	}
	return byLine(places), err
}
