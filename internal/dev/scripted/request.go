package scripted

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Request is what a client asked, in no provider's format.
type Request struct {
	// Index counts the server's model requests from 0.
	Index int
	// Received is when the body had arrived, before the server parsed it.
	Received time.Time
	Path     string
	Header   http.Header
	Body     []byte

	Model    string
	System   string
	Messages []Message
	// Tools are the names of the tools on offer.
	Tools []string
	// Stream tells that the client asked for server-sent events.
	Stream bool
	// Refusal is what the server found wrong with the request, which then did not reach the script.
	Refusal error
}

// Message is one entry of a request's history. Each tool result is a message of its own.
type Message struct {
	// Role is "user", "assistant" or "tool".
	Role      string
	Text      string
	Reasoning string
	Images    int
	Calls     []Call
	CallID    string
}

// add appends what is left of a message once its tool results are taken out, if anything is.
func (r *Request) add(message Message) {
	switch {
	case message.Role == "system":
		r.System += message.Text
	case message.Text != "" || message.Images > 0 || len(message.Calls) > 0:
		r.Messages = append(r.Messages, message)
	}
}

func (r *Request) addResult(callID, text string) {
	r.Messages = append(r.Messages, Message{Role: "tool", CallID: callID, Text: text})
}

// Last returns the newest message. A request that reaches a script has one.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Prompt returns the text of the newest user message, and the number of replies since.
func (r Request) Prompt() (text string, step int) {
	for _, message := range slices.Backward(r.Messages) {
		switch message.Role {
		case "user":
			return message.Text, step
		case "assistant":
			step++
		}
	}
	return "", step
}

// checkHistory applies the real APIs' rule: each call is followed by exactly one result.
func checkHistory(messages []Message) error {
	if len(messages) == 0 {
		return errors.New("messages must not be empty")
	}
	var open []Call
	for _, message := range messages {
		if message.Role != "tool" {
			if len(open) > 0 {
				break
			}
			open = slices.Clone(message.Calls)
			continue
		}
		i := slices.IndexFunc(open, func(call Call) bool { return call.ID == message.CallID })
		if i < 0 {
			return fmt.Errorf("the result for %q answers no open tool call", message.CallID)
		}
		open = slices.Delete(open, i, i+1)
	}
	if len(open) > 0 {
		return fmt.Errorf("the tool call %q has no result", open[0].ID)
	}
	return nil
}
