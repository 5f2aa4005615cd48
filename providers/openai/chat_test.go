package openai

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/history"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "sk-dummy-0123456789"

func serve(t *testing.T, script scripted.Script) (*Chat, *scripted.Server) {
	server := scripted.Serve(t, scripted.Config{Script: script, Key: key, Models: []string{"m"}})
	return NewChat(target(t, server.URL, nil, time.Minute)), server
}

func target(t testing.TB, url string, env environ.Env, patience time.Duration) model.Target {
	connections := model.NewConnections()
	t.Cleanup(connections.Close)
	endpoint := model.Endpoint{Provider: "acme", BaseURL: url, Key: key, KeyEnv: "ACME_KEY", Client: connections.Client(env, patience)}
	return model.Target{Endpoint: endpoint, ID: "m"}
}

func hello() model.Request {
	return model.Request{System: "be brief", Messages: []history.Message{{ID: 1, Role: history.RoleUser, Text: "hello"}}}
}

func ignore(model.Delta) {}

func answer(t *testing.T, reply scripted.Reply) (model.Reply, error) {
	chat, _ := serve(t, scripted.List(reply))
	return chat.Reply(t.Context(), hello(), ignore)
}

func faultOf(t *testing.T, target model.Target) *model.Fault {
	t.Helper()
	_, err := NewChat(target).Reply(t.Context(), hello(), ignore)
	var fault *model.Fault
	require.ErrorAs(t, err, &fault)
	assert.NotContains(t, fault.Error(), "\n")
	assert.NotContains(t, fault.Error(), key)
	assert.NotEmpty(t, fault.Advice)
	return fault
}

