package web

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"agentls/internal/base/bug"
	"agentls/internal/base/rpc"
)

// quiet is how long after the last frame to a browser it is asked whether it is still there.
const quiet = 5 * time.Second

// browser is one WebSocket.
type browser struct {
	socket   *websocket.Conn
	visitor  *visitor
	deviceID string
	// end cuts it off at once. A farewell as the cause is passed on to it.
	end context.CancelCauseFunc
	// unread is set while a frame waits for the server. Nothing more is read meanwhile, not even a pong.
	unread atomic.Bool
	frames atomic.Int64 // How many have been begun to be sent to it.
}

// read and write have no context, since the library would end the socket with it, and with no code.
func (b *browser) read() ([]byte, error) {
	kind, frame, err := b.socket.Read(context.Background())
	if err == nil && kind != websocket.MessageText {
		return nil, malformed
	}
	return frame, err
}

func (b *browser) write(frame []byte) error {
	b.frames.Add(1)
	return b.socket.Write(context.Background(), websocket.MessageText, frame)
}

// serve makes it a connection of the server's, which has LSP's framing, until either side ends that.
func (b *browser) serve(ctx context.Context, s *site) {
	b.socket.SetReadLimit(rpc.MaxFrame)
	if b.send("environment", s.environment) != nil {
		return
	}
	ours, servers := net.Pipe()
	defer servers.Close()
	context.AfterFunc(ctx, func() { _ = ours.Close() })
	go func() { b.end(b.toServer(ours)) }()
	go func() { b.end(b.toBrowser(ctx, ours)) }()
	err := bug.Catch("a browser's connection", func() error { return s.page.Serve(ctx, servers, s.peer) })
	slog.Debug("a browser left", "device", b.deviceID, "error", err)
}

func (b *browser) toServer(server net.Conn) error {
	for {
		frame, err := b.read()
		if err != nil {
			return err
		}
		b.unread.Store(true)
		framed := net.Buffers{fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(frame)), frame}
		if _, err := framed.WriteTo(server); err != nil {
			return err
		}
		b.unread.Store(false)
	}
}

func (b *browser) toBrowser(ctx context.Context, server net.Conn) error {
	probe := time.AfterFunc(quiet, func() { b.probe(ctx) })
	defer probe.Stop()
	for frames := bufio.NewReader(server); ; probe.Reset(quiet) {
		frame, err := rpc.ReadFrame(frames)
		if err != nil {
			return err
		}
		probe.Stop()
		if err := b.write(frame); err != nil {
			return err
		}
	}
}

// probe ends the connection if what was sent has reached nobody. A phone that has lost its network cannot say that
// the person is away, and would keep notify.command from hearing of the question that it was sent.
func (b *browser) probe(ctx context.Context) {
	asked, frames := time.Now(), b.frames.Load()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if b.socket.Ping(waiting) == nil {
		return
	}
	alive := b.visitor.lastHeard().After(asked) || b.unread.Load()
	if !alive && b.frames.Load() == frames { // A later frame has a probe of its own.
		b.end(tooSlow)
	}
}
