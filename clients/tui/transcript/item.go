package transcript

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/tui/markdown"
	"agentls/clients/tui/styled"
	"agentls/internal/base/cut"
	"agentls/session/state"
)

// margin is the room for the mark at the start of an item.
const margin = "  "

func indent(rows []string) []string {
	for i, row := range rows {
		if row != "" {
			rows[i] = margin + row
		}
	}
	return rows
}

// add appends an item's rows, after a gap unless it goes on with a run of one-line tools.
func (l Look) add(rows []string, item state.Item, afterLine *bool) []string {
	drawn := l.item(item)
	if len(drawn) == 0 {
		return rows
	}
	line := item.Kind == state.ItemTool && len(drawn) == 1
	if !line || !*afterLine {
		rows = append(rows, "")
	}
	*afterLine = line
	return append(rows, drawn...)
}

func (l Look) item(item state.Item) []string {
	switch item.Kind {
	case state.ItemUser:
		return l.prompt(item)
	case state.ItemAssistant:
		return indent(markdown.NewStream(l.Theme, l.Width-len(margin)).Finish(item.Text))
	case state.ItemReasoning:
		return l.reasoning(item)
	case state.ItemTool:
		return l.tool(item)
	case state.ItemPlan:
		return l.plan(item.Plan)
	case state.ItemNotice:
		return l.notice(item)
	case state.ItemAside:
		return l.Aside(item)
	default:
		return nil
	}
}

// Failure draws what went wrong.
func (l Look) Failure(text string) []string { return l.marked("✗", l.Theme.Bad, text) }

// Warning draws a standing problem.
func (l Look) Warning(text string) []string { return l.marked("!", l.Theme.Warn, text) }

// Remark draws a line that tells what has been done.
func (l Look) Remark(text string) []string { return l.marked("·", l.Theme.Muted, text) }

func (l Look) marked(mark string, style styled.Style, text string) []string {
	return styled.Hang(style.Paint(mark)+" ", margin, style.Wrap(l.Width-len(margin), text))
}

func (l Look) prompt(item state.Item) []string {
	const maxRows = 12
	band, width := l.Theme.Band, l.Width-len(margin)-1
	lines := append([]string{strings.TrimSpace(item.Text)}, Attached(item.Attachments)...)
	rows := band.Wrap(width, strings.TrimSpace(strings.Join(lines, "\n")))
	if hidden := len(rows) - maxRows; hidden > 1 && !l.Unfolded {
		rows = append(rows[:maxRows], band.With(l.Theme.Muted).Paint(more(hidden)))
	}
	widest := styled.Widest(rows)
	for i, row := range rows {
		rows[i] = styled.Pad(row, widest+1, band)
	}
	return styled.Hang(band.With(l.Theme.Accent).With(styled.Bold).Paint("❯ "), band.Paint(margin), rows)
}

func (l Look) reasoning(item state.Item) []string {
	style, text := l.Theme.Muted.With(styled.Italic), strings.TrimSpace(item.Text)
	switch {
	case text == "":
		return nil
	case l.Unfolded:
		return l.marked("∴", style, text)
	case item.Open():
		rows := l.marked("∴", style, lastLines(text, 2, 2*l.Width))
		return rows[:min(len(rows), 4)]
	}
	first, _, _ := strings.Cut(text, "\n")
	return []string{styled.Fit(style.Paint("∴ Thought: "+strings.Trim(first, "*# ")), min(l.Width, 100))}
}

// Aside draws a question on the side with its answer, behind a bar that sets them apart from the conversation.
func (l Look) Aside(item state.Item) []string {
	width, bar := l.Width-len(margin), l.Theme.Accent.Paint("┆")+" "
	label := styled.Span{Text: "btw  ", Style: l.Theme.Accent.With(styled.Bold)}
	rows := styled.Wrap(width, label, styled.Span{Text: strings.TrimSpace(item.Question), Style: styled.Italic})
	if len(rows) > 2 && !l.Unfolded {
		rows = []string{rows[0], styled.Fit(rows[1]+" …", width)}
	}
	rows = append(rows, markdown.NewStream(l.Theme, width).Finish(item.Text)...)
	switch {
	case item.Status == state.ItemFailed:
		rows = append(rows, l.Theme.Bad.Paint("✗ failed"))
	case item.Status == state.ItemCancelled:
		rows = append(rows, l.Theme.Muted.Paint("⊘ stopped"))
	case item.Open() && item.Text == "":
		rows = append(rows, l.Theme.Muted.Paint("…"))
	}
	return styled.Hang(bar, bar, rows)
}

func (l Look) plan(steps []state.PlanStep) []string {
	rows := []string{l.Theme.Accent.Paint("●") + " " + styled.Bold.Paint("Plan")}
	for _, step := range steps {
		mark, style := l.Theme.Muted.Paint("○"), styled.Plain
		switch step.Status {
		case state.ItemDone:
			mark, style = l.Theme.Good.Paint("✓"), l.Theme.Muted
		case state.ItemRunning:
			mark, style = l.Theme.Accent.Paint("▸"), styled.Bold
		case state.ItemFailed, state.ItemCancelled:
			mark, style = l.Theme.Bad.Paint("✗"), l.Theme.Muted
		case state.ItemPending:
		}
		text := style.Wrap(l.Width-2*len(margin), step.Text)
		rows = append(rows, styled.Hang(margin+mark+" ", margin+margin, text)...)
	}
	return rows
}

// lastLines returns the end of a text: at most so many lines and bytes.
func lastLines(text string, lines, size int) string {
	return cut.LastLines(cut.Tail(text, size), lines)
}

func more(lines int) string { return "… " + english.Plural(lines, "more line", "") }

// Attached names a prompt's attachments.
func Attached(attachments []state.Attachment) (names []string) {
	for _, attachment := range attachments {
		names = append(names, "["+strings.TrimSpace(string(attachment.Kind)+" "+attachment.Path)+"]")
	}
	return names
}
