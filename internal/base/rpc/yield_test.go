package rpc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
)

// TestOnlyOvertakersPassASlowRequest sends all the methods and ends the input. Each slow request runs until the
// test has read the answers that come before its own.
func TestOnlyOvertakersPassASlowRequest(t *testing.T) {
	for sent, answered := range map[string]string{
		"slow list draft cancel":                                "draft cancel slow list",
		"slow draft send cancel list":                           "draft slow send cancel list",
		"slow list draft slow cancel":                           "draft slow list cancel slow",
		"slow send send":                                        "slow send send",
		"send cancel slow draft list":                           "send cancel draft slow list",
		"slow" + strings.Repeat(" list", maxWaiting) + " draft": "slow" + strings.Repeat(" list", maxWaiting) + " draft",
	} {
		var input strings.Builder
		for id, method := range strings.Fields(sent) {
			input.WriteString(frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method)))
		}
		written, out := io.Pipe()
		conn := NewConn(struct {
			io.Reader
			io.WriteCloser
		}{strings.NewReader(input.String()), out})
		finish := make(chan struct{})
		conn.Go(t.Context(), func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
			method := strings.Clone(request.Method())
			if method == "slow" {
				conn.Yield(ctx, Overtaking{Methods: []string{"draft", "cancel"}, Barriers: []string{"send", "slow"}})
				<-finish
			}
			return method, nil
		})
		in := bufio.NewReader(written)
		for i, want := range strings.Fields(answered) {
			if want == "slow" {
				finish <- struct{}{}
			}
			body, err := ReadFrame(in)
			require.NoError(t, err)
			assert.Contains(t, string(body), `"result":"`+want+`"`, "answer %d to %.40s", i, sent)
		}
		<-conn.Done()
	}
}
