// Package history is what a model has been told and has said, in no provider's format. People read the
// transcript instead.
package history

import "agentls/session/seen"

// Message is one entry of the history. A recorded message never changes.
type Message struct {
	// ID counts up within a session; Parent is the message that this one follows.
	// Log.Add sets both, and TurnID.
	ID     int64  `json:"-"`
	Parent int64  `json:"-"`
	TurnID string `json:"-"`

	// ItemID names the prompt or the reply in the transcript that this message stands for.
	ItemID string `json:"itemId,omitzero"`

	// Replaces is the message that ended the history before compaction wrote this one.
	Replaces int64 `json:"replaces,omitzero"`

	Role   Role    `json:"role"`
	Text   string  `json:"text,omitzero"`
	Images []Image `json:"images,omitzero"`
	// Seen tells which text of files the model knows by this message. No provider is sent it.
	Seen []seen.Record `json:"seen,omitzero"`

	// Calls and Reasoning belong to an assistant message.
	Calls     []Call     `json:"calls,omitzero"`
	Reasoning *Reasoning `json:"reasoning,omitzero"`

	// CallID and Failed belong to a tool message.
	CallID string `json:"callId,omitzero"`
	Failed bool   `json:"failed,omitzero"`
}

// Providers count an image at about this many tokens, and text at this many bytes a token.
const (
	ImageTokens   = 1500
	BytesPerToken = 4
)

// Tokens estimates how much of a model's window the message takes.
func (m *Message) Tokens() int64 {
	bytes := len(m.Text)
	for _, call := range m.Calls {
		bytes += len(call.Name) + len(call.Arguments)
	}
	return int64(4 + bytes/BytesPerToken + len(m.Images)*ImageTokens)
}

// Role tells who a message is from.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Image is a picture in a message.
type Image struct {
	MimeType string `json:"mimeType"`
	// Data is in base64.
	Data string `json:"data"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is a JSON object.
	Arguments string `json:"arguments"`
}

// Reasoning is a model's thinking and signatures. It goes back to the provider
// that made it and to no other.
type Reasoning struct {
	Provider string `json:"provider"`
	// Data is that provider's own JSON.
	Data string `json:"data"`
}
