package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentls/session/language"
)

// maxFiles is how many files are opened to find a name that no index has.
const maxFiles = 30

// inFolder is inFile for the declarations in the searched folder, or else for the uses there.
func (l *Lookup) inFolder(ctx context.Context, q Query, wanted name) (meant, others []Symbol, err error) {
	files := l.sight.Holding(ctx, wanted.word, wanted.occursIn)
	found := l.index(ctx, files, wanted.word)
	if errors.Is(found.err, language.ErrNoServer) {
		return nil, nil, found.err
	}
	known, rest := found.declaring(wanted.word)
	// An index may lack a whole project, which a server loads only with one of its files. So a few are all opened.
	opened := slices.Concat(known, rest[:min(len(rest), maxFiles)])
	if len(rest) > maxFiles {
		meant, _ = l.declaredIn(ctx, known, wanted)
		if q.Strict && len(meant) < 2 {
			return nil, nil, unclear(fmt.Sprintf("%d files have the name %s", len(found.served), wanted.word), q, meant)
		}
		if len(meant) == 0 {
			meant, _, _ = l.symbolsAt(ctx, l.spelled(found.served, wanted), wanted, false)
		}
		if len(meant) > 0 {
			return meant, nil, nil
		}
	}
	if meant, others = l.declaredIn(ctx, opened, wanted); len(meant) > 0 {
		return meant, nil, nil
	}
	var uses []Place
	for _, path := range opened {
		uses = append(uses, l.sites(path, wanted)...)
	}
	meant, used, err := l.symbolsAt(ctx, uses, wanted, q.Strict)
	if len(others) == 0 {
		others = used
	}
	return meant, others, err
}

func (l *Lookup) declaredIn(ctx context.Context, files []string, wanted name) (meant, others []Symbol) {
	var all []Place
	for _, path := range files {
		all = append(all, l.declared(ctx, path, wanted)...)
	}
	meant, others, _ = l.symbolsAt(ctx, all, wanted, false) // The search goes on with the uses, and reports then.
	return meant, others
}

// spelled returns the first places at which a name stands with its holder, as in strings.Split.
func (l *Lookup) spelled(files []string, wanted name) (sites []Place) {
	for _, path := range files {
		for _, s := range l.sites(path, wanted) {
			if len(wanted.within) == 0 || len(sites) == maxFiles {
				return sites
			}
			if wanted.isWrittenAt(l.text(path).plain, s.offset) {
				sites = append(sites, s)
			}
		}
	}
	return sites
}

// Mentions returns the lines of the searched folder that have a name's last word. It asks no server.
func (l *Lookup) Mentions(ctx context.Context, written string) (places []Place) {
	wanted := parseName(written)
	for _, path := range l.sight.Holding(ctx, wanted.word, wanted.occursIn) {
		places = append(places, l.sites(path, wanted)...)
	}
	return byLine(places)
}
