package model

import (
	"slices"
	"strings"

	"agentls/session/history"
)

// pause is the reply that stands between tool results and a prompt, where a server wants one.
const pause = "(paused)"

// Alternate returns a history in which the user and the assistant take turns, as Mistral's models and many chat
// templates demand. A message that it makes or changes has no id, so it is encoded afresh.
func Alternate(past []history.Message) (turns []history.Message) {
	add := func(m history.Message) {
		if len(turns) == 0 || m.Role == history.RoleTool {
			turns = append(turns, m)
			return
		}
		last := &turns[len(turns)-1]
		switch {
		case last.Role == m.Role:
			m.ID = 0
			m.Text = strings.TrimSpace(last.Text + "\n\n" + m.Text)
			m.Images = slices.Concat(last.Images, m.Images)
			*last = m
		case last.Role == history.RoleTool && m.Role == history.RoleUser:
			turns = append(turns, history.Message{Role: history.RoleAssistant, Text: pause}, m)
		default:
			turns = append(turns, m)
		}
	}
	for i, m := range past {
		if m.Role != history.RoleTool {
			add(m)
			continue
		}
		m.Images = nil
		add(m)
		if images := ImagesAfter(past, i); images != nil {
			add(history.Message{Role: history.RoleUser, Text: ImagesHeading, Images: images})
		}
	}
	return turns
}

// ImagesHeading is the text of the message that holds the images of tool results.
const ImagesHeading = "The images from those tool results:"

// ImagesAfter returns the images that follow the tool result past[i]. Where a result cannot hold an image
// and nothing may stand between results, those of a step follow its last.
func ImagesAfter(past []history.Message, i int) (images []history.Image) {
	if i+1 < len(past) && past[i+1].Role == history.RoleTool {
		return nil
	}
	for _, m := range slices.Backward(past[:i+1]) {
		if m.Role != history.RoleTool {
			break
		}
		images = slices.Concat(m.Images, images)
	}
	return images
}
