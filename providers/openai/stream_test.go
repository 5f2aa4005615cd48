package openai

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

const done = "data: [DONE]\n\n"

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + `}}]}` + "\n\n" }

func finish(reason string) string {
	return `data: {"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}` + "\n\n"
}

// piece is one entry of delta.tool_calls, without the fields that are nil.
func piece(index, id, name, arguments any) string {
	present := func(fields map[string]any) map[string]any {
		for key, value := range fields {
			if value == nil {
				delete(fields, key)
			}
		}
		return fields
	}
	text, _ := json.Marshal(present(map[string]any{
		"index": index, "id": id, "function": present(map[string]any{"name": name, "arguments": arguments}),
	}))
	return delta(`"tool_calls":[` + string(text) + `]`)
}

func TestCallsInEveryShape(t *testing.T) {
	const a, b = `{"path":"a"}`, `{"path":"b"}`
	one, two := []string{"read " + a}, []string{"read " + a, "read " + b}
	for name, c := range map[string]struct{ pieces, want []string }{
		"one index, two ids":      {[]string{piece(0, "x", "read", a), piece(0, "y", "read", b)}, two},
		"no indexes":              {[]string{piece(nil, "x", "read", a), piece(nil, "y", "read", b)}, two},
		"no ids":                  {[]string{piece(0, nil, "read", a), piece(1, nil, "read", b)}, two},
		"neither":                 {[]string{piece(nil, nil, "read", a), piece(nil, nil, "read", b)}, two},
		"neither, the same twice": {[]string{piece(nil, nil, "read", a), piece(nil, nil, "read", a)}, []string{"read " + a, "read " + a}},
		"one id, two indexes":     {[]string{piece(0, "x", "read", a), piece(1, "x", "read", b)}, two},
		"one id, one index":       {[]string{piece(0, "x", "read", a), piece(0, "x", "read", b)}, two},
		"interleaved": {[]string{
			piece(0, "x", "read", `{"pa`), piece(1, "y", "read", `{"path"`), piece(0, nil, nil, `th":"a"}`), piece(1, nil, nil, `:"b"}`),
		}, two},
		"empty id and name later":  {[]string{piece(nil, "x", "read", `{"pa`), piece(nil, "", "", `th":"a"}`)}, one},
		"id and name repeated":     {[]string{piece(0, "x", "read", `{"pa`), piece(0, "x", "read", `th":"a"}`), piece(0, "x", "read", "")}, one},
		"a new id for each piece":  {[]string{piece(0, "x", "read", `{"pa`), piece(0, "y", nil, `th":"a"}`)}, one},
		"a new index for each":     {[]string{piece(0, "x", "read", `{"pa`), piece(1, nil, nil, `th":"a"}`)}, one},
		"the name last":            {[]string{piece(0, "x", nil, a), piece(0, nil, "read", nil)}, one},
		"the name in pieces":       {[]string{piece(0, "x", "re", ""), piece(0, nil, "ad", nil), piece(0, nil, nil, a)}, one},
		"the name from zero":       {[]string{piece(0, "x", "re", ""), piece(0, nil, "read", a)}, one},
		"the id last":              {[]string{piece(0, nil, "read", a), piece(0, "x", nil, nil)}, one},
		"other types":              {[]string{piece("0", 7, "read", map[string]any{"path": "a"})}, one},
		"the whole call again":     {[]string{piece(0, "x", "read", a), piece(0, "x", "read", a)}, one},
		"arguments sent from zero": {[]string{piece(0, "x", "read", `{"pa`), piece(0, nil, nil, a)}, one},
		"a placeholder first":      {[]string{piece(0, "x", "read", "{}"), piece(0, nil, nil, `{"pa`), piece(0, nil, nil, `th":"a"}`)}, one},
		"no arguments":             {[]string{piece(0, "x", "list", nil)}, []string{"list {}"}},
		"an empty piece":           {[]string{piece(0, nil, nil, "")}, nil},
		"cut after an inner object": {
			[]string{piece(0, "x", "read", `{"list":[`), piece(0, nil, nil, a)}, []string{`read {"list":[` + a},
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := answer(t, scripted.Reply{Raw: strings.Join(c.pieces, "") + finish("stop") + done})
			require.NoError(t, err)
			var got []string
			ids := map[string]bool{"": true}
			for _, call := range reply.Message.Calls {
				got = append(got, call.Name+" "+call.Arguments)
				assert.False(t, ids[call.ID], "id %q", call.ID)
				ids[call.ID] = true
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestChunkingDoesNotMatter(t *testing.T) {
	var next scripted.Reply
	chat, _ := serve(t, func(scripted.Request) scripted.Reply { return next })
	rapid.Check(t, func(r *rapid.T) {
		next = scripted.Reply{Text: rapid.StringN(0, 20, -1).Draw(r, "text"), Chunk: rapid.IntRange(0, 9).Draw(r, "chunk")}
		var want []history.Call
		for i, value := range rapid.SliceOfN(rapid.SampledFrom([]any{"{}", "é\"", scripted.Args{}, []any{scripted.Args{"a": 1}}}), 0, 3).Draw(r, "values") {
			call := scripted.NewCall("read", scripted.Args{"v": value})
			call.ID = fmt.Sprint("c", i)
			next.Calls, want = append(next.Calls, call), append(want, history.Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
		}
		var shown string
		reply, err := chat.Reply(t.Context(), hello(), func(d model.Delta) { shown += d.Text })
		require.NoError(r, err)
		require.Equal(r, history.Message{Role: history.RoleAssistant, Text: next.Text, Calls: want}, reply.Message)
		require.Equal(r, next.Text, shown)
	})
}

func TestNoiseBetweenChunks(t *testing.T) {
	raw := delta(`"content":"a"`) + ": busy\n\nretry: 3000\n\ndata:\n\n" +
		`data: {"error":null,"usage":null,"choices":[{"delta":{"content":[{"type":"text","text":"b"}],"tool_calls":null}}]}` + "\r\n\r\n" +
		finish("stop") + `data: {"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}` + "\n\n"
	for _, ending := range []string{done, ""} {
		reply, err := answer(t, scripted.Reply{Raw: raw + ending})
		require.NoError(t, err)
		assert.Equal(t, "ab", reply.Message.Text)
		assert.Equal(t, state.Usage{InputTokens: 9, CachedTokens: 4, OutputTokens: 2, ContextTokens: 11}, reply.Usage)
	}
}

func TestTheLastEventNeedsNoEmptyLine(t *testing.T) {
	for _, ending := range []string{"data: [DONE]", "data: [DONE]\n", strings.TrimSuffix(finish("stop"), "\n")} {
		reply, err := answer(t, scripted.Reply{Text: "whole", Raw: ending})
		require.NoError(t, err)
		assert.Equal(t, "whole", reply.Message.Text)
	}
}

func TestErrorInALongLineIsText(t *testing.T) {
	for shift := range len("error:") {
		text := strings.Repeat(" ", shift) + strings.Repeat("error:", 2000)
		reply, err := answer(t, scripted.Reply{Raw: delta(`"content":"`+text+`"`) + done})
		require.NoError(t, err)
		assert.Equal(t, text, reply.Message.Text)
	}
}

func TestOutputLimit(t *testing.T) {
	reply, err := answer(t, scripted.Reply{Text: "so far", Truncated: true})
	require.NoError(t, err)
	assert.True(t, reply.Truncated)
}

func TestReasoningGoesBackToItsProviderAlone(t *testing.T) {
	raw := delta(`"reasoning_content":"thi"`) + delta(`"reasoning_content":"nk"`) +
		delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let"}]`) +
		delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":" me","signature":null}]`) +
		delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"SIG"}]`) +
		delta(`"tool_calls":[{"id":"x","function":{"name":"read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"GEM"}}}]`) + done
	chat, server := serve(t, scripted.List(scripted.Reply{Raw: raw}, scripted.Say("ok"), scripted.Say("ok")))
	request := hello()
	reply, err := chat.Reply(t.Context(), request, ignore)
	require.NoError(t, err)
	request.Messages = append(request.Messages, reply.Message, history.Message{Role: history.RoleTool, CallID: "x"})

	other := chat.target
	other.Provider = "other"
	for _, m := range []*Chat{chat, NewChat(other)} {
		_, err = m.Reply(t.Context(), request, ignore)
		require.NoError(t, err)
	}
	same, foreign := string(server.Requests()[1].Body), string(server.Requests()[2].Body)
	for _, kept := range []string{
		`"reasoning_content":"think"`,
		`"reasoning_details":[{"index":0,"signature":"SIG","text":"Let me","type":"reasoning.text"}]`,
		`"extra_content":{"google":{"thought_signature":"GEM"}}`,
	} {
		assert.Contains(t, same, kept)
	}
	assert.NotRegexp(t, "reasoning|extra_content", foreign)
}

func TestToolsThatChangeAreEncodedAnew(t *testing.T) {
	var cache encodedTools
	for _, schema := range []string{`{"a":1}`, `{"a":1}`, `{"b":2}`} {
		list, err := cache.update([]model.Tool{{Name: "t", Schema: []byte(schema)}}, chatTool)
		require.NoError(t, err)
		assert.Contains(t, string(list.Parts[0]), schema)
	}
	list, err := cache.update(nil, chatTool)
	require.NoError(t, err)
	assert.Empty(t, list.Parts)
}
