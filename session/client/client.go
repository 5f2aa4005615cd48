// Package client is one connection, as sessions and their features know it.
package client

import (
	"context"
	"sync"
	"sync/atomic"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Client is one connection. Its plain fields never change after the handshake, so work that outlives a request reads
// them with no lock.
type Client struct {
	Env environ.Env
	// Editor is nil for a client that holds no documents.
	Editor workspace.Editor
	// Host is nil for a client that hosts no terminals.
	Host TerminalHost
	// Views tells that the client shows a state.View.
	Views bool
	// FromAgent tells that an agent started the client, so its settings count for nothing.
	FromAgent bool
	// Browser tells that the client is the web page.
	Browser bool
	// Newer tells that its binary is newer than the server's.
	Newer bool
	// Left is set once the connection has closed.
	Left atomic.Bool
	// Dismissed tells that the server closed it. Its terminals are then likely to be there still.
	Dismissed atomic.Bool
	// Readable holds the terminals that the person has let this client read.
	Readable sync.Map

	draftSeqs guarded.Value[map[string]int64] // The highest so far, by session id.
}

// TerminalHost is a window with terminals, which it knows by its own ids.
type TerminalHost interface {
	Type(ctx context.Context, terminalID string, typing state.Typing) error
	// Open returns a note if the terminal may not be where it was asked for.
	Open(ctx context.Context, opening state.Opening) (note string, err error)
	Read(ctx context.Context, terminalID string) (string, error)
	Focus(ctx context.Context, terminalID string) error
	Close(ctx context.Context, terminalID string) error
	Bind(ctx context.Context, terminalID, sessionID string) error
}

// Advance records a draftSeq, and reports whether it is above all earlier ones.
func (c *Client) Advance(sessionID string, draftSeq int64) (newest bool) {
	c.draftSeqs.With(func(seqs *map[string]int64) {
		if *seqs == nil {
			*seqs = map[string]int64{}
		}
		last, seen := (*seqs)[sessionID]
		if newest = !seen || draftSeq > last; newest {
			(*seqs)[sessionID] = draftSeq
		}
	})
	return newest
}

// TypedAfter reports whether the client has changed a session's draft since a draftSeq.
func (c *Client) TypedAfter(sessionID string, draftSeq int64) bool {
	return guarded.Get(&c.draftSeqs, func(seqs *map[string]int64) bool { return (*seqs)[sessionID] > draftSeq })
}
