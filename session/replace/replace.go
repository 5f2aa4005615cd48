// Package replace finds the text that a model quotes from a file, and replaces it. A quotation that is off in white
// space or quotes alone still counts, if it fits one place and leaves no doubt about what the new text should be.
package replace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/lazy"
	"agentls/session/workspace"
)

// Edit replaces Old with New. Unless All is set, Old must occur once.
type Edit struct {
	Old, New string
	All      bool
}

// Outcome is a file after its edits.
type Outcome struct {
	Content string
	// Loose are the first lines of the places that were not quoted exactly.
	Loose []int
}

// Miss is the error for old text that the file does not hold as it was quoted.
type Miss struct {
	Old string
	// From is the line, counted from 0, after which it was expected.
	From  int
	Cause error
}

func (m Miss) Error() string { return m.Cause.Error() }

// Apply makes all of the edits or none. Some models mean each edit for the result of the one before, and others mean
// all for the original. Whichever reading works is taken, and if both do, they must agree.
func Apply(path, content string, edits []Edit) (Outcome, error) {
	inOrder, err := applyInOrder(path, content, edits)
	if len(edits) == 1 {
		return inOrder, err
	}
	atOnce, fits := applyAtOnce(NewText(path, content), edits)
	switch {
	case !fits:
		return inOrder, err
	case err == nil && workspace.Plain(inOrder.Content) != workspace.Plain(atOnce.Content):
		return Outcome{}, errors.New("an edit also matches the new text of an earlier one, so the result depends on " +
			"their order; merge the two, or make them in separate calls")
	}
	return atOnce, nil
}

func applyInOrder(path, content string, edits []Edit) (Outcome, error) {
	outcome := Outcome{Content: content}
	for i, edit := range edits {
		text := NewText(path, outcome.Content)
		changes, loose, err := text.changesFor(edit)
		if err != nil && len(edits) > 1 {
			err = fmt.Errorf("edit %d of %d: %w", i+1, len(edits), err)
		}
		if err != nil {
			return Outcome{}, err
		}
		outcome.Content, _ = text.With(changes) // The changes of one edit never overlap.
		outcome.Loose = append(outcome.Loose, loose...)
	}
	return outcome, nil
}

func applyAtOnce(text *Text, edits []Edit) (outcome Outcome, fits bool) {
	var all []workspace.Change
	for _, edit := range edits {
		changes, loose, err := text.changesFor(edit)
		if err != nil {
			return Outcome{}, false
		}
		all = append(all, changes...)
		outcome.Loose = append(outcome.Loose, loose...)
	}
	outcome.Content, fits = text.With(all)
	return outcome, fits
}

// Exact replaces old where it occurs once, and as it is. Only line endings and a byte order mark need not match.
func Exact(content, old, replacement string) (string, bool) {
	plain, old := workspace.Plain(content), workspace.Plain(old)
	start := strings.Index(plain, old)
	if old == "" || start < 0 || start != strings.LastIndex(plain, old) {
		return "", false
	}
	change := workspace.Change{Start: start, End: start + len(old), New: workspace.Plain(replacement)}
	return workspace.Splice(content, []workspace.Change{change}), true
}

// changesFor also returns the line of a loose match.
func (t *Text) changesFor(edit Edit) (changes []workspace.Change, loose []int, err error) {
	old, replacement := workspace.Plain(edit.Old), workspace.Plain(edit.New)
	first, last := strings.Index(t.plain, old), strings.LastIndex(t.plain, old)
	switch {
	case old == "":
		return nil, nil, errors.New("the old text is empty")
	case first != last && !edit.All:
		return nil, nil, fmt.Errorf("the old text occurs %d times, first on line %d and last on line %d; "+
			"include more of the lines around it, or set all",
			max(2, strings.Count(t.plain, old)), t.lineAt(first), t.lineAt(last))
	case first < 0 && strings.Contains(old, "\uFFFD") && !utf8.ValidString(t.plain):
		return nil, nil, errors.New("the file has bytes that are not UTF-8, which you see as \uFFFD; " +
			"edit the text on either side of them")
	case first >= 0 && first == last && t.leavesBlock(first, old, replacement):
		old, replacement = "\n"+old, "\n"+replacement // Both then show their indentation, which is the model's own.
	case first >= 0 && (first != last || !t.tearsIndentation(first, old, replacement)):
		return t.everywhere(old, replacement), nil, nil
	}
	change, line, err := t.loosely(old, replacement)
	if err != nil {
		return nil, nil, Miss{Old: old, Cause: err}
	}
	return []workspace.Change{change}, []int{line}, nil
}

