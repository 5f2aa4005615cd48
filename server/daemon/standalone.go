package daemon

import (
	"context"
	"io"
	"log/slog"
	"os"

	"agentls/internal/base/bug"
	"agentls/internal/base/logs"
)

// Standalone serves one client in this process, with no daemon.
func Standalone(ctx context.Context, open func() (Backend, error), conn io.ReadWriteCloser, peer Peer) error {
	dir := dataDirOf(peer.Env)
	peer.Lineage = lineageOf(os.Getpid())
	peer.FromAgent = dir.startedByAgent(peer.Lineage, peer.Env)
	peer.Standalone = true
	leave, err := dir.announce()
	if err != nil {
		return err
	}
	defer leave()
	backend, err := open()
	if err != nil {
		return err
	}
	defer backend.Close()
	return serve(ctx, backend, conn, peer)
}

// serve keeps a panic over one client from the others.
func serve(ctx context.Context, backend Backend, conn io.ReadWriteCloser, peer Peer) (err error) {
	if !peer.FromAgent {
		defer logs.Follow(peer.Env)()
	}
	slog.Debug("client connected", "cwd", peer.Cwd, "fromAgent", peer.FromAgent)
	err = bug.Catch("a connection", func() error { return backend.Serve(ctx, conn, peer) })
	slog.Debug("client left", "cwd", peer.Cwd, "error", err)
	return err
}
