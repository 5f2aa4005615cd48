package replace

import (
	"slices"
	"strings"
	"sync"

	"agentls/session/workspace"
)

// Text is a file's content, as lines to look in.
type Text struct {
	content, plain string
	language       language
	// Lines have no endings.
	Lines []string
	// starts has the offset of each line in plain, and one more for the end. Each line counts as having an ending.
	starts []int
	keys   func() []string
}

// NewText takes the file's language from its path.
func NewText(path, content string) *Text {
	t := &Text{content: content, plain: workspace.Plain(content), language: languageOf(path), starts: []int{0}}
	for line := range strings.Lines(t.plain) {
		line = strings.TrimSuffix(line, "\n")
		t.starts = append(t.starts, t.starts[len(t.Lines)]+len(line)+1)
		t.Lines = append(t.Lines, line)
	}
	t.keys = sync.OnceValue(func() []string { return t.language.keys(t.Lines) })
	return t
}

// Likeness tells how well lines were quoted.
type Likeness int

// The likenesses, from the best.
const (
	Same Likeness = iota
	// SameIndentation leaves other white space and quotes to differ.
	SameIndentation
	OtherIndentation
)

// Place is where some lines occur. Line counts from 0.
type Place struct {
	Line     int
	Likeness Likeness
}

// Find returns the places of whole lines, in order.
func (t *Text) Find(old []string) (places []Place) {
	keys, wanted := t.keys(), t.language.keys(old)
	for i := 0; i+len(old) <= len(keys); i++ {
		if slices.Equal(keys[i:i+len(old)], wanted) {
			places = append(places, Place{Line: i, Likeness: likeness(t.Lines[i:i+len(old)], old)})
		}
	}
	return places
}

// Best returns those of the places that were quoted best.
func Best(places []Place) []Place {
	best := OtherIndentation
	for _, place := range places {
		best = min(best, place.Likeness)
	}
	return slices.DeleteFunc(slices.Clone(places), func(place Place) bool { return place.Likeness != best })
}

func likeness(actual, old []string) Likeness {
	switch {
	case slices.Equal(actual, old):
		return Same
	case slices.EqualFunc(actual, old, func(a, b string) bool { return isBlank(a) || indentOf(a) == indentOf(b) }):
		return SameIndentation
	}
	return OtherIndentation
}

// Change returns the change from the whole lines old, which were found at a line, to fresh in the file's style.
// It fails with a Miss.
func (t *Text) Change(line int, old, fresh []string) (workspace.Change, error) {
	end := line + len(old)
	if actual := t.Lines[line:end]; !slices.Equal(actual, old) {
		var err error
		if fresh, err = t.restyle(quotation{line: line, actual: actual, old: old, fresh: fresh}); err != nil {
			return workspace.Change{}, Miss{Old: strings.Join(old, "\n"), Cause: err}
		}
	}
	return workspace.Change{Start: t.starts[line], End: t.starts[end], New: ended(fresh)}, nil
}

// lineAt counts from 1.
func (t *Text) lineAt(offset int) int { return 1 + strings.Count(t.plain[:offset], "\n") }

func ended(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func indentOf(line string) string {
	indent, _, _ := parts(line)
	return indent
}

// parts splits the white space off both ends of a line.
func parts(line string) (indent, body, trail string) {
	body = strings.TrimSpace(line)
	start := strings.Index(line, body)
	return line[:start], body, line[start+len(body):]
}
