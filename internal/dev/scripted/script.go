package scripted

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Script chooses the reply to a request. It may block, and is called
// concurrently when requests overlap.
type Script func(Request) Reply

// List gives these replies in order. A request past the end is refused with 400,
// which no client retries.
func List(replies ...Reply) Script {
	var served atomic.Int64
	return func(Request) Reply {
		if n := int(served.Add(1)); n <= len(replies) {
			return replies[n-1]
		}
		return Fail(http.StatusBadRequest, fmt.Sprintf("the script has only %d replies", len(replies)))
	}
}

// WithAsides answers requests that carry no tools, such as other agents' requests
// for a title, with plain text and outside the script.
func WithAsides(text string, script Script) Script {
	return func(request Request) Reply {
		if len(request.Tools) == 0 {
			return Say(text)
		}
		return script(request)
	}
}

// Reply is one answer of the model: reasoning, then text, then calls.
type Reply struct {
	Reasoning string
	Text      string
	// Pieces streams after Text, one chunk for each. It may block or never end,
	// and is stopped when the client leaves.
	Pieces iter.Seq[string]
	Calls  []Call
	// Truncated ends the reply as if it had reached the output limit.
	Truncated bool
	// Malformed ends a reply of Chat Completions as Gemini does after a call that it could not parse.
	Malformed bool
	// Usage is estimated from the sizes of request and reply when it is zero.
	Usage Usage

	// Chunk is the number of characters in a chunk of reasoning, text or
	// arguments. Zero sends each whole.
	Chunk int
	// Pace is the time from one chunk to the next.
	Pace time.Duration
	// Gate holds the stream after the text, before the calls and the ending.
	Gate *Gate

	// Status answers with this HTTP error, which has Text as its message, or Raw as its body.
	Status int
	// Header is added to the response.
	Header http.Header
	// Raw is sent as it is, in place of the calls and the ending.
	Raw string
	// Drop breaks the connection in place of the calls and the ending.
	Drop bool
}

// Usage counts a request's tokens. Input includes Cached.
type Usage struct{ Input, Cached, Output int }

// Call is a tool call.
type Call struct {
	// ID is made up when it is empty.
	ID   string
	Name string
	// Arguments is JSON, or anything else for a test of bad arguments.
	Arguments string
	// Namespace is for formats that group tools.
	Namespace string
}

// Args are a call's arguments.
type Args = map[string]any

// NewCall returns a call with these arguments.
func NewCall(name string, args Args) Call {
	arguments, err := json.Marshal(args)
	if err != nil {
		panic(err)
	}
	return Call{Name: name, Arguments: string(arguments)}
}

// Say returns a reply of text.
func Say(text string) Reply { return Reply{Text: text} }

// Use returns a reply of one tool call.
func Use(name string, args Args) Reply { return Reply{Calls: []Call{NewCall(name, args)}} }

// Fail returns an HTTP error in the format of the request.
func Fail(status int, message string) Reply { return Reply{Status: status, Text: message} }

// Gate holds streams until it is released.
type Gate struct {
	reached, released chan struct{}
	reach, release    sync.Once
}

// NewGate returns a closed gate.
func NewGate() *Gate {
	return &Gate{reached: make(chan struct{}), released: make(chan struct{})}
}

// Reached is closed once a stream has sent all that comes before the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Release opens the gate for good.
func (g *Gate) Release() { g.release.Do(func() { close(g.released) }) }
