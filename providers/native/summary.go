package native

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"unicode/utf8"

	"agentls/providers/model"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

//go:embed summary.md
var summaryPrompt string

const (
	summaryHeading = "The conversation so far was replaced by these notes, to make room. Go on from them.\n\n"
	// maxQuoted is how many bytes of each call and result the summariser reads.
	maxQuoted = 2000
	// minPart is the fewest bytes that are worth a request.
	minPart = 4000
)

// summarise returns a message that stands for the past ones. The work shows as a tool call.
func (l *loop) summarise(
	ctx context.Context, past []history.Message, window int64, focus string,
) (history.Message, error) {
	run := l.turn.StartTool(state.Tool{Name: "compact", Kind: state.ToolOther, Title: "the conversation"})
	// The conversation goes as text, a part at a time, so that it suits any model and any window.
	rest := plainText(past)
	part := max(int(window)*history.BytesPerToken/2, minPart)
	var notes string
	for rest != "" {
		end := min(part, len(rest))
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		longer, err := l.writeNotes(ctx, run, notesPrompt(notes, rest[:end], focus))
		switch {
		case tooLong(err) && end > minPart+utf8.UTFMax:
			part = max(end/2, minPart)
		case err != nil:
			return history.Message{}, err
		default:
			notes = longer
			rest = rest[end:]
		}
	}
	run.Finish(state.ItemDone, notes)
	return history.Message{Role: history.RoleUser, Text: summaryHeading + notes}, nil
}

// notesPrompt asks for the notes so far to be extended by the next part of the conversation.
func notesPrompt(notes, conversation, focus string) string {
	prompt := "<conversation>\n" + conversation + "</conversation>\n\nWrite the notes."
	if notes != "" {
		prompt = "<notes_so_far>\n" + notes + "\n</notes_so_far>\n\n" + prompt
	}
	if focus != "" {
		prompt += " The user wants them to dwell on this: " + focus
	}
	return prompt
}

func (l *loop) writeNotes(ctx context.Context, run *session.ToolRun, prompt string) (string, error) {
	request := model.Request{System: summaryPrompt, Messages: []history.Message{{Role: history.RoleUser, Text: prompt}}}
	var silence *session.ToolRun
	reply, err := model.Retry(ctx, l.model, request, func(delta model.Delta) {
		silence = showSilence(l.turn, silence, delta.Silence)
		run.Output(delta.Text)
	}, l.turn.Notice)
	if err != nil {
		return "", err
	}
	reply.Usage.ContextTokens = 0 // This request is not the session's context.
	l.turn.AddUsage(reply.Usage)
	l.turn.Ledger.AddSummary(reply.Usage)
	notes := strings.TrimSpace(reply.Message.Text)
	if notes == "" {
		return "", &model.Fault{
			Cause:  "The model wrote no summary, so the conversation is as it was",
			Advice: "Try /compact again, or pick another model with /model.",
		}
	}
	return notes, nil
}

func plainText(messages []history.Message) string {
	var text strings.Builder
	for _, m := range messages {
		if m.Role == history.RoleTool {
			m.Text = excerpt(m.Text, maxQuoted)
		}
		fmt.Fprintf(&text, "[%s]\n%s\n%s", m.Role, m.Text, strings.Repeat("[an image]\n", len(m.Images)))
		for _, call := range m.Calls {
			fmt.Fprintf(&text, "[calls %s] %s\n", call.Name, excerpt(call.Arguments, maxQuoted))
		}
	}
	return text.String()
}
