package history

import (
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Past is all that a session has stored of its conversation.
type Past struct {
	// Items is the whole transcript.
	Items []state.Item
	// Messages are those of every branch, by id.
	Messages []Message
	Head     int64
}

// Point is a place in the conversation: just before a prompt, or just after a reply.
type Point struct {
	Item state.Item
	// Head is the message with which the history ended there.
	Head int64
	// Later are the items from there on.
	Later []state.Item
}

// Find returns the point of a prompt's or a reply's item.
func (p Past) Find(itemID string) (Point, error) {
	i := slices.IndexFunc(p.Items, func(item state.Item) bool { return item.ID == itemID })
	// Compaction copies messages. The first copy is the one with the whole past behind it.
	m := slices.IndexFunc(p.Messages, func(m Message) bool { return m.ItemID == itemID })
	if i < 0 || m < 0 {
		return Point{}, problem.InvalidParams.Errorf(
			"the model never saw a message %q; pick one from the command's list", itemID)
	}
	if p.Items[i].Kind == state.ItemUser {
		return Point{Item: p.Items[i], Head: p.Messages[m].Parent, Later: p.Items[i:]}, nil
	}
	// The point lies after the reply's calls and their results.
	at := Point{Item: p.Items[i], Head: p.Messages[m].ID, Later: p.Items[i+1:]}
	for _, next := range p.Messages[m+1:] {
		if next.Role != RoleTool || next.Parent != at.Head {
			break
		}
		at.Head = next.ID
		if len(at.Later) > 0 && at.Later[0].Kind == state.ItemTool {
			at.Later = at.Later[1:]
		}
	}
	return at, nil
}

// Retyped returns a prompt's item as it goes back into the composer. Any other item gives nothing.
func Retyped(item state.Item) state.Unsent {
	if item.Kind != state.ItemUser {
		return state.Unsent{}
	}
	// The transcript lacks the bytes of a pasted image.
	pasted := func(a state.Attachment) bool { return a.Path == "" && a.Text == "" }
	return state.Unsent{
		Prompts:     []string{item.Text},
		Attachments: slices.DeleteFunc(slices.Clone(item.Attachments), pasted),
	}
}
