package lookup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/language"
)

// maxSites is how many places of a name a server is asked about.
const maxSites = 200

// Symbol is one thing that a name stands for.
type Symbol struct {
	// At is where it is declared, if that may be shown, and else where it is used.
	At Place
	// Definitions may lie in any file, also in one that must not be shown.
	Definitions []Place

	word string
	// home is the definition that tells it from other symbols, and found the first of its sites.
	home, found Place
	// written tells that a site spells out the name with its holder.
	written bool
}

// Unclear is the error for a name that needs more to mean one symbol.
type Unclear struct {
	Cause      string
	Candidates []Place
}

func (u Unclear) Error() string { return u.Cause }

func unclear(cause string, q Query, symbols []Symbol) error {
	var places []Place
	for _, symbol := range symbols {
		places = append(places, symbol.At)
	}
	places = byLine(places)
	advice := "; give the path and line of one"
	if len(places) < len(symbols) || q.Line > 0 && q.Path != "" {
		advice += ". Where a line has several, write the name as in x." + Word(q.Name) + ", or give another line"
	}
	if len(places) == 0 {
		return errors.New(cause + advice)
	}
	return Unclear{Cause: cause + advice, Candidates: places}
}

// symbolsAt returns the symbols at some sites: those that the whole name fits, and the others.
func (l *Lookup) symbolsAt(
	ctx context.Context, sites []Place, wanted name, strict bool,
) (meant, others []Symbol, _ error) {
	if len(sites) > maxSites && strict {
		return nil, nil, fmt.Errorf("%s stands in over %d places; give the path and line of one", wanted.word, maxSites)
	}
	var all []Symbol
	var failures failures
	unserved := map[string]bool{}
	for _, s := range sites[:min(len(sites), maxSites)] {
		if unserved[s.Path] || ctx.Err() != nil {
			continue
		}
		// Some servers answer with an error where there is no symbol.
		definitions, err := l.places(ctx, language.Definition, s, wanted.word)
		failures.add(err)
		unserved[s.Path] = errors.Is(err, language.ErrNoServer)
		if len(definitions) > 0 {
			all = join(all, l.symbol(s, definitions, wanted))
		}
	}
	meant, others = l.fitting(ctx, l.withoutImports(ctx, all), wanted)
	return meant, others, failures.err()
}

// withoutImports drops each symbol whose home only leads on to that of another. In TypeScript, the definition of
// the shorthand { area } is the import of area.
func (l *Lookup) withoutImports(ctx context.Context, all []Symbol) []Symbol {
	for i := len(all) - 1; i >= 0 && len(all) > 1; i-- {
		s := all[i]
		if s.home == s.found || s.At != s.home { // It leads to itself, or may not be opened.
			continue
		}
		further, _ := l.places(ctx, language.Definition, s.home, s.word) // Without an answer it stays.
		isOrigin := func(other Symbol) bool { return other.home != s.home && slices.Contains(further, other.home) }
		if origin := slices.IndexFunc(all, isOrigin); origin >= 0 && !slices.Contains(further, s.home) {
			all[origin].written = all[origin].written || s.written
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}

func (l *Lookup) symbol(at Place, definitions []Place, wanted name) Symbol {
	s := Symbol{At: at, Definitions: definitions, word: wanted.word, home: definitions[0], found: at}
	s.written = wanted.isWrittenAt(l.text(at.Path).plain, at.offset)
	// An alias leads to another name, and a call of a class to its constructor too.
	if i := slices.IndexFunc(definitions, func(d Place) bool { return l.hasWord(d, s.word) }); i >= 0 {
		s.home = definitions[i]
		if l.sight.Shows(s.home.Path) && l.isInside(s.home.Path) {
			s.At = s.home
		}
	}
	return s
}

func (l *Lookup) hasWord(at Place, word string) bool {
	return isWordAt(l.text(at.Path).plain, at.offset, word)
}

// join adds a symbol, unless it is known.
func join(all []Symbol, s Symbol) []Symbol {
	for i, known := range all {
		// In C, a declaration leads to the definition, and that back to the declaration.
		if known.home == s.home || known.home == s.found && s.home == known.found {
			all[i].written = known.written || s.written
			return all
		}
	}
	return append(all, s)
}

// How well a symbol fits the holders in a name.
const (
	misfit = iota
	// loose is a method for pkg.name, which rather means a function.
	loose
	tight
)

// fitting parts the symbols that fit a name best from the others.
func (l *Lookup) fitting(ctx context.Context, all []Symbol, wanted name) (meant, others []Symbol) {
	byFit := map[int][]Symbol{}
	for _, s := range all {
		fit := l.fit(ctx, s, wanted)
		byFit[fit] = append(byFit[fit], s)
	}
	if len(byFit[tight]) > 0 {
		return byFit[tight], nil
	}
	return byFit[loose], byFit[misfit]
}

func (l *Lookup) fit(ctx context.Context, s Symbol, wanted name) int {
	if s.written {
		return tight
	}
	var types []string
	if s.home.IsFile() && (l.sight.Shows(s.home.Path) || !l.sight.Guards(s.home.Path)) {
		outline, _ := l.outline(ctx, s.home.Path) // Without one, the path is all that is known.
		if i := slices.IndexFunc(outline, func(d declaration) bool { return d.at == s.home }); i >= 0 {
			types = outline[i].within
		} else if slices.ContainsFunc(outline, func(d declaration) bool { return d.holds(s.home) }) {
			return misfit
		}
	}
	// A package or a module is named after its folder or file.
	stem := strings.TrimSuffix(s.home.Path, filepath.Ext(s.home.Path))
	switch {
	case !wanted.liesIn(append(strings.Split(filepath.ToSlash(stem), "/"), types...)):
		return misfit
	case len(types) == 0 || types[len(types)-1] == wanted.within[len(wanted.within)-1]:
		return tight
	}
	return loose
}
