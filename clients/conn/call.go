package conn

import (
	"context"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
)

// request is one entry of the client's queue.
type request struct {
	method string
	params any
	// answer runs once, on run's goroutine.
	answer func(result []byte, err error)
	// opens holds later requests back until this one is answered.
	opens bool
}

// repeatable reports whether the request may be sent again when its answer was lost.
func (r *request) repeatable() bool {
	switch params := r.params.(type) {
	case api.SendParams:
		return params.MessageID != ""
	case api.DraftParams:
		return true
	}
	return false
}

func newRequest[P, R any](method api.Request[P, R], params P, done func(R, error)) *request {
	return &request{method: string(method), params: params, answer: func(raw []byte, err error) {
		var result R
		if err == nil && len(raw) > 0 {
			if err = rpc.Unmarshal(raw, &result); err != nil {
				err = problem.Failed.Errorf(
					"cannot read the answer to %s (%v); use one version of agentls on both sides", method, err)
			}
		}
		done(result, err)
	}}
}

// Go makes a call without waiting. Calls reach the server in the order in which they
// were made; done, which may be nil, comes back as a Callback. A chat/send with a
// messageId is sent again after a reconnection; other calls that were cut off fail.
func Go[P, R any](c *Client, method api.Request[P, R], params P, done func(R, error)) {
	c.unanswered.Add(1)
	c.enqueue(newRequest(method, params, func(result R, err error) {
		c.emit(Callback(func() {
			defer c.unanswered.Add(-1)
			if done != nil {
				done(result, err)
			}
		}))
	}))
}

// Call is Go for a caller that can wait. It must not hold up an attached session's events.
func Call[P, R any](ctx context.Context, c *Client, method api.Request[P, R], params P) (R, error) {
	type outcome struct {
		result R
		err    error
	}
	answered := make(chan outcome, 1)
	c.enqueue(newRequest(method, params, func(result R, err error) { answered <- outcome{result, err} }))
	var none R
	select {
	case o := <-answered:
		return o.result, o.err
	case <-ctx.Done():
		return none, problem.Cancelled.Errorf("interrupted")
	case <-c.done:
		return none, problem.Cancelled.Errorf("the connection is closed")
	}
}

func (c *Client) enqueue(r *request) {
	c.mu.Lock()
	c.queue = append(c.queue, r)
	c.mu.Unlock()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// dequeue returns the oldest request, or nil.
func (c *Client) dequeue() *request {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		return nil
	}
	r := c.queue[0]
	c.queue[0] = nil
	c.queue = c.queue[1:]
	return r
}

// requeue puts requests ahead of those that wait.
func (c *Client) requeue(requests []*request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(requests, c.queue...)
}
