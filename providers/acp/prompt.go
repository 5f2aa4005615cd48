package acp

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/session/history"
	"agentls/session/state"
)

// What is handed over of a conversation, in bytes: the end of it, and the start of each tool's part.
const (
	maxHandover     = 200 << 10
	maxHandoverTool = 1 << 10
)

const planNote = "<mode>For this prompt, plan mode is on: edits will be refused. Answer with a plan.</mode>"

// prompt returns what the agent is sent. unseen ends with the turn's prompt.
func (x *exchange) prompt(unseen []history.Message) (blocks []sdk.ContentBlock) {
	earlier, last := unseen[:len(unseen)-1], unseen[len(unseen)-1]
	if len(earlier) > 0 {
		blocks = append(blocks, sdk.TextBlock(handover(earlier)))
	}
	if news := x.sandboxNews(); news != "" {
		blocks = append(blocks, sdk.TextBlock(news))
	}
	if x.turn.Mode() == state.ModePlan {
		blocks = append(blocks, sdk.TextBlock(planNote))
	}
	// An agent recognises its own slash commands only at the very start of a prompt.
	if typed := x.turn.PromptText(); strings.HasPrefix(typed, "/") {
		blocks = slices.Insert(blocks, 0, sdk.TextBlock(typed))
		last.Text = strings.TrimSuffix(last.Text, typed)
	}
	if last.Text != "" {
		blocks = append(blocks, sdk.TextBlock(last.Text))
	}
	for _, image := range last.Images {
		if !x.process.can.PromptCapabilities.Image {
			x.turn.Notice(x.process.label + " takes no images, so the prompt goes without.")
			break
		}
		blocks = append(blocks, sdk.ImageBlock(image.Data, image.MimeType))
	}
	return blocks
}

// handover returns the text that tells an agent the messages that it has not seen.
func handover(messages []history.Message) string {
	var all strings.Builder
	for _, m := range messages {
		if m.Role == history.RoleTool {
			m.Text = head(m.Text, maxHandoverTool)
		}
		for _, call := range m.Calls {
			m.Text += fmt.Sprintf("\n[%s: %s]", call.Name, head(call.Arguments, maxHandoverTool))
		}
		fmt.Fprintf(&all, "<%s>\n%s\n</%[1]s>\n", m.Role, strings.TrimSpace(m.Text))
	}
	return "This is the conversation so far, for context. Act only on the prompt that follows it.\n<conversation>\n" +
		tail(all.String(), maxHandover) + "</conversation>\n\n"
}

func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return cut.Head(text, limit) + "…"
}

func tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "…" + cut.Tail(text, limit)
}
