package comments

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/notice"
	"agentls/session/state"
)

// Send hands all but the proposed comments to send, as one prompt. They are removed once that has taken it.
func (b Book) Send(send func(prompt string) error) error {
	return b.change(func(all []comment) ([]comment, error) {
		var kept []state.Comment
		for _, c := range all {
			if !c.Proposed {
				kept = append(kept, c.Comment)
			}
		}
		switch {
		case len(all) == 0:
			return nil, problem.InvalidParams.Errorf("there are no comments to send")
		case len(kept) == 0:
			return nil, problem.InvalidParams.Errorf("the findings are only proposed; keep those that are to be sent")
		}
		err := send(prompt(kept))
		return slices.DeleteFunc(all, func(c comment) bool { return !c.Proposed }), err
	})
}

func prompt(all []state.Comment) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Address %s from my review.", english.Plural(len(all), "comment", ""))
	for i, c := range all {
		fmt.Fprintf(&text, "\n\n%d. %s", i+1, Place(c))
		switch {
		case c.Removed && c.Outdated:
			text.WriteString(" (on lines that were removed here, and are back)")
		case c.Removed:
			text.WriteString(" (on lines that were removed above this one)")
		case c.Outdated:
			text.WriteString(" (the lines have changed since)")
		}
		if c.Quote != "" {
			text.WriteString("\n" + strings.TrimSuffix(safetext.Fenced("", c.Quote), "\n"))
		}
		if c.Author != "" {
			text.WriteString("\nFound by " + c.Author + ":")
		}
		text.WriteString("\n" + c.Text)
	}
	return text.String()
}

// Place returns PATH:LINE, or PATH:FIRST-LAST.
func Place(c state.Comment) string {
	if c.EndLine > c.Line {
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.EndLine)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

// Table lists some of a session's comments, with their numbers among all, above a text.
func Table(all []state.Comment, listed func(state.Comment) bool, below string) state.Item {
	var rows [][]string
	for i, c := range all {
		if listed(c) {
			rows = append(rows, []string{fmt.Sprint(i + 1), Place(c), standing(c), c.Text})
		}
	}
	return notice.TableAbove(below, rows...)
}

// standing tells whose a comment is, and what has become of its lines.
func standing(c state.Comment) string {
	words := "yours"
	switch {
	case c.Proposed:
		words = "proposed by " + c.Author
	case c.Author != "":
		words = "kept from " + c.Author
	}
	switch {
	case c.Outdated:
		words += ", outdated"
	case c.Removed:
		words += ", on removed lines"
	}
	return words
}
