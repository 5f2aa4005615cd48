package session

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"agentls/internal/environ"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Client is one connection, as sessions know it.
type Client struct {
	Env environ.Env
	// Editor is nil for a client that holds no documents.
	Editor workspace.Editor
	// FromAgent tells that an agent started the client, so its settings count for nothing.
	FromAgent bool
	// Host is nil for a client that hosts no terminals.
	Host TerminalHost

	left    atomic.Bool
	reading sync.Map // Of the *hosted that it may read.

	mu        sync.Mutex
	draftSeqs map[string]int64 // The last seen, by session id.
}

// advance records a draftSeq, and reports whether it is above the last one.
func (c *Client) advance(sessionID string, draftSeq int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last, seen := c.draftSeqs[sessionID]; seen && draftSeq <= last {
		return false
	}
	if c.draftSeqs == nil {
		c.draftSeqs = map[string]int64{}
	}
	c.draftSeqs[sessionID] = draftSeq
	return true
}

// AsProblem gives any error a reason.
func AsProblem(err error) state.Problem {
	problem, _ := errors.AsType[state.Problem](err)
	return state.Problem{Reason: cmp.Or(problem.Reason, state.ReasonFailed), Message: err.Error()}
}
