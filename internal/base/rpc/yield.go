package rpc

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
)

const (
	// yieldAfter is how long a request that yields may take before any message passes it.
	yieldAfter = 100 * time.Millisecond
	// maxWaiting bounds the messages that are read ahead. MaxFrame bounds their bytes.
	maxWaiting = 1000
)

// Overtaking names the methods that may pass a slow request. They keep their own order.
type Overtaking struct {
	// Methods also pass the messages that wait for the slow request.
	Methods []string
	// Barriers are methods that nothing passes while they wait.
	Barriers []string
}

// slowRequest is a request that has yielded.
type slowRequest struct {
	Overtaking
	id       jsonrpc2.ID
	answered chan struct{}
	overdue  bool // It has taken yieldAfter. Used by the read loop alone.
}

// Yield takes the place of jsonrpc2.Async in a handler that may be slow, and whose effect later messages
// depend on. They wait for its answer, in order, but for those that may overtake it.
func (c *Conn) Yield(ctx context.Context, overtaking Overtaking) {
	if call, ok := c.stream.current.(*jsonrpc2.Call); ok {
		c.stream.slow.Store(&slowRequest{Overtaking: overtaking, id: call.ID(), answered: make(chan struct{})})
		jsonrpc2.Async(ctx)
	}
}

// next returns the message to handle now.
func (s *stream) next(ctx context.Context) incoming {
	for slow := s.slow.Load(); slow != nil && !s.outbox.isClosing(); slow = s.slow.Load() {
		if i := slow.overtaker(s.waiting); i >= 0 {
			return s.takeWaiting(i)
		}
		s.await(ctx, slow)
	}
	if len(s.waiting) > 0 {
		return s.takeWaiting(0)
	}
	if ahead := s.ahead; ahead != nil {
		s.ahead = nil
		return <-ahead
	}
	return s.read(ctx)
}

// await returns once the slow request is answered or overdue, or one more message waits.
func (s *stream) await(ctx context.Context, slow *slowRequest) {
	var overdue <-chan time.Time
	var ahead <-chan incoming
	if slow.overdue {
		ahead = s.readAhead(ctx)
	} else {
		overdue = time.After(yieldAfter)
	}
	select {
	case <-slow.answered:
	case <-s.outbox.closing:
	case <-overdue:
		slow.overdue = true
	case in := <-ahead:
		s.waiting = append(s.waiting, in)
		s.ahead = nil
	}
}

// readAhead returns where the next message will arrive, or nil if no more are to be read.
func (s *stream) readAhead(ctx context.Context) <-chan incoming {
	var size int64
	for _, in := range s.waiting {
		size += in.size
		if in.err != nil || size > MaxFrame || len(s.waiting) >= maxWaiting {
			return nil
		}
	}
	if s.ahead == nil {
		ahead := make(chan incoming, 1)
		go func() { ahead <- caught(func() incoming { return s.read(ctx) }) }()
		s.ahead = ahead
	}
	return s.ahead
}

func (s *stream) takeWaiting(i int) incoming {
	in := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	return in
}

// overtaker returns the index of the first message that may pass, or -1.
func (slow *slowRequest) overtaker(waiting []incoming) int {
	for i, in := range waiting {
		request, ok := in.message.(jsonrpc2.RequestMessage)
		switch {
		case !ok:
		case !slow.overdue || slices.Contains(slow.Barriers, request.Method()):
			return -1
		case slices.Contains(slow.Methods, request.Method()):
			return i
		}
	}
	return -1
}

// wrote lets the waiting messages go on, if body is the slow request's answer.
func (s *stream) wrote(body []byte) {
	slow := s.slow.Load()
	if slow == nil {
		return
	}
	if id, ok := answerID(body); ok && id == slow.id && s.slow.CompareAndSwap(slow, nil) {
		close(slow.answered)
	}
}
