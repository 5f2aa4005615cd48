package lookup

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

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
	for i, inner := range all {
		all[i].local = slices.ContainsFunc(all[:i], func(outer declaration) bool {
			return outer.runs && outer.start < inner.start && inner.end <= outer.end
		})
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

// Search returns the lines in the searched folder that declare a name with this part. Exact names come first.
func (l *Lookup) Search(ctx context.Context, part string) ([]Place, error) {
	if err := checkName(part); err != nil {
		return nil, err
	}
	wanted := parseName(part)
	files := l.sight.Holding(ctx, wanted.word, func(text string) bool { return containsFold(text, wanted.word) })
	indexed, err := l.indexed(ctx, files, wanted.word)
	var exact, others []Place
	for _, d := range indexed {
		switch {
		case !containsFold(d.word, wanted.word) || !d.has(wanted):
		case d.word == wanted.word:
			exact = append(exact, d.at)
		default:
			others = append(others, d.at)
		}
	}
	return append(byLine(exact), byLine(others)...), err
}

// indexed returns what the servers of these files have for a word in their indexes, as far as it lies in these files.
// It fails only if no server answers.
func (l *Lookup) indexed(ctx context.Context, files []string, word string) (all []declaration, _ error) {
	var failures failures
	asked := map[string]bool{}
	for _, path := range files {
		if asked[filepath.Ext(path)] {
			continue
		}
		asked[filepath.Ext(path)] = true
		var results []symbolResult
		question := language.Question{Method: language.WorkspaceSymbols, Path: path, Name: word}
		encoding, err := l.ask(ctx, question, &results)
		failures.add(err)
		if err != nil && !errors.Is(err, language.ErrNoServer) {
			l.partial = cmp.Or(l.partial, err.Error())
		}
		for _, result := range results {
			if result.Location == nil {
				continue
			}
			if in := l.pathOf(result.Location.URI); slices.Contains(files, in) {
				all = append(all, l.text(in).declarations([]symbolResult{result}, encoding, nil)...)
			}
		}
	}
	return all, failures.err()
}

// failures tells why none of several questions was answered.
type failures struct {
	answered bool
	telling  error
}

func (f *failures) add(err error) {
	// A bare ErrNoServer, as for a README, says the least.
	switch {
	case err == nil:
		f.answered = true
	case f.telling == nil, f.telling.Error() == language.ErrNoServer.Error():
		f.telling = err
	case errors.Is(f.telling, language.ErrNoServer) && !errors.Is(err, language.ErrNoServer):
		f.telling = err
	}
}

func (f *failures) err() error {
	if f.answered {
		return nil
	}
	return f.telling
}

func (n name) words() []string {
	if n.word == "" {
		return nil
	}
	return append(slices.Clone(n.within), n.word)
}

// has reports whether each word of a part lies in the name or in one of its holders, in any case.
func (n name) has(part name) bool {
	whole := strings.Join(n.words(), ".")
	return !slices.ContainsFunc(part.words(), func(word string) bool { return !containsFold(whole, word) })
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
