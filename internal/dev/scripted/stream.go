package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"
)

// encoder writes one reply in a format. Its methods are called in this order,
// the first three any number of times.
type encoder interface {
	reasoning(piece string)
	text(piece string)
	// call sends a whole call; pieces are its arguments, chunked and paced.
	call(index int, call Call, pieces iter.Seq[string])
	// finish gets the reply with all of its text, its calls' ids and its usage.
	finish(Reply)
}

// stream is a response of server-sent events.
type stream struct {
	ctx context.Context
	w   http.ResponseWriter
	// due is when the next chunk may go. It keeps a pace from drifting.
	due time.Time
}

// event sends one event, which has no name when name is empty.
func (s *stream) event(name string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	if name != "" {
		name = "event: " + name + "\n"
	}
	s.write(name + "data: " + string(data) + "\n\n")
}

func (s *stream) write(text string) {
	s.w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(s.w, text) // a client that left cancels ctx
	_ = http.NewResponseController(s.w).Flush()
}

func (s *stream) play(out encoder, request Request, reply Reply) {
	s.due = time.Now()
	chunks := func(text string) iter.Seq[string] { return s.paced(split(text, reply.Chunk), reply.Pace) }
	for piece := range chunks(reply.Reasoning) {
		out.reasoning(piece)
	}
	for piece := range chunks(reply.Text) {
		out.text(piece)
	}
	if reply.Pieces != nil {
		text := []byte(reply.Text)
		for piece := range s.paced(reply.Pieces, reply.Pace) {
			out.text(piece)
			text = append(text, piece...)
		}
		reply.Text = string(text)
	}
	s.pass(reply.Gate)
	if reply.Raw != "" {
		s.write(reply.Raw)
	}
	if reply.Drop || s.ctx.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	if reply.Raw != "" {
		return
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", request.Index, i))
		out.call(i, *call, chunks(call.Arguments))
	}
	reply.Usage = cmp.Or(reply.Usage, Usage{Input: len(request.Body) / 4, Output: len(reply.Text)/4 + 1})
	out.finish(reply)
}

func (s *stream) pass(gate *Gate) {
	if gate == nil {
		return
	}
	gate.reach.Do(func() { close(gate.reached) })
	select {
	case <-gate.released:
		s.due = time.Now()
	case <-s.ctx.Done():
	}
}

// paced spaces pieces out, and ends when the client leaves.
func (s *stream) paced(pieces iter.Seq[string], pace time.Duration) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range pieces {
			if pace > 0 {
				select {
				case <-time.After(time.Until(s.due)):
				case <-s.ctx.Done():
				}
				s.due = s.due.Add(pace)
			}
			if s.ctx.Err() != nil || !yield(piece) {
				return
			}
		}
	}
}

// split cuts text into pieces of size characters, or gives it whole when size is 0.
func split(text string, size int) iter.Seq[string] {
	return func(yield func(string) bool) {
		runes := []rune(text)
		for piece := range slices.Chunk(runes, cmp.Or(size, len(runes), 1)) {
			if !yield(string(piece)) {
				return
			}
		}
	}
}
