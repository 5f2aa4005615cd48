package changes

import (
	"slices"

	"agentls/session/state"
)

// target is what the text is for: a comment that exists, or lines as the person saw them.
type target struct {
	comment state.Comment

	scope       state.Scope
	path        string
	first, last int
	removed     bool
	quote       []string
}

// text returns the lines of the side of the file that the target counts in.
func (t target) text(files []state.FileChange) []string {
	i := slices.IndexFunc(files, func(f state.FileChange) bool { return f.Diff.Path == t.path })
	switch {
	case i < 0:
		return nil
	case t.removed:
		return splitLines(files[i].Before)
	}
	return splitLines(files[i].After)
}

// locate returns the first of the target's lines in the files as they are now, or 0 if that is in doubt.
func (t target) locate(files []state.FileChange) (first int) {
	text := t.text(files)
	holds := func(line int) bool {
		return line-1+len(t.quote) <= len(text) && slices.Equal(text[line-1:line-1+len(t.quote)], t.quote)
	}
	if t.quote == nil || holds(t.first) { // Of a very large file, the server sends only the diff.
		return t.first
	}
	for line := 1; line <= len(text); line++ {
		if holds(line) && first > 0 {
			return 0
		} else if holds(line) {
			first = line
		}
	}
	return first
}
