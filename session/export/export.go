// Package export writes a transcript as markdown. Replies keep their formatting; all else is fenced or escaped, so that
// it stays text.
package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/bound"
	"agentls/session/state"
)

// Transcript is all of a session's items.
type Transcript struct {
	Title string
	Items []state.Item
}

// Markdown returns the whole transcript.
func (t Transcript) Markdown() string {
	markdown, _ := t.from(0, 0, math.MaxInt)
	return markdown
}

// Part returns the markdown from a cursor on, or for "" from the start, up to about limit bytes of JSON.
// It also returns the cursor of the next part, or "" after the last.
func (t Transcript) Part(cursor string, limit int) (markdown, next string, err error) {
	if cursor == "" {
		markdown, next = t.from(0, 0, limit)
		return markdown, next, nil
	}
	// A cursor names an item, so it holds while the session goes on.
	digits, id, _ := strings.Cut(cursor, ":")
	offset, err := strconv.Atoi(digits)
	item := slices.IndexFunc(t.Items, func(item state.Item) bool { return item.ID == id })
	if err != nil || offset < 0 || item < 0 {
		err = problem.InvalidParams.Errorf("the transcript has no place %q, or no longer; export it again", cursor)
		return "", "", err
	}
	markdown, next = t.from(item, offset, limit)
	return markdown, next, nil
}

// from starts at an offset in the text of an item. The first item's text starts with the heading.
func (t Transcript) from(first, offset, room int) (markdown, next string) {
	heading := safetext.Text("# "+escapeMarkdown(cmp.Or(t.Title, "Untitled"))) + "\n"
	if len(t.Items) == 0 {
		return heading, ""
	}
	var out strings.Builder
	for i := first; i < len(t.Items); i++ {
		text := "\n" + safetext.Text(strings.Join(blocks(t.Items[i]), "\n\n")) + "\n"
		if i == 0 {
			text = heading + text
		}
		text = text[cut.Boundary(text, offset):]
		size := bound.TextSize(text)
		if size > room {
			// Safe text at most doubles in JSON.
			end := cut.Boundary(text, room/2)
			out.WriteString(text[:end])
			return out.String(), fmt.Sprint(offset+end, ":", t.Items[i].ID)
		}
		out.WriteString(text)
		room -= size
		offset = 0
	}
	return out.String(), ""
}

func blocks(item state.Item) []string {
	switch item.Kind {
	case state.ItemUser:
		return []string{"## You", safetext.Fenced("text", item.Text)}
	case state.ItemAssistant:
		return []string{"## Agent", safetext.Inert(strings.TrimSpace(item.Text))}
	case state.ItemAside:
		question, answer := safetext.Fenced("text", item.Question), safetext.Inert(strings.TrimSpace(item.Text))
		return []string{"### On the side", question, answer}
	case state.ItemReasoning:
		return []string{"### Reasoning", safetext.Fenced("text", item.Text)}
	case state.ItemTool:
		status := string(item.Status)
		if item.Tool.Outside {
			status += ", outside the sandbox"
		}
		heading := fmt.Sprintf("### %s (%s)", escapeMarkdown(item.Tool.Name), status)
		parts := []string{heading, safetext.Fenced("text", item.Tool.Title)}
		for _, diff := range bound.Diffs(item.Tool.Diffs) {
			parts = append(parts, safetext.Fenced("diff", "--- "+diff.Path+"\n+++ "+diff.Path+"\n"+diff.Patch))
		}
		for _, e := range item.Tool.Errors {
			parts = append(parts, safetext.Fenced("text", e.String()))
		}
		if item.Text != "" {
			parts = append(parts, safetext.Fenced("text", item.Text))
		}
		return parts
	case state.ItemPlan:
		steps := make([]string, len(item.Plan))
		for i, step := range item.Plan {
			steps[i] = fmt.Sprintf("- %s (%s)", escapeMarkdown(step.Text), step.Status)
		}
		return []string{"### Plan", strings.Join(steps, "\n")}
	default:
		return []string{"### Notice", safetext.Fenced("text", item.Text)}
	}
}

func escapeMarkdown(line string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(line), " ") {
		if strings.ContainsRune("\\`*_[]<>&#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
