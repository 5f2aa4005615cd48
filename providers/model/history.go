package model

import (
	"bytes"
	"io"
	"net/http"
	"slices"

	"agentls/session"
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
func (e *Encoded) Update(messages []session.Message, add func(text []byte, i int) ([]byte, error)) ([]byte, error) {
	same, end := 0, 0
	for same < min(len(messages), len(e.marks)) && e.marks[same].id == messages[same].ID && messages[same].ID != 0 {
		end = e.marks[same].end
		same++
	}
	if same < len(e.marks) {
		e.text, e.marks = slices.Clip(e.text[:end]), e.marks[:same]
	}
	e.text = slices.Grow(e.text, roughSize(messages[same:]))
	for i := same; i < len(messages); i++ {
		text, err := add(e.text, i)
		if err != nil {
			return nil, err
		}
		e.text, e.marks = text, append(e.marks, mark{messages[i].ID, len(text)})
	}
	return e.text, nil
}

// roughSize lets a long history be encoded without growing its buffer many times.
func roughSize(messages []session.Message) (size int) {
	for _, message := range messages {
		size += len(message.Text)*9/8 + 128
	}
	return size
}

// SetBody makes these parts, one after another, the body of a request.
func SetBody(request *http.Request, parts ...[]byte) {
	open := func() io.ReadCloser {
		readers := make([]io.Reader, len(parts))
		for i, part := range parts {
			readers[i] = bytes.NewReader(part)
		}
		return io.NopCloser(io.MultiReader(readers...))
	}
	request.Body, request.ContentLength = open(), 0
	request.GetBody = func() (io.ReadCloser, error) { return open(), nil }
	for _, part := range parts {
		request.ContentLength += int64(len(part))
	}
}
