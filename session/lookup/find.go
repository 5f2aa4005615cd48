package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"agentls/internal/base/cut"
)

// Query tells which symbol is meant.
type Query struct {
	Name string
	// Path is the file that has the name. Without it, the name's declaration is looked for.
	Path string
	// Line counts from 1, and may be 0.
	Line int
	// Strict is for a change: nothing is preferred, and no slip is passed over.
	Strict bool
}

// Find returns the one symbol that a query means. If there are several, it fails with Unclear.
func (l *Lookup) Find(ctx context.Context, q Query) (Symbol, error) {
	if err := checkName(q.Name); err != nil {
		return Symbol{}, err
	}
	if q.Strict && q.Line > 0 && q.Path == "" {
		return Symbol{}, errors.New("a line needs its file as the path")
	}
	wanted := parseName(q.Name)
	find := l.inFolder
	if q.Path != "" {
		find = l.inFile
	}
	meant, others, err := find(ctx, q, wanted)
	switch {
	case q.Strict && l.partial != "":
		return Symbol{}, l.errPartial()
	case len(meant) == 1 && err == nil:
		return meant[0], nil
	case err != nil || ctx.Err() != nil:
		return Symbol{}, cmp.Or(err, ctx.Err())
	case len(meant) > 0:
		return Symbol{}, unclear(fmt.Sprintf("%d symbols are named %s", len(meant), q.Name), q, meant)
	case len(others) > 0:
		return Symbol{}, unclear(fmt.Sprintf("found no %s, only others named %s", q.Name, wanted.word), q, others)
	}
	return Symbol{}, l.notFound(q, wanted)
}

func (l *Lookup) notFound(q Query, wanted name) error {
	if q.Path == "" {
		return fmt.Errorf("found no symbol named %s; give the path and line of a use, or try grep", q.Name)
	}
	var lines []string
	for _, s := range l.sites(q.Path, wanted) {
		lines = append(lines, strconv.Itoa(s.Line))
	}
	lines = slices.Compact(lines)
	file := l.files.Display(q.Path)
	switch {
	case len(lines) == 0:
		return fmt.Errorf("%s does not have the name %s; leave out the path to look everywhere", file, wanted.word)
	case q.Line > 0 && !slices.Contains(lines, strconv.Itoa(q.Line)):
		return fmt.Errorf("line %d of %s does not have the name %s; these do: %s",
			q.Line, file, wanted.word, cut.Names(lines, 10))
	}
	return fmt.Errorf("the language server knows no symbol at %s in %s; "+
		"it may be in a comment or a string, or not be declared", wanted.word, file)
}

// inFile returns the symbols that a name stands for in a file, and the others with its last word.
func (l *Lookup) inFile(ctx context.Context, q Query, wanted name) (meant, others []Symbol, err error) {
	if err := l.text(q.Path).err; err != nil {
		return nil, nil, err
	}
	all := l.sites(q.Path, wanted)
	onLine := slices.DeleteFunc(slices.Clone(all), func(s Place) bool { return s.Line != q.Line })
	if len(onLine) > 0 || q.Line > 0 && q.Strict {
		return l.symbolsAt(ctx, onLine, wanted, q.Strict)
	}
	if len(all) == 0 {
		return nil, nil, nil
	}
	// What the file declares is more likely meant than what it uses.
	if !q.Strict {
		if meant, _ = l.declaredIn(ctx, []string{q.Path}, wanted); len(meant) > 0 {
			return meant, nil, nil
		}
	}
	return l.symbolsAt(ctx, all, wanted, q.Strict)
}

// declared returns where a file declares the word outside of functions.
func (l *Lookup) declared(ctx context.Context, path string, wanted name) (sites []Place) {
	outline, _ := l.outline(ctx, path) // A server need not have outlines.
	for _, d := range outline {
		if d.word == wanted.word && !d.local && isWordAt(l.text(path).plain, d.at.offset, d.word) {
			sites = append(sites, d.at)
		}
	}
	return sites
}

// sites returns where a file has the word, in comments and strings too.
func (l *Lookup) sites(path string, wanted name) (sites []Place) {
	t := l.text(path)
	for offset := range occurrences(t.plain, wanted.word) {
		sites = append(sites, t.at(offset))
	}
	return sites
}
