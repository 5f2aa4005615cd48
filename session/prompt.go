package session

import (
	"cmp"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/attachments"
	"agentls/session/state"
)

const (
	maxPromptBytes     = 8 << 20
	maxAttachmentBytes = 24 << 20
)

// Prompt is something that a person or a program says to a session.
type Prompt struct {
	Text        string
	Attachments []state.Attachment
	// MessageID makes a resend harmless.
	MessageID string
	// DraftSeq marks a composer's submit.
	DraftSeq *int64
	// Force sends although someone is typing.
	Force    bool
	Delivery state.Delivery
	// Unattended denies whatever the turn would ask.
	Unattended bool
	Budget     state.Budget
	// Confirm has an undo or a redo ask first.
	Confirm bool
}

// Typed reports whether a person wrote the prompt in a composer.
func (p Prompt) Typed() bool { return p.DraftSeq != nil }

func (p Prompt) size() int { return len(p.Text) + attachmentsSize(p.Attachments) }

func (p Prompt) check() error {
	if strings.TrimSpace(p.Text) == "" && len(p.Attachments) == 0 {
		return problem.InvalidParams.Errorf("the prompt is empty")
	}
	if p.Delivery != "" && p.Delivery != state.DeliveryQueue && p.Delivery != state.DeliverySteer {
		return problem.InvalidParams.Errorf("unknown delivery %q; use queue or steer", p.Delivery)
	}
	return cmp.Or(p.Budget.Check(), checkPrompt(p.Text, p.Attachments))
}

func checkPrompt(text string, attached []state.Attachment) error {
	switch {
	case len(text) > maxPromptBytes:
		return problem.TooLarge.Errorf("the prompt is over %d MiB; save it as a file and name that", maxPromptBytes>>20)
	case len(attached) > attachments.Max || attachmentsSize(attached) > maxAttachmentBytes:
		return problem.TooLarge.Errorf("a prompt takes up to %d attachments and %d MiB of them; remove some",
			attachments.Max, maxAttachmentBytes>>20)
	}
	for _, attachment := range attached {
		if attachment.Path == "" && attachment.Text == "" && attachment.Data == "" {
			return problem.InvalidParams.Errorf("an attachment needs a path, text or data")
		}
	}
	return nil
}

func attachmentsSize(attached []state.Attachment) (size int) {
	for _, attachment := range attached {
		size += len(attachment.Path) + len(attachment.Text) + len(attachment.Data)
	}
	return size
}
