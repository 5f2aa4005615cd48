package openai

import (
	"io"
	"net/http"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"agentls/providers/model"
)

// canned answers each request with these events.
type canned string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

func streaming(events string) model.Target {
	return model.Target{Endpoint: model.Endpoint{BaseURL: "http://model.invalid", Client: &http.Client{Transport: canned(events)}}}
}

// requireUsable checks that a reply can be stored, and that each call can get a result of its own.
func requireUsable(t *testing.T, reply model.Reply) {
	_, err := json.Marshal(reply.Message, jsontext.AllowInvalidUTF8(true))
	require.NoError(t, err)
	taken := map[string]bool{"": true}
	for _, call := range reply.Message.Calls {
		require.False(t, taken[call.ID], "id %q", call.ID)
		require.NotEmpty(t, call.Arguments)
		taken[call.ID] = true
	}
}

func FuzzStreamAssembly(f *testing.F) {
	f.Add(delta(`"content":"a","reasoning_details":[{"type":"t","text":"b"}]`) + piece(0, "x", "read", `{"pa`) + piece(0, nil, nil, `th":1}`) +
		delta(`"tool_calls":[{"id":"y","extra_content":{"s":1},"function":{"name":"ls"}}]`) + finish("stop") + done)
	f.Add(`data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"x","name":"ls","arguments":"{}"}}` + "\n\n" +
		`data: {"type":"response.completed","response":{"usage":{"input_tokens":1}}}` + "\n\n")
	f.Fuzz(func(t *testing.T, events string) {
		shown := ""
		if reply, err := NewChat(streaming(events)).Reply(t.Context(), hello(), func(d model.Delta) { shown += d.Text }); err == nil {
			require.Equal(t, shown, reply.Message.Text)
			requireUsable(t, reply)
		}
		if reply, err := NewResponses(streaming(events)).Reply(t.Context(), hello(), ignore); err == nil {
			requireUsable(t, reply)
		}
	})
}

// No program survives the overflow of a stack.
func TestDeepNestingTakesNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	deep := strings.Repeat("[", 400_000)
	_, err := NewChat(streaming("data: "+deep+"\n\n")).Reply(t.Context(), hello(), ignore)
	require.ErrorContains(t, err, "not JSON")
	reply, err := NewChat(streaming(piece(0, "x", "read", deep)+done)).Reply(t.Context(), hello(), ignore)
	require.NoError(t, err)
	require.Len(t, reply.Message.Calls, 1)
}
