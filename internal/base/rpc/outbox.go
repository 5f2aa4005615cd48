package rpc

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// maxQueued is how far a peer may fall behind before writers wait. One frame may exceed it.
	maxQueued = 256 << 10
	// closeGrace is how long a peer has to take the last frames.
	closeGrace = 2 * time.Second
)

// outbox is a connection's one writer, with a queue that is bounded in bytes.
type outbox struct {
	transport io.WriteCloser
	filled    chan struct{} // Has a value when the queue may hold something.
	closing   chan struct{}
	closed    chan struct{}
	close     func()

	mu      sync.Mutex
	queue   []byte
	drained chan struct{} // Made by a writer that waits; closed when the queue is taken.
}

func newOutbox(transport io.WriteCloser) *outbox {
	o := &outbox{
		transport: transport,
		filled:    make(chan struct{}, 1),
		closing:   make(chan struct{}),
		closed:    make(chan struct{}),
	}
	finish := sync.OnceFunc(func() {
		_ = transport.Close() // Nobody is left to tell.
		close(o.closed)
	})
	var giveUp *time.Timer
	o.close = sync.OnceFunc(func() {
		giveUp = time.AfterFunc(closeGrace, finish)
		close(o.closing)
	})
	go func() {
		o.run()
		o.close()
		giveUp.Stop()
		finish()
	}()
	return o
}

func (o *outbox) put(ctx context.Context, body []byte) error {
	for !o.isClosing() {
		drained := o.tryPut(body)
		if drained == nil {
			return nil
		}
		select {
		case <-drained:
		case <-o.closing:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return io.ErrClosedPipe
}

// tryPut queues a frame, or returns a channel that is closed when there is room.
func (o *outbox) tryPut(body []byte) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) >= maxQueued {
		if o.drained == nil {
			o.drained = make(chan struct{})
		}
		return o.drained
	}
	o.queue = append(fmt.Appendf(o.queue, "Content-Length: %d\r\n\r\n", len(body)), body...)
	select {
	case o.filled <- struct{}{}:
	default:
	}
	return nil
}

func (o *outbox) run() {
	for last := false; !last; {
		select {
		case <-o.filled:
		case <-o.closing:
			last = true
		}
		if frames := o.take(); len(frames) > 0 {
			if _, err := o.transport.Write(frames); err != nil {
				return
			}
		}
	}
}

func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames := o.queue
	o.queue = nil
	if o.drained != nil {
		close(o.drained)
		o.drained = nil
	}
	return frames
}

func (o *outbox) isClosing() bool {
	select {
	case <-o.closing:
		return true
	default:
		return false
	}
}
