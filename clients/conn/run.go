package conn

import (
	"context"
	"log/slog"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

const (
	// The pause before a reconnection doubles each time: about 13 s in all.
	firstRetry = 50 * time.Millisecond
	maxRetries = 8
	// steady is how long a connection must have lasted for the pauses to start over.
	steady = 10 * time.Second
)

// run connects again and again, until Close.
func (c *Client) run(ctx context.Context) {
	defer close(c.done)
	defer c.guard()
	for retries, first := 0, true; ; first = false {
		began := time.Now()
		up, err := c.connect(ctx, first)
		if ctx.Err() != nil {
			return
		}
		if up && time.Since(began) > steady {
			retries = 0
		}
		retrying := c.wasUp && retries < maxRetries
		slog.Warn("no server", "error", err, "retrying", retrying)
		c.emit(Disconnected{Err: err, Retrying: retrying})
		if !up || !retrying {
			c.failQueued(err, retrying)
		}
		var again <-chan time.Time
		var called <-chan struct{}
		if retrying {
			again = time.After(firstRetry << retries)
			retries++
		} else {
			called = c.wake
			retries = 0
		}
		select {
		case <-again:
		case <-called:
		case <-ctx.Done():
			return
		}
	}
}

// connect serves one server process until it is gone, and reports whether it had come up.
func (c *Client) connect(ctx context.Context, first bool) (up bool, cause error) {
	t, err := c.dial(ctx)
	if err != nil {
		return false, err
	}
	l := newLink(t)
	go func() {
		defer c.guard()
		l.read(ctx)
	}()
	c.link = l
	c.initialize(first)
	c.exchange(ctx)
	unanswered, cause := c.link.close()
	c.fail(unanswered, cause, true)
	return c.link.up, cause
}

func (c *Client) exchange(ctx context.Context) {
	for l := c.link; l.refusal == nil; c.sendQueued() {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		case message := <-l.incoming:
			switch message := message.(type) {
			case *jsonrpc2.Response:
				l.settle(message)
			case state.Update:
				if message.SessionID == c.sessionID {
					c.emit(Updated{message})
				}
			case Event:
				c.emit(message)
			case *jsonrpc2.Call:
				go l.answer(message, c.options.Host)
			case error:
				l.refusal = message
			default:
				return
			}
		}
	}
}

func (c *Client) sendQueued() {
	for l := c.link; l.ready; {
		r := c.dequeue()
		if r == nil {
			return
		}
		l.send(r)
	}
}

// failQueued fails the calls that wait, but for those that are worth a later attempt.
func (c *Client) failQueued(err error, retrying bool) {
	select {
	case <-c.wake: // The calls that it announced end here.
	default:
	}
	var queued []*request
	for r := c.dequeue(); r != nil; r = c.dequeue() {
		queued = append(queued, r)
	}
	c.fail(queued, err, retrying)
}

// fail answers requests with err, or queues them again if they can be repeated.
func (c *Client) fail(requests []*request, err error, repeat bool) {
	var kept []*request
	for _, r := range requests {
		if repeat && r.repeatable() {
			kept = append(kept, r)
		} else {
			r.answer(nil, err)
		}
	}
	c.requeue(kept)
}

// handshake is the part of LSP's initialize that matters here, the same in both directions.
type handshake struct {
	Capabilities struct {
		Experimental api.Experimental `json:"experimental"`
	} `json:"capabilities"`
}

func (c *Client) initialize(first bool) {
	l := c.link
	var ours handshake
	ours.Capabilities.Experimental.Agentls = &api.Capabilities{
		Version: api.Version, Terminals: c.options.Host != nil, Views: c.options.Views,
	}
	const method api.Request[handshake, handshake] = "initialize"
	l.send(newRequest(method, ours, func(theirs handshake, err error) {
		can := theirs.Capabilities.Experimental.Agentls
		if err == nil && (can == nil || can.Version != api.Version) {
			err = problem.Failed.Errorf("the server does not speak version %d of agentls's protocol; "+
				"use one version of agentls on both sides", api.Version)
		}
		if err != nil {
			l.refusal = err
			return
		}
		l.write(jsonrpc2.NewNotification("initialized", []byte("{}")))
		c.resume(func() {
			l.up, l.ready, c.wasUp = true, true, true
			slog.Debug("connected", "first", first)
			if !first {
				c.emit(Reconnected{})
			}
		})
	}))
}
