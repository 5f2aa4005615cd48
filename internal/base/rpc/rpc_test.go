package rpc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

// converse feeds input to a connection that answers every call, and returns what it wrote.
func converse(input string) (bodies []string) {
	written, out := io.Pipe()
	conn := NewConn(struct {
		io.Reader
		io.WriteCloser
	}{strings.NewReader(input), out})
	conn.Go(context.Background(), func(context.Context, *jsonrpc2.Request) (any, error) { return "caf\xe9", nil })
	for in := bufio.NewReader(written); ; {
		body, err := ReadFrame(in)
		if err != nil {
			<-conn.Done()
			return bodies
		}
		bodies = append(bodies, string(body))
	}
}

func TestAnAnswerThatIsTooLargeBecomesAnError(t *testing.T) {
	near, far := net.Pipe()
	server, client := NewConn(near), NewConn(far)
	defer server.Close()
	defer client.Close()
	server.Go(t.Context(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		return strings.Repeat("x", map[string]int{"large": MaxFrame, "small": 1}[request.Method()]), nil
	})
	client.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	var answer string
	_, err := client.Call(t.Context(), "large", nil, &answer)
	assert.ErrorContains(t, err, "the answer is over the limit of 64 MiB")
	_, err = client.Call(t.Context(), "small", nil, &answer)
	assert.NoError(t, err, "the connection lives on")
}

func TestBadInputIsAnswered(t *testing.T) {
	const pong = "\"result\":\"caf\uFFFD\""
	for input, want := range map[string][]string{
		frame(`{"id":`):                {`"code":-32700`, pong},
		frame(``):                      {`"code":-32700`, pong},
		frame(`[]`):                    {`"code":-32600`, pong},
		frame(`42`):                    {`"code":-32600`, pong},
		ping + "\n":                    {`"reason":"parseError"`},
		"Content-Length: -1\r\n\r\n":   {`"reason":"parseError"`},
		"Content-Type: x\r\n\r\n":      {`"reason":"parseError"`},
		strings.Repeat("x", 10_000):    {`"reason":"parseError"`},
		"Content-Length: 67108865\n\n": {`"reason":"tooLarge"`},
		"\r\ncontent-length:40\nContent-Type: x\n\n" + ping: {pong, pong},
	} {
		got := converse(input + frame(ping))
		require.Len(t, got, len(want), "%.40q", input)
		for i := range want {
			assert.Contains(t, got[i], want[i])
		}
	}
}

func TestAPeerThatDoesNotReadBlocksNoCallerForGood(t *testing.T) {
	ours, theirs := net.Pipe()
	conn := NewConn(ours)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	accepted := 0
	for conn.Notify(ctx, "note", []string{strings.Repeat("x", 1024)}) == nil {
		accepted++
		require.Less(t, accepted, 2*maxQueued/1024+2)
	}
	require.NoError(t, theirs.Close())
	require.NoError(t, conn.Close())
}

func FuzzEveryAnswerIsAMessage(f *testing.F) {
	f.Add(frame(ping) + frame(`{"jsonrpc":"2.0","id":"a","result":1}`) + frame("{"))
	f.Fuzz(func(t *testing.T, input string) {
		for _, body := range converse(input) {
			_, err := jsonrpc2.DecodeMessage([]byte(body))
			require.NoError(t, err, body)
		}
	})
}

func TestUnpoolLetsGoOfThePooledContext(t *testing.T) {
	type key struct{}
	var kept context.Context
	written, out := io.Pipe()
	conn := NewConn(struct {
		io.Reader
		io.WriteCloser
	}{strings.NewReader(frame(ping)), out})
	conn.Go(context.WithValue(t.Context(), key{}, "value"), func(pooled context.Context, _ *jsonrpc2.Request) (any, error) {
		ctx, release := Unpool(pooled)
		defer release()
		kept = ctx
		return nil, nil
	})
	_, _ = io.Copy(io.Discard, written)
	<-conn.Done()
	assert.Equal(t, "value", kept.Value(key{}))
	derived, cancel := context.WithCancel(kept)
	cancel()
	<-derived.Done()
}

func TestAPanicOnTheReadLoopEndsItsConnectionAlone(t *testing.T) {
	ours, theirs := net.Pipe()
	conn := NewConn(ours)
	conn.Go(t.Context(), func(context.Context, *jsonrpc2.Request) (any, error) {
		conn.AfterReply(func() { panic("oops") })
		return "pong", nil
	})
	_, err := io.WriteString(theirs, frame(ping))
	require.NoError(t, err)
	written, err := io.ReadAll(theirs)
	require.NoError(t, err)
	assert.Contains(t, string(written), "pong")
	<-conn.Done()
	assert.ErrorContains(t, conn.Err(), "agentls has a bug: oops")
}
