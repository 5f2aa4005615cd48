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

// goOnPrompt is for an agent that has the whole history, and has not got to the end of its work.
const goOnPrompt = "You were interrupted. Go on with the user's last request, and do not repeat what is done."

// prompt returns what an agent is sent that lacks these messages. The last is its prompt, if it is the user's.
func (x *exchange) prompt(unseen []history.Message) (blocks []sdk.ContentBlock) {
	earlier, last := unseen, history.Message{Text: goOnPrompt}
	if n := len(unseen); n > 0 && unseen[n-1].Role == history.RoleUser {
		earlier, last = unseen[:n-1], unseen[n-1]
	}
	// A note or a retry may follow what the person has asked, which must arrive whole all the same.
	var asked []history.Message
	if last.ItemID == "" {
		asked = latestPrompts(earlier)
	}
	for _, m := range asked {
		last.Images = slices.Concat(last.Images, m.Images)
	}
	if len(earlier) > 0 {
		blocks = append(blocks, sdk.TextBlock(handover(earlier, asked)))
	}
	if news := x.sandboxNews(); news != "" {
		blocks = append(blocks, sdk.TextBlock(news))
	}
	if x.turn.Mode() == state.ModePlan {
		blocks = append(blocks, sdk.TextBlock(planNote))
	}
	// An agent recognises its own slash commands only at the very start of a prompt. If the history has other words,
	// the native agent has expanded a command of that name, or the person has steered since.
	typed := x.turn.PromptText()
	rest, asTyped := strings.CutSuffix(last.Text, typed)
	if asTyped && strings.HasPrefix(typed, "/") && last.ItemID != "" {
		blocks = slices.Insert(blocks, 0, sdk.TextBlock(typed))
		last.Text = rest
	}
	return append(blocks, x.content(last)...)
}

// latestPrompts returns the last prompt among some messages, after the others of its turn.
func latestPrompts(messages []history.Message) (prompts []history.Message) {
	for _, m := range messages {
		if m.Role != history.RoleUser || m.ItemID == "" {
			continue
		}
		if len(prompts) > 0 && prompts[0].TurnID != m.TurnID {
			prompts = nil
		}
		prompts = append(prompts, m)
	}
	return prompts
}

// content returns the user's messages as the agent takes them.
func (x *exchange) content(messages ...history.Message) (blocks []sdk.ContentBlock) {
	for _, m := range messages {
		x.learnShown(m.Seen)
		if m.Text != "" {
			blocks = append(blocks, sdk.TextBlock(m.Text))
		}
		for _, image := range m.Images {
			if !x.process.can.PromptCapabilities.Image {
				x.turn.Notice(x.process.label + " takes no images, so the prompt goes without.")
				break
			}
			blocks = append(blocks, sdk.ImageBlock(image.Data, image.MimeType))
		}
	}
	return blocks
}

// handover returns the text that tells an agent the messages that it has not seen.
// Their start is cut off if they are long, but for those that are asked.
func handover(messages, asked []history.Message) string {
	var parts []string
	room := maxHandover
	for _, m := range slices.Backward(messages) {
		if m.Role == history.RoleTool {
			m.Text = head(m.Text, maxHandoverTool)
		}
		for _, call := range m.Calls {
			m.Text += fmt.Sprintf("\n[%s: %s]", call.Name, head(call.Arguments, maxHandoverTool))
		}
		text := strings.TrimSpace(m.Text)
		if !slices.ContainsFunc(asked, func(a history.Message) bool { return a.ID == m.ID }) {
			if room <= 0 {
				continue
			}
			text = tail(text, room)
			room -= len(text) + len("<assistant></assistant>")
		}
		parts = append(parts, fmt.Sprintf("<%s>\n%s\n</%[1]s>\n", m.Role, text))
	}
	slices.Reverse(parts)
	return "This is the conversation so far, for context. Act only on the prompt that follows it.\n<conversation>\n" +
		strings.Join(parts, "") + "</conversation>\n\n"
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
