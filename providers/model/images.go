package model

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/session/history"
)

// withoutRefusedImages is a model that leaves out images, oldest first, until the provider takes the request.
// Providers seldom say which one they refuse, and some only limit how many there are. In this order, no image
// is lost to an earlier one.
type withoutRefusedImages struct {
	Model
	// upTo is the newest image that is left out.
	upTo imagePlace
}

// imagePlace names an image by the id of its message and its number there, from 1.
type imagePlace struct {
	message int64
	number  int
}

func (w *withoutRefusedImages) Reply(ctx context.Context, request Request, show func(Delta)) (Reply, error) {
	for first := true; ; first = false {
		sent := request
		var images []imagePlace
		sent.Messages, images = w.strip(request.Messages)
		reply, err := w.Model.Reply(ctx, sent, show)
		fault, ok := errors.AsType[*Fault](err)
		if !ok || fault.Kind != Rejected || len(images) == 0 {
			return reply, err
		}
		says := func(phrases ...string) bool { return mentions(fault.Cause, phrases) }
		more := max(1, len(images)/8)
		switch {
		case says("takes no images", "vision", "multimodal", "multi-modal", "unknown variant `image",
			"only supported by certain models", "does not support image"):
			more = len(images)
		case !says("image"):
			return reply, err
		}
		w.upTo = images[more-1]
		if first && more == len(images) {
			show(Delta{Notice: fault.Cause + ". It is sent again without images."})
		} else if first {
			show(Delta{Notice: fault.Cause + ". Images are left out, oldest first, until the request is taken."})
		}
	}
}

// strip returns the messages to send, and the images that they still have.
func (w *withoutRefusedImages) strip(messages []history.Message) (_ []history.Message, images []imagePlace) {
	if w.upTo.number > 0 {
		messages = slices.Clone(messages)
	}
	for i := range messages {
		m := &messages[i]
		var out int
		for number := 1; number <= len(m.Images); number++ {
			if m.ID < w.upTo.message || m.ID == w.upTo.message && number <= w.upTo.number {
				out++
			} else {
				images = append(images, imagePlace{m.ID, number})
			}
		}
		if out == 0 {
			continue
		}
		m.Images = m.Images[out:]
		m.Text = strings.TrimSpace(m.Text + strings.Repeat("\n\n[An image is left out: the provider refused it.]", out))
		// Its old encoding must not be reused. One that may lose more images has no id at all.
		m.ID = -m.ID
		if len(m.Images) > 0 {
			m.ID = 0
		}
	}
	return messages, images
}
