// Package server speaks JSON-RPC and LSP. It turns a method into a call on a
// session and a session's changes into notifications, and decides nothing itself.
package server

import (
	"context"
	"errors"
	"io"

	"agentls/internal/base/bug"
	"agentls/internal/base/rpc"
	"agentls/server/daemon"
	"agentls/server/web"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/commands"
	"agentls/session/inline"
)

// errNoShutdown gives `serve` the exit code that LSP asks for.
var errNoShutdown = errors.New("the client sent exit without shutdown")

// Server serves any number of connections from one set of sessions.
type Server struct {
	// OpenCompleter opens the model for inline completion. Set it before any client connects.
	OpenCompleter inline.Opener
	// Page lets browsers in. Set it before any client connects.
	Page *web.Page

	sessions *session.Manager
	input    commands.Commands
	version  string
	methods  map[string]method
}

// New returns a server that reports this version of agentls.
func New(sessions *session.Manager, input commands.Commands, version string) *Server {
	return &Server{sessions: sessions, input: input, version: version, methods: methodTable()}
}

// Serve serves one client until it leaves or the server's context ends, and closes the transport.
func (s *Server) Serve(server context.Context, transport io.ReadWriteCloser, peer daemon.Peer) error {
	ctx, cancel := context.WithCancel(server)
	c := &connection{
		Server: s, rpc: rpc.NewConn(transport), peer: peer, folder: peer.Cwd, leave: cancel, ended: ctx.Err,
		client: &client.Client{Env: peer.Env, FromAgent: peer.FromAgent, Browser: peer.Browser, Newer: peer.Newer},
	}
	c.feed = newFeed(c.rpc)
	s.sessions.Tasks.Arrive(c.client)
	defer s.sessions.Tasks.Leave(c.client)
	defer c.openEditor()()
	c.openCompletions(ctx)
	c.rpc.Go(ctx, cancellable(c.dispatch))
	broken := bug.Contain("a connection's feed", func() { c.feed.run(ctx) })

	c.client.Dismissed.Store(server.Err() != nil)
	cancel()
	closeErr := c.rpc.Close()
	c.feed.close()
	s.sessions.Terminals.CloseAll(c.client)
	if c.phase.Load() == phaseAbandoned {
		return errNoShutdown
	}
	return errors.Join(broken, closeErr)
}
