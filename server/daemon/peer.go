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
	// Lineage has the ids of the process that connects, of its ancestors, and of their sessions' leaders.
	Lineage []int
	// Browser tells that the client is the web page. It has the folder and environment of the one that turned that on.
	Browser bool
	// Standalone tells that the server ends with its first client.
	Standalone bool
	// Newer tells that the client's binary is newer than the daemon, which cannot make way yet.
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
	// PageURL tells where the web page is, or is "" while that is off. Only a client turns it on or off.
	PageURL() string
	// Close saves the sessions and ends every child.
	Close()
}
