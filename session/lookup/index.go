package lookup

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"agentls/session/language"
)

// shortestList is the fewest results after which a known server ends a search of its index.
const shortestList = 100

// index is what the servers of some files have for a word, as far as it lies in those files.
type index struct {
	declarations []declaration
	// served are the files of the kinds that have a server.
	served []string
	// lacks tells why there may be more, and err why no server has answered.
	lacks string
	err   error
}

// index asks once for each kind of file. The files are in order.
func (l *Lookup) index(ctx context.Context, files []string, word string) (found index) {
	var failures failures
	isServed := map[string]bool{}
	for _, path := range files {
		kind := filepath.Ext(path)
		if _, asked := isServed[kind]; !asked {
			err := l.searchIndex(ctx, &found, files, path, word)
			failures.add(err)
			isServed[kind] = !errors.Is(err, language.ErrNoServer)
		}
		if isServed[kind] {
			found.served = append(found.served, path)
		}
	}
	found.err = failures.err()
	return found
}

// searchIndex adds what the server of one file has.
func (l *Lookup) searchIndex(ctx context.Context, found *index, files []string, path, word string) error {
	var results []symbolResult
	encoding, err := l.ask(ctx, language.Question{Method: language.WorkspaceSymbols, Path: path, Name: word}, &results)
	if err != nil && !errors.Is(err, language.ErrNoServer) {
		found.lacks = err.Error()
	}
	for n, result := range results {
		if result.Location == nil {
			continue
		}
		i, ours := slices.BinarySearch(files, l.pathOf(result.Location.URI))
		if !ours {
			continue
		}
		declared := l.text(files[i]).declarations([]symbolResult{result}, encoding, nil)
		found.declarations = append(found.declarations, declared...)
		if n == len(results)-1 && len(results) >= shortestList && containsFold(result.Name, word) {
			found.lacks = "a language server lists only its best matches"
		}
	}
	return err
}

// declaring parts the served files into those that are known to declare a word, and the rest.
func (x index) declaring(word string) (known, rest []string) {
	for _, path := range x.served {
		declares := func(d declaration) bool { return d.word == word && d.at.Path == path }
		if slices.ContainsFunc(x.declarations, declares) {
			known = append(known, path)
		} else {
			rest = append(rest, path)
		}
	}
	return known, rest
}

// Search returns the lines in the searched folder that declare a name with this part. Exact names come first.
func (l *Lookup) Search(ctx context.Context, part string) ([]Place, error) {
	if err := checkName(part); err != nil {
		return nil, err
	}
	wanted := parseName(part)
	files := l.sight.Holding(ctx, wanted.word, func(text string) bool { return containsFold(text, wanted.word) })
	found := l.index(ctx, files, wanted.word)
	if found.err != nil {
		return nil, found.err
	}
	if len(found.served) > maxFiles {
		l.partial = cmp.Or(l.partial, found.lacks)
	} else {
		for _, path := range found.served { // As in inFolder, they may lie in a project that the index lacks.
			outline, _ := l.outline(ctx, path)
			found.declarations = append(found.declarations, outline...)
		}
	}
	var exact, others []Place
	for _, d := range found.declarations {
		switch {
		case d.local || !containsFold(d.word, wanted.word) || !d.has(wanted):
		case d.word == wanted.word:
			exact = append(exact, d.at)
		default:
			others = append(others, d.at)
		}
	}
	return append(byLine(exact), byLine(others)...), nil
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