func (t *Text) everywhere(old, replacement string) (changes []workspace.Change) {
	for at := 0; ; at += len(old) {
		i := strings.Index(t.plain[at:], old)
		if i < 0 {
			return changes
		}
		at += i
		changes = append(changes, workspace.Change{Start: at, End: at + len(old), New: replacement})
	}
}

// tearsIndentation reports whether old is a line that was quoted with too little indentation. It then occurs by
// accident, and the lines added to it would fall out of their block.
func (t *Text) tearsIndentation(at int, old, replacement string) bool {
	missing := t.plain[strings.LastIndexByte(t.plain[:at], '\n')+1 : at]
	indent := indentOf(old)
	if missing == "" || !isBlank(missing) || indent == "" || strings.Contains(strings.TrimSuffix(old, "\n"), "\n") {
		return false
	}
	return slices.ContainsFunc(strings.Split(replacement, "\n")[1:], func(line string) bool {
		return !isBlank(line) && len(indent) <= len(indentOf(line)) && len(indentOf(line)) < len(missing+indent)
	})
}

// opener matches a line of Python or YAML that deeper ones may follow.
var opener = lazy.Regexp(`:\s*([|>][-+]?|&\S+)?\s*(#.*)?$`)

// leavesBlock reports whether old is a line of Python or YAML that was quoted without its indentation, and the
// new lines were written likewise. As they are, they would break its block or take the line out of it.
func (t *Text) leavesBlock(at int, old, replacement string) bool {
	line := t.lineAt(at) - 1
	old, fresh := strings.TrimSuffix(old, "\n"), strings.Split(replacement, "\n")
	if !t.language.colons || line >= len(t.Lines) || len(fresh) < 2 || isBlank(fresh[1]) {
		return false
	}
	indent, body, _ := parts(t.Lines[line])
	if indent == "" || body != old || t.language.inStrings(t.Lines)[line] {
		return false
	}
	if opener().MatchString(fresh[0]) {
		return t.language.needsBody && len(indentOf(fresh[1])) <= len(indent)
	}
	first, _ := utf8.DecodeRuneInString(fresh[1])
	rest := t.Lines[line+1:]
	next := slices.IndexFunc(rest, func(line string) bool { return !isBlank(line) })
	goesOn := next >= 0 && indentOf(rest[next]) != "" && !slices.ContainsFunc(fresh[1:], opener().MatchString)
	return isWord(first) && (goesOn || slices.Contains(fresh[1:], old))
}

// With returns the content with changes made, unless they overlap.
func (t *Text) With(changes []workspace.Change) (content string, ok bool) {
	slices.SortStableFunc(changes, func(a, b workspace.Change) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	end := 0
	for _, change := range changes {
		if change.Start < end {
			return "", false
		}
		end = change.End
	}
	if end <= len(t.plain) {
		return workspace.Splice(t.content, changes), true
	}
	// The last line has no ending. It borrows one for the change.
	ending := "\n"
	if strings.HasSuffix(t.content[:strings.LastIndexByte(t.content, '\n')+1], "\r\n") ||
		strings.HasSuffix(t.content, "\r") {
		ending = "\r\n"
	}
	content = workspace.Splice(t.content+ending, changes)
	if trimmed, found := strings.CutSuffix(content, "\r\n"); found {
		return trimmed, true
	}
	return strings.TrimSuffix(content, "\n"), true
}
