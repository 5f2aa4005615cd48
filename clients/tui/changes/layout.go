package changes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

// gutter is the room for the cursor, at the left of every row.
const gutter = 1

var severities = map[int]string{1: "error", 2: "warning", 3: "information", 4: "hint"}

// entry is what the cursor can rest on: a file's name, a line of its diff, or a comment.
type entry struct {
	path string
	// line is zero but for a line of the diff, and comment is nil but for a comment.
	line    transcript.Line
	comment *state.Comment
	// startsHunk marks the first changed line of a hunk.
	startsHunk bool
	rows       []string
	// top is the number of rows above it.
	top int
}

func (e entry) isFile() bool { return e.comment == nil && e.line.Sign == 0 }

func (e entry) isRemoved() bool { return e.line.Sign == '-' }

func (e entry) isLine() bool { return e.line.Sign != 0 && strings.IndexByte("+- ", e.line.Sign) >= 0 }

// layout is changes and comments, drawn. It is made away from the keys, and never changed.
type layout struct {
	look    transcript.Look
	scope   state.Scope
	files   []state.FileChange
	entries []entry
	height  int
	// drawn saves the next layout from colouring the same diffs again.
	drawn map[state.Diff][]transcript.Line
}

func lay(look transcript.Look, scope state.Scope, files []state.FileChange, all []state.Comment, last *layout) *layout {
	l := &layout{look: look, scope: scope, files: files, drawn: map[state.Diff][]transcript.Line{}}
	comments := map[string][]state.Comment{}
	for _, comment := range all {
		comments[comment.Path] = append(comments[comment.Path], comment)
	}
	inner := look
	inner.Width -= gutter
	for _, file := range files {
		diff := file.Diff
		lines, known := last.drawn[diff]
		if !known || last.look != look {
			lines = inner.Lines(diff)
		}
		l.drawn[diff] = lines
		head := []string{inner.DiffHeader(diff)}
		if diff.Remark != "" {
			head = append(head, look.Theme.Warn.Wrap(inner.Width, diff.Remark)...)
		}
		l.addFile(diff.Path, head, lines, comments[diff.Path])
		delete(comments, diff.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(comments)) {
		head := styled.Bold.Paint(path) + look.Theme.Muted.Paint("  not among these changes")
		l.addFile(path, []string{head}, nil, comments[path])
	}
	return l
}

func (l *layout) add(e entry) {
	e.top = l.height
	l.height += len(e.rows)
	l.entries = append(l.entries, e)
}

// addFile puts each comment under its last line. One whose lines the diff lacks brings them along.
func (l *layout) addFile(path string, head []string, lines []transcript.Line, comments []state.Comment) {
	if l.height > 0 {
		l.height++ // An empty row.
	}
	l.add(entry{path: path, rows: head})
	under, above := map[int][]entry{}, map[int][]entry{}
	for _, comment := range comments {
		if i := lastLineOf(comment, lines); i >= 0 {
			under[i] = append(under[i], entry{path: path, comment: &comment, rows: l.commentRows(comment)})
			continue
		}
		i := slices.IndexFunc(lines, func(line transcript.Line) bool { return line.Place >= comment.Line })
		if i < 0 {
			i = len(lines)
		}
		rows := append(l.quoteRows(comment), l.commentRows(comment)...)
		above[i] = append(above[i], entry{path: path, comment: &comment, rows: rows})
	}
	addAll := func(entries []entry) {
		for _, e := range entries {
			l.add(e)
		}
	}
	inHunk := false
	for i, line := range lines {
		addAll(above[i])
		changed := line.Sign == '+' || line.Sign == '-'
		l.add(entry{path: path, line: line, rows: line.Rows, startsHunk: changed && !inHunk})
		inHunk = (inHunk || changed) && line.Sign != '@'
		addAll(under[i])
	}
	addAll(above[len(lines)])
}

// lastLineOf returns the index of a comment's last line in a diff, or -1.
func lastLineOf(comment state.Comment, lines []transcript.Line) int {
	if comment.Outdated {
		return -1
	}
	if !comment.Removed {
		last := max(comment.EndLine, comment.Line)
		return slices.IndexFunc(lines, func(l transcript.Line) bool {
			return l.Number == last && (l.Sign == '+' || l.Sign == ' ')
		})
	}
	// Removed lines have no number in the file as it is now, so their text tells which of a run are meant.
	quote := splitLines(comment.Quote)
	same := func(l transcript.Line, text string) bool { return l.Sign == '-' && l.Text == text }
	for i := 0; i+len(quote) <= len(lines); i++ {
		if lines[i].Place == comment.Line && slices.EqualFunc(lines[i:i+len(quote)], quote, same) {
			return i + len(quote) - 1
		}
	}
	return -1
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func (l *layout) quoteRows(comment state.Comment) (rows []string) {
	const maxLines = 6
	quote := splitLines(comment.Quote)
	for i, text := range quote[:min(len(quote), maxLines)] {
		label := fmt.Sprintf(" %d ┊ ", comment.Line+i)
		if comment.Removed || comment.Outdated {
			label = " was ┊ "
		}
		rows = append(rows, l.look.Theme.Muted.Paint(label+text))
	}
	if len(quote) > maxLines {
		rows = append(rows, l.look.Theme.Muted.Paint(" …"))
	}
	return rows
}

func (l *layout) commentRows(comment state.Comment) []string {
	theme := l.look.Theme
	style, facts := theme.Accent, []string{lineRange(comment.Line, comment.EndLine)}
	who := cmp.Or(comment.Author, "you")
	if comment.Removed {
		facts[0] = "removed lines"
	}
	if severity := severities[comment.Severity]; severity != "" {
		who += " · " + severity
	}
	switch {
	case comment.Proposed && comment.Severity == 1:
		style, facts = theme.Bad, append(facts, "keep or drop")
	case comment.Proposed:
		style, facts = theme.Warn, append(facts, "keep or drop")
	case comment.Author != "":
		facts = append(facts, "kept")
	}
	if comment.Outdated {
		facts = append(facts, "outdated")
	}
	width, bar := l.look.Width-gutter-len("   | "), "   "+style.Paint("┃")+" "
	rows := styled.Wrap(width, styled.Span{Text: who, Style: style.With(styled.Bold)},
		styled.Span{Text: " · " + strings.Join(facts, " · "), Style: theme.Muted})
	return styled.Hang(bar, bar, append(rows, styled.Plain.Wrap(width, comment.Text)...))
}

func lineRange(first, last int) string {
	if last <= first {
		return fmt.Sprint("line ", first)
	}
	return fmt.Sprintf("lines %d-%d", first, last)
}
