package web

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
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
	// reading ends once the socket is closed.
	reading sync.WaitGroup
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
	// A pipe for each way, so that the server still reads what a browser has sent just before it left.
	requests, toServer := io.Pipe()
	fromServer, answers := io.Pipe()
	defer requests.Close()
	b.reading.Go(func() { b.passOn(toServer) })
	var passing sync.WaitGroup
	defer passing.Wait()
	defer answers.Close()
	passing.Go(func() { b.passBack(ctx, fromServer) })
	transport := pipes{requests, answers}
	err := bug.Catch("a browser's connection", func() error { return s.page.Serve(ctx, transport, s.peer) })
	slog.Debug("a browser left", "device", b.deviceID, "error", err)
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

func (b *browser) passOn(server io.WriteCloser) {
	defer server.Close()
	for {
		frame, err := b.read()
		if errors.Is(err, malformed) {
			b.end(err)
		}
		if err != nil {
			return
		}
		if len(frame) == 0 { // It stands for a ping, which a script cannot send.
			_ = b.socket.Write(context.Background(), websocket.MessageText, nil) // The next read fails too.
			continue
		}
		b.unread.Store(true)
		framed := net.Buffers{fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(frame)), frame}
		if _, err := framed.WriteTo(server); err != nil {
			return
		}
		b.unread.Store(false)
	}
}

func (b *browser) passBack(ctx context.Context, server io.ReadCloser) {
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	probe := time.AfterFunc(quiet, func() { b.probe(ctx) })
	defer probe.Stop()
	for frames := bufio.NewReader(server); ; probe.Reset(quiet) {
		frame, err := rpc.ReadFrame(frames)
		if err != nil || ctx.Err() != nil {
			return
		}
		probe.Stop()
		if b.write(frame) != nil && ctx.Err() == nil {
			_ = b.visitor.Close() // The server ends once it has read what is left.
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
