package model

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"agentls/session/history"
)

// Encoded is a history in some API's format. Each step of a turn sends the whole
// history again, so only what is new is encoded, and nothing is copied.
type Encoded struct {
	text  []byte
	marks []mark
}

// mark is where the encoding of a message ends.
type mark struct {
	id  int64
	end int
}

// Update returns the encoding of messages. For each one that it has not seen in
// that place it calls add, which appends message i to text. What was returned
// earlier stays as it is.
func (e *Encoded) Update(messages []history.Message, add func(text []byte, i int) ([]byte, error)) ([]byte, error) {
	var same, end int
	for same < min(len(messages), len(e.marks)) && e.marks[same].id == messages[same].ID && messages[same].ID != 0 {
		end = e.marks[same].end
		same++
	}
	if same < len(e.marks) {
		e.text = slices.Clip(e.text[:end])
		e.marks = e.marks[:same]
	}
	e.text = slices.Grow(e.text, roughSize(messages[same:]))
	for i := same; i < len(messages); i++ {
		text, err := add(e.text, i)
		if err != nil {
			return nil, err
		}
		e.text = text
		e.marks = append(e.marks, mark{messages[i].ID, len(text)})
	}
	return e.text, nil
}

// roughSize lets a long history be encoded without growing its buffer many times.
func roughSize(messages []history.Message) (size int) {
	for _, message := range messages {
		size += len(message.Text)*9/8 + 128
	}
	return size
}

// Marshal is deterministic, so that providers' caches hit, and accepts text that is not UTF-8.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value,
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Keep returns an API's own data for the history, or nil when there is nothing in it.
func Keep(provider string, data any) (*history.Reasoning, error) {
	text, err := Marshal(data)
	if err != nil || string(text) == "{}" {
		return nil, err
	}
	return &history.Reasoning{Provider: provider, Data: string(text)}, nil
}

// Recall returns what was kept with a message, if this provider made it. Each API's
// data has names of its own, so what another one kept reads as nothing.
func Recall[T any](m history.Message, provider string) T {
	var data, none T
	if m.Reasoning == nil || m.Reasoning.Provider != provider {
		return none
	}
	if json.Unmarshal([]byte(m.Reasoning.Data), &data) != nil {
		return none
	}
	return data
}

// CallID returns the id to send for a call that past[i] makes or answers: its own
// if that suits the API, and else one made from the call's place in the history.
func CallID(past []history.Message, i int, id string, suits bool) string {
	if suits {
		return id
	}
	for i > 0 && past[i].Role == history.RoleTool {
		i--
	}
	place := slices.IndexFunc(past[i].Calls, func(call history.Call) bool { return call.ID == id })
	return fmt.Sprintf("call_%d_%d", i, place)
}
