package model

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/history"
)

// picky is a provider that judges a request by its images, each of which is a letter.
type picky struct {
	refusal  func(images string) string
	requests []string
}

func (p *picky) Reply(_ context.Context, request Request, _ func(Delta)) (Reply, error) {
	var letters []string
	for _, m := range request.Messages {
		for _, image := range m.Images {
			letters = append(letters, image.Data)
		}
	}
	images := strings.Join(letters, "")
	p.requests = append(p.requests, images)
	if cause := p.refusal(images); cause != "" {
		return Reply{}, &Fault{Kind: Rejected, Cause: cause}
	}
	return Reply{}, nil
}

func TestARefusedImageCostsNoLaterOne(t *testing.T) {
	past := []history.Message{
		{ID: 1, Images: []history.Image{{Data: "a"}, {Data: "b"}, {Data: "c"}}},
		{ID: 2},
		{ID: 3, Images: []history.Image{{Data: "d"}}},
	}
	for cause, c := range map[string]struct {
		refuses func(images string) bool
		want    []string
	}{
		"Could not process image": {
			func(images string) bool { return strings.Contains(images, "b") }, []string{"abcd", "bcd", "cd", "cde"},
		},
		"At most 3 image(s) may be provided": {
			func(images string) bool { return len(images) > 3 }, []string{"abcd", "bcd", "bcde", "cde"},
		},
		"x/y takes no images": {func(images string) bool { return images != "" }, []string{"abcd", "", "e", ""}},
	} {
		provider := &picky{refusal: func(images string) string {
			if c.refuses(images) {
				return cause
			}
			return ""
		}}
		m := &withoutRefusedImages{Model: provider}
		next := history.Message{ID: 4, Images: []history.Image{{Data: "e"}}}
		for _, messages := range [][]history.Message{past, append(slices.Clip(past), next)} {
			_, err := m.Reply(t.Context(), Request{Messages: messages}, func(Delta) {})
			require.NoError(t, err, cause)
		}
		assert.Equal(t, c.want, provider.requests, cause)
	}
}