func TestFaults(t *testing.T) {
	raw := func(status int, body string) scripted.Reply { return scripted.Reply{Status: status, Raw: body} }
	inStream := func(fault string) scripted.Reply { return scripted.Reply{Text: "some", Raw: "data: " + fault + "\n\n"} }
	for name, c := range map[string]struct {
		reply scripted.Reply
		kind  model.FaultKind
		want  string
	}{
		"rate limit":      {scripted.Fail(429, "slow\ndown"), model.Transient, "acme is limiting your requests (slow down)"},
		"quota":           {raw(429, `{"error":{"message":"no more","code":"insufficient_quota"}}`), model.Permanent, "out of credit (no more)"},
		"a conflict":      {scripted.Fail(409, "locked"), model.Transient, "acme failed (locked)"},
		"told to retry":   {scripted.Reply{Status: 400, Text: "hiccup", Header: http.Header{"X-Should-Retry": {"true"}}}, model.Transient, "(hiccup)"},
		"told not to":     {scripted.Reply{Status: 503, Text: "gone", Header: http.Header{"X-Should-Retry": {"false"}}}, model.Permanent, "(gone)"},
		"billing":         {inStream(`{"error":{"type":"billing_error","message":"pay"}}`), model.Permanent, "out of credit (pay)"},
		"long for a plan": {raw(413, `{"error":{"message":"too large","code":"rate_limit_exceeded"}}`), model.TooLong, "(too large)"},
		"over a minute's": {scripted.Fail(429, "Limit 30000, Requested 61337. The input or output tokens must be reduced"), model.TooLong, "61337"},
		"gateway page":    {raw(502, "<html>\n<h1>oops</h1>"), model.Transient, "acme failed (HTTP 502 Bad Gateway)"},
		"key echoed":      {scripted.Fail(403, "not for "+key), model.Rejected, "not for [hidden]"},
		"key, as Gemini":  {raw(400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`), model.Permanent, "rejected the API key"},
		"model, a string": {raw(404, `{"error":"model 'm' not found"}`), model.Permanent, `acme has no model "m" (model 'm' not found)`},
		"wrong path":      {raw(404, "404 page not found"), model.Permanent, "usually ends in /v1"},
		"a web page":      {scripted.Reply{Status: 200, Raw: "<html></html>"}, model.Permanent, "it sent text/html"},
		"a redirect":      {scripted.Reply{Status: 307, Header: http.Header{"Location": {"/elsewhere"}}}, model.Permanent, "HTTP 307"},
		"long, OpenAI":    {scripted.Fail(400, "This model's maximum context length is 8192 tokens."), model.TooLong, "too long for acme/m"},
		"long, Anthropic": {scripted.Fail(400, "prompt is too long: 201000 tokens > 200000 maximum"), model.TooLong, "/new"},
		"long, llama.cpp": {scripted.Fail(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"), model.TooLong, "4096"},
		"long, Gemini":    {scripted.Fail(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."), model.TooLong, "too long"},
		"400 in a stream": {inStream(`{"error":{"code":400,"message":"bad turn"}}`), model.Rejected, "(bad turn)"},
		"no empty line":   {scripted.Reply{Text: "some", Raw: `data: {"error":{"code":400,"message":"bad turn"}}`}, model.Rejected, "(bad turn)"},
		"an error as 200": {raw(200, `{"error":"no model is loaded"}`), model.Rejected, "(no model is loaded)"},
		"503 in a stream": {inStream(`{"error":{"code":503,"message":"busy"}}`), model.Transient, "(busy)"},
		"broken chunk":    {inStream(`{"choices":[{"del`), model.Transient, "not JSON"},
		"ended early":     {scripted.Reply{Text: "some", Raw: "\n"}, model.Transient, "cut off"},
		"dropped":         {scripted.Reply{Text: "some", Drop: true}, model.Transient, "Lost the connection to acme"},
		"dropped at once": {scripted.Reply{Drop: true}, model.Transient, "Lost the connection to acme"},
		"a bare error":    {inStream(`{"object":"error","message":"bad turn","code":400}`), model.Rejected, "(bad turn)"},
		"given up":        {scripted.Reply{Text: "some", Raw: finish("error") + done}, model.Transient, "acme broke off the reply (error)"},
		"aborted":         {scripted.Reply{Text: "some", Raw: finish("aborted") + done}, model.Transient, "(aborted)"},
		"an error field":  {scripted.Reply{Text: "some", Raw: `error: {"code":400,"message":"bad turn"}` + "\n\n" + done}, model.Rejected, "(bad turn)"},
		"an error event":  {scripted.Reply{Text: "some", Raw: "event: error\ndata: {\ndata: \"message\":\"bad turn\"}\n\n" + done}, model.Rejected, "(bad turn)"},
		"a late error":    {scripted.Reply{Text: "some", Raw: finish("stop") + "error: bad turn\n\n"}, model.Rejected, "(bad turn)"},
		"filtered":        {scripted.Reply{Raw: finish("content_filter")}, model.Permanent, "content filter"},
	} {
		t.Run(name, func(t *testing.T) {
			chat, server := serve(t, scripted.List(c.reply))
			fault := faultOf(t, chat.target)
			assert.Equal(t, c.kind, fault.Kind)
			assert.Contains(t, fault.Error(), c.want)
			assert.Len(t, server.Requests(), 1, "the SDK must not retry in silence")
		})
	}
}

func TestWrongKeyModelAndAddress(t *testing.T) {
	chat, server := serve(t, scripted.List())
	wrong := chat.target
	wrong.Key = "sk-wrong"
	assert.EqualError(t, faultOf(t, wrong), "acme rejected the API key. Set ACME_KEY to a valid key and start agentls again.")

	wrong = chat.target
	wrong.ID = "other"
	assert.ErrorContains(t, faultOf(t, wrong), `acme has no model "other"`)

	server.Close()
	fault := faultOf(t, target(t, strings.Replace(server.URL, "//", "//user:password@", 1), nil, time.Minute))
	assert.Equal(t, model.Unreachable, fault.Kind)
	assert.ErrorContains(t, fault, "Cannot reach acme at "+server.URL)
}

func TestRetryAfterIsRead(t *testing.T) {
	chat, _ := serve(t, scripted.List(scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}},
		scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}}))
	assert.Equal(t, new(7*time.Second), faultOf(t, chat.target).RetryAfter)
	assert.Equal(t, new(250*time.Millisecond), faultOf(t, chat.target).RetryAfter)
}

func TestSilentServer(t *testing.T) {
	for _, before := range []string{"", "some text"} {
		_, server := serve(t, scripted.List(scripted.Reply{Text: before, Gate: scripted.NewGate()}))
		fault := faultOf(t, target(t, server.URL, nil, 50*time.Millisecond))
		assert.Equal(t, model.Transient, fault.Kind)
		assert.ErrorContains(t, fault, "stopped sending")
	}
}

func TestCancelIsNoFault(t *testing.T) {
	chat, _ := serve(t, scripted.List(scripted.Reply{Text: "some", Gate: scripted.NewGate()}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := chat.Reply(ctx, hello(), func(model.Delta) { cancel() })
	assert.Equal(t, context.Canceled, err)
}

func TestTheDaemonsOwnVariablesAreNotSent(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-of-the-daemon")
	t.Setenv("OPENAI_ORG_ID", "org-of-the-daemon")
	t.Setenv("OPENAI_ADMIN_KEY", "admin-of-the-daemon")
	server := scripted.Serve(t, scripted.Config{Script: scripted.List(scripted.Say("ok"), scripted.Say("ok"))})
	keyless := target(t, server.URL, nil, time.Minute)
	keyless.Key = ""
	for i, m := range []model.Model{NewChat(keyless), NewResponses(keyless)} {
		_, err := m.Reply(t.Context(), hello(), ignore)
		require.NoError(t, err)
		header := server.Requests()[i].Header
		assert.Empty(t, header.Get("Authorization"))
		assert.NotContains(t, fmt.Sprint(header), "of-the-daemon")
	}
}

func TestParametersKeepTheirOrder(t *testing.T) {
	chat, server := serve(t, func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	const properties = `"properties":{"path":{},"content":{}}`
	request := hello()
	request.Tools = []model.Tool{{Name: "write", Schema: []byte(`{"type":"object",` + properties + `}`)}}
	for i, m := range []model.Model{chat, NewResponses(chat.target)} {
		_, err := m.Reply(t.Context(), request, ignore)
		require.NoError(t, err)
		assert.Contains(t, string(server.Requests()[i].Body), properties)
	}
}

func TestProxyComesFromTheClient(t *testing.T) {
	_, proxy := serve(t, scripted.List(scripted.Say("by proxy")))
	chat := NewChat(target(t, "http://model.invalid/v1", environ.Env{"http_proxy=" + proxy.Origin}, time.Minute))
	reply, err := chat.Reply(t.Context(), hello(), ignore)
	require.NoError(t, err)
	assert.Equal(t, "by proxy", reply.Message.Text)
}

func TestConnectionsAreReused(t *testing.T) {
	chat, _ := serve(t, func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	reused := 0
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if info.Reused {
			reused++
		}
	}})
	for range 10 {
		_, err := chat.Reply(ctx, hello(), ignore)
		require.NoError(t, err)
	}
	assert.GreaterOrEqual(t, reused, 5)
}

func TestAStaleConnectionIsNoFault(t *testing.T) {
	var reused atomic.Bool
	chat, server := serve(t, func(scripted.Request) scripted.Reply { return scripted.Reply{Drop: reused.Load()} })
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }})
	for range 10 {
		_, err := chat.Reply(ctx, hello(), ignore)
		require.NoError(t, err)
	}
	assert.Greater(t, len(server.Requests()), 10)
}

