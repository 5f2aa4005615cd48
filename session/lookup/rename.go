package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"agentls/internal/base/position"
	"agentls/session/language"
	"agentls/session/workspace"
)

// maxRenamed is how many files a rename may change.
const maxRenamed = 500

// Renaming is what a rename would do.
type Renaming struct {
	// Edits are in the order of their paths.
	Edits []workspace.Edit
	// Places counts the changes in them.
	Places int
}

// NewWord returns the word that a rename gives. The new name may repeat the holders of the old.
func NewWord(oldName, newName string) (string, error) {
	old, fresh := parseName(oldName), parseName(newName)
	isOdd := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("#-?!'@", r) }
	switch {
	case checkName(newName) != nil || strings.ContainsFunc(fresh.word, isOdd) || strings.Contains(newName, " "),
		unicode.IsDigit(rune(fresh.word[0])),
		len(fresh.within) > 0 && !slices.Equal(fresh.within, old.within):
		return "", fmt.Errorf("%.60q is not a name; give the new word alone", newName)
	case fresh.word == old.word:
		return "", fmt.Errorf("its name is %s already", old.word)
	}
	return fresh.word, nil
}

// Rename plans to give a symbol another word. It fails unless the server's whole answer fits the files as they are.
// The edits may be of files that must not be shown.
func (l *Lookup) Rename(ctx context.Context, s Symbol, word string) (Renaming, error) {
	// A server would rename the uses alone, or make an alias.
	if l.hasWord(s.home, s.word) && !l.isInside(s.home.Path) {
		return Renaming{}, fmt.Errorf("%s is declared outside the workspace", s.word)
	}
	question := l.about(language.Rename, s.At)
	question.Name = word
	var answer workspaceEdit
	encoding, err := l.ask(ctx, question, &answer)
	if err != nil {
		return Renaming{}, err
	}
	if l.partial != "" {
		return Renaming{}, l.errPartial()
	}
	byPath, err := l.editsByPath(answer)
	if err != nil {
		return Renaming{}, err
	}
	var r Renaming
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if err := r.add(l.text(path), byPath[path], encoding, s.word, word); err != nil {
			return Renaming{}, l.aboutFile(path, err)
		}
	}
	if len(r.Edits) == 0 {
		return Renaming{}, fmt.Errorf("the language server cannot rename %s; use edit", s.word)
	}
	return r, nil
}

func (l *Lookup) errPartial() error {
	return fmt.Errorf("the rename could miss places, since %s; unless that passes, make the edits yourself", l.partial)
}

func (l *Lookup) isInside(path string) bool { return workspace.Holds(l.files.Root(), path) }

func (l *Lookup) aboutFile(path string, err error) error {
	if !l.sight.Shows(path) {
		return errors.New("the rename reaches a file that you may not read")
	}
	return fmt.Errorf("%s: %w", l.files.Display(path), err)
}

func (l *Lookup) editsByPath(answer workspaceEdit) (map[string][]textEdit, error) {
	byPath := map[string][]textEdit{}
	add := func(uri string, edits []textEdit) { byPath[l.pathOf(uri)] = append(byPath[l.pathOf(uri)], edits...) }
	for _, change := range answer.DocumentChanges {
		if change.Kind != "" {
			return nil, fmt.Errorf("the language server would also %s files, which lookup does not do; "+
				"move them with shell, and use edit", change.Kind)
		}
		add(change.TextDocument.URI, change.Edits)
	}
	if len(answer.DocumentChanges) == 0 { // LSP prefers those.
		for uri, edits := range answer.Changes {
			add(uri, edits)
		}
	}
	if len(byPath) > maxRenamed {
		return nil, fmt.Errorf("it would change %d files, and the limit is %d", len(byPath), maxRenamed)
	}
	for path := range byPath {
		if !l.isInside(path) {
			return nil, fmt.Errorf("it would change %s, which is outside the workspace", path)
		}
	}
	return byPath, nil
}

var errStale = errors.New("the language server's answer does not fit the text, which may have just changed; try again")

// add plans the edit of one file.
func (r *Renaming) add(t *text, edits []textEdit, encoding position.Encoding, old, fresh string) error {
	if t.err != nil {
		return t.err
	}
	var changes []workspace.Change
	for _, edit := range edits {
		start, end := t.span(edit.Range, encoding, old)
		if edit.NewText == nil || end < start {
			return errStale
		}
		changes = append(changes, workspace.Change{Start: start, End: end, New: workspace.Plain(*edit.NewText)})
	}
	slices.SortStableFunc(changes, func(a, b workspace.Change) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	changes = slices.Compact(changes) // A file may come once for each link to it.
	for i, change := range changes {
		if i > 0 && change.Start < changes[i-1].End || !renames(t.plain, change, old, fresh) {
			return errStale
		}
	}
	if after := workspace.Splice(string(t.content), changes); after != string(t.content) {
		r.Edits = append(r.Edits, workspace.Edit{Path: t.path, Before: t.content, After: []byte(after)})
		r.Places += len(changes)
	}
	return nil
}

// renames reports whether a change is one that a rename makes. That of a stale answer would hit other text.
func renames(text string, change workspace.Change, old, fresh string) bool {
	replaced := text[change.Start:change.End]
	switch replaced {
	case old: // The new text may be more than the word, as where {a} becomes {a: b}.
		// In PHP, and in Kotlin's strings, a $ comes before a name.
		return isWordAt(text, change.Start, old) || change.Start > 0 && isWordAt(text, change.Start-1, "$"+old)
	case "": // New text may go right before or after the word.
		earlier := change.Start - len(old)
		return isWordAt(text, change.Start, old) || earlier >= 0 && isWordAt(text, earlier, old)
	}
	// Some servers send whole lines or files.
	same := strings.NewReplacer(longerFirst(old, fresh)...)
	return name{word: old}.occursIn(replaced) && same.Replace(replaced) == same.Replace(change.New)
}

// longerFirst returns the pairs by which a replacer makes two words one, also if one holds the other.
func longerFirst(a, b string) []string {
	if len(a) < len(b) {
		a, b = b, a
	}
	return []string{a, "\x00", b, "\x00"}
}
