package model

import (
	"context"
	"errors"
	"slices"

	"agentls/session/history"
)

// Lenient returns a model that leaves out what the provider refuses in a history,
// which would otherwise end a session for good: images, and reasoning that was signed
// for another account, another model or a history that has since been compacted.
func Lenient(m Model) Model { return &withoutRefusedImages{Model: &lenient{Model: m}} }

type lenient struct {
	Model
	// The messages up to this id are sent without their reasoning.
	reasoning int64
}

func (l *lenient) Reply(ctx context.Context, request Request, show func(Delta)) (Reply, error) {
	sent := request
	sent.Messages = l.strip(request.Messages)
	reply, err := l.Model.Reply(ctx, sent, show)
	fault, ok := errors.AsType[*Fault](err)
	if !ok || fault.Kind != Rejected {
		return reply, err
	}
	says := func(phrases ...string) bool { return mentions(fault.Cause, phrases) }
	reasoning := newest(sent.Messages)
	switch {
	case reasoning > 0 && says("signature", "encrypted", "thinking` block", "thinking block", "type 'reasoning'"):
		l.reasoning = reasoning
	default:
		return reply, err
	}
	return l.Reply(ctx, request, show)
}

// newest returns the id of the last message with reasoning.
func newest(messages []history.Message) (reasoning int64) {
	for _, m := range messages {
		if m.Reasoning != nil {
			reasoning = max(reasoning, m.ID)
		}
	}
	return reasoning
}

// strip leaves out what was refused. A changed message gets its id negated, so that its old encoding is not reused.
func (l *lenient) strip(messages []history.Message) []history.Message {
	if l.reasoning == 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		if m.Reasoning != nil && m.ID <= l.reasoning {
			m.ID = -m.ID
			m.Reasoning = nil
		}
	}
	return messages
}