func TestHistoryThatGrowsAndChanges(t *testing.T) {
	chat, server := serve(t, func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	image := []history.Image{{MimeType: "image/png", Data: "AAAA"}}
	past := []history.Message{
		{ID: 1, Role: history.RoleUser, Text: "caf\xe9", Images: image},
		{ID: 2, Role: history.RoleAssistant, Calls: []history.Call{{ID: "x", Name: "read", Arguments: "{}"}, {ID: "y", Name: "read", Arguments: "{}"}}},
		{ID: 3, Role: history.RoleTool, CallID: "x", Images: image},
		{ID: 4, Role: history.RoleTool, CallID: "y", Text: "b"},
	}
	for _, messages := range [][]history.Message{past[:1], past, {past[0], {ID: 5, Role: history.RoleUser, Text: "other"}}, past} {
		for _, m := range []*Chat{chat, NewChat(chat.target)} {
			_, err := m.Reply(t.Context(), model.Request{Messages: messages}, ignore)
			require.NoError(t, err)
		}
	}
	requests := server.Requests()
	for i := 0; i < len(requests); i += 2 {
		assert.Equal(t, string(requests[i+1].Body), string(requests[i].Body), "request %d differs from a fresh encoding", i)
	}
	sent := requests[len(requests)-1]
	assert.Equal(t, scripted.Message{Role: "user", Text: "caf\ufffd", Images: 1}, sent.Messages[0])
	assert.Equal(t, scripted.Message{Role: "user", Text: "The images from those tool results:", Images: 1}, sent.Last())
}
