package comments

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/diff"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

var errFull = problem.TooLarge.Errorf("a session holds up to %d comments; send or drop some", Max)

// Add comments on the lines that a draft names. With a scope, those count in the text before its changes.
// A draft with an id may come again, and then only changes the text.
func (b Book) Add(ctx context.Context, draft state.Comment, before *state.Scope) (_ state.Comment, err error) {
	if draft.Text, err = checkText(draft.Text); err != nil {
		return state.Comment{}, err
	}
	if len(draft.ID) > maxID {
		return state.Comment{}, problem.InvalidParams.Errorf("a comment's id takes up to %d bytes", maxID)
	}
	draft.Path, draft.EndLine = b.name(draft.Path), cmp.Or(draft.EndLine, draft.Line)
	var added comment
	if before != nil {
		added, err = b.onOldLines(ctx, draft, *before)
	} else if now, exists := b.read(draft.Path); exists {
		added, err = b.onLines(draft, now)
	} else {
		err = problem.InvalidParams.Errorf("there is no file %s", draft.Path)
	}
	unplaced := err // It does not count for a comment that is there already, whose lines may be gone by now.
	err = b.change(func(all []comment) ([]comment, error) {
		switch i := slices.IndexFunc(all, func(c comment) bool { return c.ID == draft.ID }); {
		case i >= 0:
			all[i].Text = draft.Text
			added = all[i]
			return all, nil
		case unplaced != nil:
			return nil, unplaced
		case len(all) >= Max:
			return nil, errFull
		}
		return append(all, added), nil
	})
	return added.Comment, err
}

// name returns a path as a diff has it.
func (b Book) name(path string) string {
	files := b.Source.Journal.Files
	if filepath.IsLocal(path) {
		return filepath.ToSlash(filepath.Clean(path))
	}
	return files.Display(files.Resolve(path))
}

// onLines makes a comment on lines of a text. That need not be the file's as it is now, since it follows them.
func (b Book) onLines(draft state.Comment, text file) (comment, error) {
	if len(text.lines) == 0 && draft.Line == 1 && draft.EndLine == 1 {
		text.lines = []string{""} // An editor shows a line in an empty file.
	}
	switch count := len(text.lines); {
	case draft.Line < 1 || draft.EndLine < draft.Line:
		return comment{}, problem.InvalidParams.Errorf("lines count from 1, and endLine cannot come before line")
	case draft.EndLine > count:
		has := english.Plural(count, "line", "")
		return comment{}, problem.InvalidParams.Errorf("%s has %s, and so no line %d", draft.Path, has, draft.EndLine)
	case draft.EndLine-draft.Line >= maxLines:
		return comment{}, problem.TooLarge.Errorf("a comment covers up to %d lines", maxLines)
	}
	draft.ID = cmp.Or(draft.ID, random.ID())
	draft.Quote = b.quote(draft.Path, text.lines[draft.Line-1:draft.EndLine], text)
	anchor := anchorAt(sumsOf(text.lines), draft.Line-1, draft.EndLine)
	return comment{Comment: draft, Anchor: anchor, Seen: text.sum}, nil
}

// quote returns lines as they may be stored and sent. Of a secret file that is nothing.
func (b Book) quote(path string, lines []string, whole file) string {
	masks, files := b.Source.Masks, b.Source.Journal.Files
	for _, name := range []string{files.Resolve(path), filepath.Join(files.Root(), path)} { // It may be a link.
		if masks.Rules().Secrecy(name) != policy.Public || masks.CheckShown(name, false) != nil {
			return ""
		}
	}
	masker := masks.Masker()
	quote := masker.Mask(strings.Join(lines, "\n"))
	// Lines from the middle of a private key are known for secret only by those around them.
	if masked := masker.Mask(strings.Join(whole.lines, "\n")); !strings.Contains(masked, quote) {
		return ""
	}
	return cut.Head(strings.ToValidUTF8(quote, "\uFFFD"), maxQuote)
}

// onOldLines makes a comment on lines of a diff's left side. It is on removed lines unless all are still there.
func (b Book) onOldLines(ctx context.Context, draft state.Comment, of state.Scope) (comment, error) {
	changes, err := b.Source.Changes(ctx, of)
	if err != nil {
		return comment{}, err
	}
	i := slices.IndexFunc(changes.Files, func(f state.FileChange) bool { return f.Diff.Path == draft.Path })
	if i < 0 {
		return comment{}, problem.InvalidParams.Errorf("%s is no longer among those changes", draft.Path)
	}
	change := changes.Files[i]
	c, err := b.onLines(draft, fileOf(change.Before))
	if err != nil {
		return comment{}, err
	}
	after := fileOf(workspace.Plain(change.After))
	lines := sumsOf(after.lines)
	start, removed := placeAfter(change, draft.Line-1, draft.EndLine)
	start = min(start, len(lines))
	c.Line, c.EndLine, c.Removed, c.Seen = start+1, start+1, removed, after.sum
	if removed {
		c.Anchor.Above, c.Anchor.Below = around(lines, start, start)
	} else {
		c.EndLine = min(start+len(c.Anchor.Lines), len(lines))
		c.Anchor = anchorAt(lines, start, c.EndLine)
	}
	return c, nil
}

// placeAfter returns where the lines from start up to end are after a change, and whether it has touched them.
// All count from 0.
func placeAfter(change state.FileChange, start, end int) (place int, touched bool) {
	shift, line, offset := 0, 0, 0
	for _, c := range diff.Lines(change.Before, change.After) {
		first := line + strings.Count(change.Before[offset:c.Start], "\n")
		line, offset = first+len(linesOf(change.Before[c.Start:c.End])), c.End
		switch {
		case first >= end:
			return start + shift, false
		case line > start:
			return first + shift, true
		}
		shift += len(linesOf(c.New)) - (line - first)
	}
	return start + shift, false
}
