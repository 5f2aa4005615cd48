package model

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/session/history"
)

// Lenient returns a model that leaves out what the provider refuses in a history,
// which would otherwise end a session for good: images, and reasoning that was signed
// for another account, another model or a history that has since been compacted.
func Lenient(m Model) Model { return &lenient{Model: m} }

type lenient struct {
	Model
	// The messages up to these ids are sent without their images, and without their reasoning.
	images, reasoning int64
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
	images, reasoning := newest(sent.Messages)
	switch {
	case images > 0 && says("image", "vision", "multimodal", "multi-modal"):
		l.images = images
		show(Delta{Notice: fault.Cause + ". It is sent again without images."})
	case reasoning > 0 && says("signature", "encrypted", "thinking` block", "thinking block", "type 'reasoning'"):
		l.reasoning = reasoning
	default:
		return reply, err
	}
	return l.Reply(ctx, request, show)
}

// newest returns the ids of the last message with images and of the last with reasoning.
func newest(messages []history.Message) (images, reasoning int64) {
	for _, m := range messages {
		if len(m.Images) > 0 {
			images = max(images, m.ID)
		}
		if m.Reasoning != nil {
			reasoning = max(reasoning, m.ID)
		}
	}
	return images, reasoning
}

// strip leaves out what was refused. A changed message gets its id negated, so that its old encoding is not reused.
func (l *lenient) strip(messages []history.Message) []history.Message {
	if l.images == 0 && l.reasoning == 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		switch {
		case len(m.Images) > 0 && m.ID <= l.images:
			m.ID = -m.ID
			m.Images = nil
			m.Text = strings.TrimSpace(m.Text + "\n\n[An image is left out: the provider refused it.]")
		case m.Reasoning != nil && m.ID <= l.reasoning:
			m.ID = -m.ID
			m.Reasoning = nil
		}
	}
	return messages
}
