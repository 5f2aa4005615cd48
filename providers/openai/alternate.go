package openai

import (
	"slices"
	"strings"

	"agentls/session/history"
)

// pause is the reply that stands between tool results and a prompt, where a server wants one.
const pause = "(paused)"

// alternate returns a history in which the user and the assistant take turns, as Mistral's models and many chat
// templates demand. A message that it makes or changes has no id, so it is encoded afresh.
func alternate(past []history.Message) (turns []history.Message) {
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
		if images := imagesAfter(past, i); images != nil {
			add(history.Message{Role: history.RoleUser, Text: imagesHeading, Images: images})
		}
	}
	return turns
}
