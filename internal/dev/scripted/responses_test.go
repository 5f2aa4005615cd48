package scripted

import (
	"testing"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResponsesAsTheSDKReadsThem(t *testing.T) {
	reply := Reply{Reasoning: "hmm", Text: "reading", Calls: []Call{NewCall("read", Args{"path": "b"})}, Chunk: 4}
	server := Serve(t, Config{Script: List(reply)})
	service := responses.NewResponseService(option.WithBaseURL(server.URL))
	stream := service.NewStreaming(t.Context(), responses.ResponseNewParams{}, option.WithRequestBody("application/json", []byte(`{
		"stream": true, "instructions": "be brief", "tools": [{"type": "function", "name": "read"}], "input": [
			{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "go"}]},
			{"type": "function_call", "call_id": "1", "name": "read", "arguments": "{}"},
			{"type": "function_call_output", "call_id": "1", "output": "a"}]}`)))
	defer stream.Close()

	deltas := map[string]string{}
	var last responses.ResponseStreamEventUnion
	for stream.Next() {
		last = stream.Current()
		deltas[last.Type] += last.Delta
	}
	require.NoError(t, stream.Err())
	assert.Equal(t, "hmm", deltas["response.reasoning_summary_text.delta"])
	assert.Equal(t, "reading", deltas["response.output_text.delta"])
	assert.Equal(t, "response.completed", last.Type)
	assert.Equal(t, "reading", last.Response.OutputText())
	require.Len(t, last.Response.Output, 3)
	assert.JSONEq(t, `{"path": "b"}`, last.Response.Output[2].AsFunctionCall().Arguments)

	request := server.Requests()[0]
	assert.Equal(t, "be brief", request.System)
	assert.Equal(t, []string{"read"}, request.Tools)
	assert.Equal(t, []Message{
		{Role: "user", Text: "go"},
		{Role: "assistant", Calls: []Call{{ID: "1", Name: "read", Arguments: "{}"}}},
		{Role: "tool", CallID: "1", Text: "a"},
	}, request.Messages)
}
