package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// How much of a call shows while it is folded.
const (
	outputLines    = 6
	ownOutputLines = 40
	errorsShown    = 5
	diffRows       = 24
)

func (l Look) tool(item state.Item) []string {
	tool := cmp.Or(item.Tool, &state.Tool{Name: "tool"})
	rows := l.toolHeader(item.Status, tool)
	if item.Status == state.ItemDone || l.Unfolded {
		for _, diff := range tool.Diffs {
			if len(tool.Diffs) > 1 {
				rows = append(rows, margin+l.DiffHeader(diff))
			}
			rows = append(rows, indent(l.foldedDiff(diff))...)
		}
	}
	rows = append(rows, indent(l.editErrors(tool.Errors))...)
	quiet := tool.Kind == state.ToolRead || tool.Kind == state.ToolSearch || tool.Kind == state.ToolEdit
	switch {
	case quiet && item.Status == state.ItemDone && !l.Unfolded:
		return rows
	case item.TurnID == "", tool.Kind == state.ToolQuestion: // The person's own command, or their own answers.
		return append(rows, l.Output(item.Text, ownOutputLines)...)
	default:
		return append(rows, l.Output(item.Text, outputLines)...)
	}
}

// editErrors draws what an edit has broken. While the call is folded, each error has two rows at most.
func (l Look) editErrors(errors []state.EditError) (rows []string) {
	for i, e := range errors {
		if i == errorsShown && !l.Unfolded {
			return append(rows, l.Theme.Muted.Paint(more(len(errors)-i)))
		}
		style := l.Theme.Bad
		if e.Uncertain {
			style = l.Theme.Warn
		}
		width := l.Width - 2*len(margin)
		wrapped := style.Wrap(width, e.String())
		if len(wrapped) > 2 && !l.Unfolded {
			wrapped = []string{wrapped[0], styled.Fit(wrapped[1]+" …", width)}
		}
		rows = append(rows, styled.Hang(style.Paint("!")+" ", margin, wrapped)...)
	}
	return rows
}

func (l Look) toolHeader(status state.ItemStatus, tool *state.Tool) []string {
	mark, outcome := l.Theme.Good.Paint("●"), l.Theme.Muted.Paint(tool.Summary)
	switch status {
	case state.ItemPending:
		mark = l.Theme.Warn.Paint("○")
	case state.ItemRunning:
		mark = l.Theme.Accent.Paint("○")
	case state.ItemFailed:
		mark, outcome = l.Theme.Bad.Paint("✗"), l.Theme.Bad.Paint(cmp.Or(tool.Summary, "failed"))
	case state.ItemCancelled:
		mark, outcome = l.Theme.Muted.Paint("⊘"), l.Theme.Muted.Paint(cmp.Or(tool.Summary, "cancelled"))
	case state.ItemDone:
		if len(tool.Diffs) == 1 {
			outcome = l.diffCounts(tool.Diffs[0])
			if tool.Remark != "" {
				outcome += l.Theme.Warn.Paint(", " + tool.Remark)
			}
		}
	}
	if code := tool.ExitCode; code != nil && *code != 0 && status != state.ItemCancelled {
		mark, outcome = l.Theme.Bad.Paint("✗"), l.Theme.Bad.Paint(cmp.Or(tool.Summary, fmt.Sprint("exit ", *code)))
	}
	if outcome != "" {
		outcome = "  " + styled.Fit(outcome, l.Width/2)
	}
	verb := styled.Span{Text: tool.Called() + " ", Style: styled.Bold}
	if tool.Outside { // It comes first, where no command can hide or fake it.
		verb = styled.Span{Text: "Outside the sandbox: ", Style: l.Theme.Warn.With(styled.Bold)}
	}
	room := l.Width - len(margin) - styled.Width(outcome)
	rows := styled.Hang(mark+" ", margin, styled.Wrap(room, verb, styled.Span{Text: tool.Title}))
	if len(rows) > 3 && !l.Unfolded {
		rows = append(rows[:2], margin+l.Theme.Muted.Paint(more(len(rows)-2)))
	}
	rows[len(rows)-1] += outcome
	return rows
}

// Output draws the end of what a tool printed.
func (l Look) Output(text string, lines int) []string {
	text = strings.TrimRight(text, "\r\n")
	if text == "" {
		return nil
	}
	var rows []string
	width, shown := l.Width-2*len(margin), text
	if !l.Unfolded {
		shown = lastLines(text, lines, lines*l.Width*4)
		before := text[:len(text)-len(shown)]
		if hidden := strings.Count(before, "\n"); hidden > 0 {
			rows = append(rows, l.Theme.Muted.Paint(more(hidden)))
		} else if before != "" {
			shown = "…" + shown
		}
	}
	for line := range strings.SplitSeq(shown, "\n") {
		// A progress bar redraws its line after a carriage return.
		line = strings.TrimRight(line, "\r")
		line = ansi.Strip(line[strings.LastIndexByte(line, '\r')+1:])
		rows = append(rows, l.Theme.Muted.Wrap(width, line)...)
	}
	bar := margin + l.Theme.Border.Paint("│") + " "
	return styled.Hang(bar, bar, rows)
}
