package daemon

import (
	"context"
	"io"

	"agentls/internal/base/environ"
)

// Peer is the client at the other end of a connection. Its folder and
// environment, not the daemon's, count for what it asks.
type Peer struct {
	Cwd string
	Env environ.Env
	// Agent, Model and Mode are the flags of its `agentls serve`.
	Agent, Model, Mode string
	// FromAgent tells that the client runs inside a command or an agent that agentls started.
	FromAgent bool
	// Newer tells that the client's binary is newer than the daemon, which is too busy to make way.
	Newer bool
}

// Backend is the server that a daemon, or a standalone process, runs.
type Backend interface {
	// Serve serves one client until it leaves or ctx ends. After an error, the client's `serve` exits with 1.
	Serve(ctx context.Context, conn io.ReadWriteCloser, peer Peer) error
	// Busy tells whether a turn runs or waits.
	Busy() bool
	// OnIdle sets what is called each time that Busy turns false.
	OnIdle(func())
	// Close saves the sessions and ends every child.
	Close()
}
