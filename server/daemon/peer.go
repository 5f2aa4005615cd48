// Package daemon keeps one server for each data folder, and connects clients to it.
package daemon

import "agentls/internal/environ"

// Peer is the client at the other end of a connection. Its folder and
// environment, not the daemon's, count for what it asks.
type Peer struct {
	Cwd string
	Env environ.Env
	// Agent, Model and Mode are the flags of its `agentls serve`.
	Agent, Model, Mode string
	// FromAgent tells that the client runs inside a command or an agent that agentls started.
	FromAgent bool
}
