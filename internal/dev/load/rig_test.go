// Package load measures the server with many sessions, clients and items. Server
// and clients share one process, so that its heap and goroutines can be counted.
package load

import (
	"context"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/environ"
	"agentls/internal/base/rpc"
	"agentls/server"
	"agentls/server/api"
	"agentls/server/daemon"
	"agentls/session"
	"agentls/session/commands"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/terminal"
)

const (
	chunk         = "a few more words, "
	chunksASecond = 30
	chunksAReply  = 5 * chunksASecond
)

// streamer is an agent that streams one reply at a model's pace, once start is closed.
type streamer struct {
	session.Providers
	start chan struct{}
}

func (s streamer) Agent(config.Config) (session.Agent, error)         { return s, nil }
func (streamer) Model(config.Config) (string, error)                  { return "load/streamer", nil }
func (streamer) Models(context.Context, config.Config) []state.Choice { return nil }

func (s streamer) Run(ctx context.Context, turn *session.Turn) error {
	select {
	case <-s.start:
	case <-ctx.Done():
		return ctx.Err()
	}
	time.Sleep(rand.N(time.Second / 2)) // Models do not keep step.
	reply := turn.Stream(state.ItemAssistant)
	for range chunksAReply {
		reply.Write(chunk)
		time.Sleep(time.Second / chunksASecond)
	}
	return nil
}

// rig is a server on a socket, with a real store.
type rig struct {
	b       testing.TB
	dir     string
	store   *store.Store
	server  *server.Server
	socket  net.Listener
	serving conc.WaitGroup
	agent   streamer
}

func newRig(b testing.TB) *rig {
	r := &rig{b: b, dir: b.TempDir(), agent: streamer{start: make(chan struct{})}}
	var err error
	r.store, err = store.Open(r.dir)
	require.NoError(b, err)
	r.socket, err = net.Listen("unix", filepath.Join(r.dir, "s"))
	require.NoError(b, err)
	sessions := session.NewManager(r.store, r.agent, terminal.NewRunner(r.dir))
	r.server = server.New(sessions, commands.New(sessions), "load")
	b.Cleanup(func() {
		r.serving.Wait()
		sessions.Close()
		require.NoError(b, r.socket.Close())
		require.NoError(b, r.store.Close())
	})
	return r
}

// client reduces the updates of its sessions.
type client struct {
	b    testing.TB
	conn *rpc.Conn
	idle sync.WaitGroup // Counts the turns that have yet to end.

	mu    sync.Mutex
	views map[string]*state.Snapshot
}

func (r *rig) dial() net.Conn {
	near, err := net.Dial("unix", r.socket.Addr().String())
	require.NoError(r.b, err)
	far, err := r.socket.Accept()
	require.NoError(r.b, err)
	r.serving.Go(func() {
		_ = r.server.Serve(context.Background(), far, daemon.Peer{Cwd: r.dir, Env: environ.Env{"HOME=" + r.dir}})
	})
	return near
}

// connect returns a client that stays until the test ends.
func (r *rig) connect() *client {
	c := r.newClient()
	r.b.Cleanup(c.close)
	return c
}

func (r *rig) newClient() *client {
	c := &client{b: r.b, conn: rpc.NewConn(r.dial()), views: map[string]*state.Snapshot{}}
	c.conn.Go(context.Background(), c.reduce)
	call(c, api.Request[map[string]any, any]("initialize"), map[string]any{"capabilities": struct{}{}})
	return c
}

func (c *client) close() {
	require.NoError(c.b, c.conn.Close())
	<-c.conn.Done()
}

func (c *client) reduce(_ context.Context, request *jsonrpc2.Request) (any, error) {
	var update state.Update
	if err := rpc.Unmarshal(request.Params(), &update); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if view := c.views[update.SessionID]; view != nil {
		before := view.Session.Status
		if view.Reduce(update); before != state.SessionIdle && view.Session.Status == state.SessionIdle {
			c.idle.Done()
		}
	}
	return nil, nil
}

func call[P, R any](c *client, method api.Request[P, R], params P) (result R) {
	_, err := c.conn.Call(context.Background(), string(method), params, &result)
	require.NoError(c.b, err)
	return result
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// reportP95 reports the nearest-rank 95th percentile, in milliseconds.
func reportP95(b *testing.B, name string, samples []time.Duration) {
	slices.Sort(samples)
	b.ReportMetric(samples[(len(samples)*95+99)/100-1].Seconds()*1000, name+"-p95-ms")
	b.ReportMetric(0, "ns/op")
}
