package native

import (
	"context"
	"strings"

	"agentls/providers/model"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

// maxAsideRequests lets a model that calls a tool be told once that none runs.
const maxAsideRequests = 2

// Continue implements session.Continuer. The request offers the turn's tools, since they are part of the
// prefix that the provider has cached, but none runs.
func (a *Agent) Continue(
	ctx context.Context, turn *session.Turn, messages []history.Message, show func(text string),
) (usage state.Usage, _ error) {
	l, err := a.newLoop(ctx, turn)
	if err != nil {
		return usage, err
	}
	l.equip(ctx)
	var text strings.Builder
	add := func(delta model.Delta) {
		text.WriteString(delta.Text)
		show(text.String())
	}
	for range maxAsideRequests {
		text.Reset()
		reply, err := model.Retry(ctx, l.model, l.request(messages), add, func(string) { text.Reset() })
		usage.Add(reply.Usage)
		if reply.Truncated {
			add(model.Delta{Text: "\n\n[The answer reached the model's output limit.]"})
		}
		if err != nil || len(reply.Message.Calls) == 0 {
			return usage, err
		}
		const refusal = "No tool runs for a question on the side. Answer in words."
		messages = history.Closed(append(messages, reply.Message), refusal)
	}
	return usage, nil
}
