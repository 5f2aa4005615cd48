package conn

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.uber.org/goleak"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake is a server that a test plays by hand, for faults that the real one cannot be told to have.
type fake struct {
	t      *testing.T
	client *Client
	// dials takes what the next attempt to connect gets: a server, or nil for a failure.
	dials  chan transport
	stream jsonrpc2.Stream
	pipe   net.Conn
}

type pipe struct{ net.Conn }

var errGone = problem.Failed.Errorf("gone")

func (pipe) wait() error { return errGone }

func newFake(t *testing.T, options Options) *fake {
	f := &fake{t: t, dials: make(chan transport)}
	f.client = start(options, "/work", func(ctx context.Context) (transport, error) {
		select {
		case server := <-f.dials:
			if server != nil {
				return server, nil
			}
		case <-ctx.Done():
		}
		return nil, errGone
	})
	t.Cleanup(func() {
		f.client.stop()
		<-f.client.done
	})
	return f
}

// accept lets the client connect, and answers its handshake.
func (f *fake) accept() {
	ours, theirs := net.Pipe()
	require.NoError(f.t, ours.SetDeadline(time.Now().Add(testbed.Patience)))
	f.pipe, f.stream = ours, rpc.NewStream(ours)
	f.t.Cleanup(f.crash)
	f.dials <- pipe{theirs}
	params, reply := expect(f, api.Request[handshake, handshake]("initialize"))
	reply(params, nil)
	message, _, err := f.stream.Read(f.t.Context())
	require.NoError(f.t, err)
	require.Equal(f.t, "initialized", message.(*jsonrpc2.Notification).Method())
}

func (f *fake) crash() {
	_ = f.stream.Close()
	_ = f.pipe.Close()
}

// attach opens a new session named s.
func (f *fake) attach() *Composer {
	f.client.Open(Target{}, func(err error) { f.t.Error(err) })
	f.accept()
	_, reply := expect(f, api.SessionOpen)
	reply(opened("s"), nil)
	return next[Attached](f.t, f.client).Composer
}

func opened(id string) api.OpenResult {
	return api.OpenResult{Snapshot: state.Snapshot{Session: state.Session{ID: id}}}
}

func (f *fake) write(message jsonrpc2.Message) {
	_, err := f.stream.Write(f.t.Context(), message)
	require.NoError(f.t, err)
}

func (f *fake) update(sessionID string, seq int64) {
	params, err := rpc.Marshal(state.Update{SessionID: sessionID, Seq: seq})
	require.NoError(f.t, err)
	f.write(jsonrpc2.NewNotification(string(api.SessionUpdate), params))
}

// expect reads the next request, which must be of this method.
func expect[P, R any](f *fake, method api.Request[P, R]) (params P, reply func(R, *problem.Problem)) {
	f.t.Helper()
	message, _, err := f.stream.Read(f.t.Context())
	require.NoError(f.t, err)
	call := message.(*jsonrpc2.Call)
	require.Equal(f.t, string(method), call.Method())
	require.NoError(f.t, rpc.Unmarshal(call.Params(), &params))
	return params, func(result R, problem *problem.Problem) {
		if problem != nil {
			f.write(jsonrpc2.NewResponse(call.ID(), nil, rpc.Error(jsonrpc2.InternalError, *problem)))
			return
		}
		raw, err := rpc.Marshal(result)
		require.NoError(f.t, err)
		f.write(jsonrpc2.NewResponse(call.ID(), raw, nil))
	}
}

// next returns the next event, which must be an E. Callbacks that come first are run.
func next[E Event](t testing.TB, c *Client) E {
	t.Helper()
	for {
		select {
		case event := <-c.Events():
			callback, isCallback := event.(Callback)
			if isCallback {
				callback()
			}
			if wanted, ok := event.(E); ok {
				return wanted
			}
			require.True(t, isCallback, "unexpected %#v", event)
		case <-time.After(testbed.Patience):
			t.Fatal("no event came")
		}
	}
}
