package registry

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/config"
	"agentls/session/history"
)

const (
	claude = "anthropic/claude-sonnet-5"
	gpt    = "openai/gpt-5.5"
	gemini = "gemini/gemini-3.7-flash"
)

// talk is a conversation with one scripted server, which stands for every vendor.
type talk struct {
	*testing.T
	server  *scripted.Server
	config  config.Config
	history []history.Message
	shown   model.Delta
}

func newTalk(t *testing.T, replies ...scripted.Reply) *talk {
	server := scripted.Serve(t, scripted.Config{Script: scripted.List(replies...)})
	c := &talk{T: t, server: server, config: configFor("")}
	c.config.Settings.Providers = map[string]settings.Provider{
		"anthropic": {BaseURL: server.URL}, "openai": {BaseURL: server.URL, API: "responses"}, "gemini": {BaseURL: server.URL},
	}
	c.add(history.Message{Role: history.RoleUser, Text: "hi"})
	return c
}

func (c *talk) add(m history.Message) {
	m.ID = int64(len(c.history) + 1)
	c.history = append(c.history, m)
}

// step asks a model, and records its reply with a result for each call.
func (c *talk) step(name string) (model.Reply, error) {
	c.config.Settings.Model, c.shown = name, model.Delta{}
	m, err := newRegistry(c.T, nil).Open(c.Context(), c.config)
	require.NoError(c, err)
	request := model.Request{System: "be brief", Messages: c.history, Tools: []model.Tool{{Name: "read", Schema: []byte(`{"type":"object"}`)}}}
	reply, err := m.Reply(c.Context(), request, func(d model.Delta) {
		c.shown = model.Delta{Text: c.shown.Text + d.Text, Reasoning: c.shown.Reasoning + d.Reasoning, Notice: c.shown.Notice + d.Notice}
	})
	if err == nil {
		c.add(reply.Message)
	}
	for _, call := range reply.Message.Calls {
		c.add(history.Message{Role: history.RoleTool, CallID: call.ID, Text: "result"})
	}
	return reply, err
}

func (c *talk) must(name string) model.Reply {
	c.Helper()
	reply, err := c.step(name)
	require.NoError(c, err)
	return reply
}

func (c *talk) last() scripted.Request {
	requests := c.server.Requests()
	return requests[len(requests)-1]
}

func (c *talk) sent(path string) string { return gjson.GetBytes(c.last().Body, path).String() }

func eachAPI(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{claude, gpt, gemini} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func reading(thought string, ids ...string) scripted.Reply {
	reply := scripted.Reply{Reasoning: thought, Text: "Looking.", Chunk: 3, Usage: scripted.Usage{Input: 100, Cached: 60, Output: 7}}
	for _, id := range ids {
		reply.Calls = append(reply.Calls, scripted.Call{ID: id, Name: "read", Arguments: `{"path":"ä"}`})
	}
	return reply
}

func TestAStepInEachAPI(t *testing.T) {
	eachAPI(t, func(t *testing.T, name string) {
		c := newTalk(t, reading("Hm, well.", "toolu_a", "toolu_b"), scripted.Reply{Text: "Cut", Truncated: true}, scripted.Reply{})
		reply := c.must(name)
		assert.Equal(t, model.Delta{Reasoning: "Hm, well.", Text: "Looking."}, c.shown)
		assert.Equal(t, []int64{100, 60, 107}, []int64{reply.Usage.InputTokens, reply.Usage.CachedTokens, reply.Usage.ContextTokens})

		c.history[2].Images = []history.Image{{MimeType: "image/png", Data: "cGl4ZWxz"}}
		assert.True(t, c.must(name).Truncated)
		assert.Len(t, c.server.Requests(), 2)
		assert.Equal(t, scripted.Message{Role: "assistant", Reasoning: "Hm, well.", Text: "Looking.", Calls: reading("", "toolu_a", "toolu_b").Calls}, c.last().Messages[1])
		assert.Equal(t, "be brief", c.last().System)
		assert.Contains(t, string(c.last().Body), "cGl4ZWxz")
		assert.Contains(t, string(c.last().Body), "signed-")

		c.add(history.Message{Role: history.RoleUser, Text: " "})
		assert.Equal(t, history.Message{Role: history.RoleAssistant}, c.must(name).Message)
	})
}

func TestTheModelChangesAtEachStep(t *testing.T) {
	names := []string{gemini, claude, gpt, gemini, gpt, claude, gemini}
	var replies []scripted.Reply
	for _, name := range names {
		replies = append(replies, reading("thought of "+name, "functions.read:0", strings.Repeat("long", 20)))
	}
	c := newTalk(t, replies...)
	for i, name := range names {
		c.must(name)
		require.Len(t, c.server.Requests(), i+1, "nothing is refused")
		for _, other := range names {
			assert.Equal(t, other == name && slices.Contains(names[:i], name), strings.Contains(string(c.last().Body), "thought of "+other))
		}
	}
}

func TestWhatIsRefusedInAHistoryIsLeftOut(t *testing.T) {
	eachAPI(t, func(t *testing.T, name string) {
		blind := scripted.Fail(http.StatusBadRequest, "image exceeds 5 MB maximum")
		c := newTalk(t, reading("Hm.", "a"), blind, scripted.Say("Ok."), blind, blind)
		c.must(name)
		c.history[1].Reasoning.Data = strings.ReplaceAll(c.history[1].Reasoning.Data, "signed-", "another account's ")
		c.history[0].Images = []history.Image{{MimeType: "image/png", Data: "cGl4ZWxz"}}
		assert.Equal(t, "Ok.", c.must(name).Message.Text)
		assert.Contains(t, c.shown.Notice, "sent again without images")
		assert.Contains(t, c.last().Messages[0].Text, "An image is left out")

		c.add(history.Message{Role: history.RoleUser, Text: "more"})
		_, err := c.step(name)
		require.ErrorContains(t, err, "exceeds 5 MB", "each remedy is tried once")
	})
}

func TestFaultsInStreams(t *testing.T) {
	event := func(name, data string) scripted.Reply {
		return scripted.Reply{Text: "Hel", Raw: "event: " + name + "\ndata: {\"type\":\"" + name + "\"," + data + "}\n\n"}
	}
	refusal := event("message_delta", `"delta":{"stop_reason":"refusal"}`)
	refusal.Raw += event("message_stop", `"x":0`).Raw
	for want, c := range map[string]struct {
		name  string
		reply scripted.Reply
		kind  model.FaultKind
	}{
		"(Overloaded)":       {claude, event("error", `"error":{"type":"overloaded_error","message":"Overloaded"}`), model.Transient},
		"(Internal)":         {claude, event("error", `"error":{"type":"api_error","message":"Internal"}`), model.Transient},
		"filter of anthropi": {claude, refusal, model.Permanent},
		"was cut off":        {claude, event("ping", `"x":0`), model.Transient},
		"(prompt is too":     {claude, scripted.Fail(400, "prompt is too long: 9 tokens > 8 maximum"), model.TooLong},
		"(Busy)":             {claude, scripted.Fail(529, "Busy"), model.Transient},
		"(Too much)":         {gpt, event("response.failed", `"response":{"error":{"code":"context_length_exceeded","message":"Too much"}}`), model.TooLong},
		"(Oops)":             {gpt, event("error", `"code":"server_error","message":"Oops"`), model.Transient},
		"filter of openai":   {gpt, event("response.incomplete", `"response":{"incomplete_details":{"reason":"content_filter"}}`), model.Permanent},
		"Lost the connect":   {gpt, scripted.Reply{Text: "Hel", Drop: true}, model.Transient},
	} {
		_, err := newTalk(t, c.reply).step(c.name)
		var fault *model.Fault
		require.ErrorAs(t, err, &fault, want)
		assert.Contains(t, fault.Cause, want)
		assert.Equal(t, c.kind, fault.Kind, want)
	}
}

func TestEffort(t *testing.T) {
	for _, c := range []struct{ name, effort, path, want string }{
		{claude, "default", "[thinking.type,output_config]", `["adaptive"]`},
		{claude, "none", "output_config.effort", "low"},
		{"anthropic/claude-opus-4-6", "xhigh", "output_config.effort", "high"},
		{"anthropic/claude-haiku-4-5-20251001", "default", "thinking", ""},
		{"anthropic/claude-haiku-4-5-20251001", "medium", "thinking.budget_tokens", "10000"},
		{gpt, "max", "reasoning.effort", "xhigh"},
		{"openai/gpt-4.1", "high", "[reasoning,store]", "[false]"},
		{gemini, "low", "reasoning_effort", "low"},
		{"gemini/unlisted", "max", "reasoning_effort", "max"},
	} {
		talk := newTalk(t, scripted.Say("Ok."))
		talk.config.Settings.Effort = c.effort
		talk.must(c.name)
		assert.Equal(t, c.want, talk.sent(c.path), c)
	}
}

func TestADeploymentIsAskedAsTheModelThatItIsLike(t *testing.T) {
	for _, c := range []struct{ api, like, path, want string }{
		{"messages", "claude-sonnet-5", "[model,thinking.type]", `["prod","adaptive"]`},
		{"responses", "gpt-4.1", "[model,reasoning,include]", `["prod"]`},
	} {
		talk := newTalk(t, scripted.Say("Ok."))
		talk.config.Settings.Providers["lab"] = settings.Provider{
			BaseURL: talk.server.URL, API: c.api, Models: []settings.Model{{ID: "prod", Like: c.like}},
		}
		talk.must("lab/prod")
		assert.Equal(t, c.want, talk.sent(c.path), c)
	}
}

func TestAnAccountThatMayNotHaveSummaries(t *testing.T) {
	c := newTalk(t, scripted.Fail(400, "Your organization must be verified to generate reasoning summaries."), scripted.Say("Ok."))
	c.must(gpt)
	assert.Empty(t, c.sent("reasoning"))
}

func TestPromptCaching(t *testing.T) {
	written := scripted.Reply{Text: "Ok.", Raw: `data: {"type":"message_delta","usage":{"input_tokens":100000,` +
		`"cache_creation_input_tokens":200000,"cache_read_input_tokens":500000,"output_tokens":1000}}` + "\n\n" + `data: {"type":"message_stop"}` + "\n\n"}
	c := newTalk(t, reading("", "a", "b"), written)
	c.must(claude)
	usage := c.must(claude).Usage
	assert.Equal(t, `["ephemeral",[[],[],["ephemeral"]]]`, c.sent("[system.0.cache_control.type,messages.#.content.#.cache_control.type]"))
	assert.EqualValues(t, 800_000, usage.InputTokens)
	assert.InDelta(t, 0.1*2+0.2*2.5+0.5*0.2+0.001*10, usage.Cost, 1e-9)
}

func TestClaudeIsAskedToCacheBehindOpenRouter(t *testing.T) {
	c := newTalk(t, reading("", "a"), reading("", "b"))
	c.config.Settings.Providers["openrouter"] = settings.Provider{BaseURL: c.server.URL}
	for name, want := range map[string]string{"openrouter/anthropic/claude-sonnet-5": "ephemeral", "openrouter/openai/gpt-5.5": ""} {
		c.must(name)
		assert.Equal(t, want, c.sent("cache_control.type"), name)
	}
}

func TestAnotherAccount(t *testing.T) {
	c := newTalk(t, reading("", "a"))
	c.config.Env = append(c.config.Env, "ANTHROPIC_API_KEY=private", "WORK_KEY=work")
	c.config.Settings.Providers["work"] = settings.Provider{Like: "anthropic", BaseURL: c.server.URL, APIKeyEnv: "WORK_KEY"}
	assert.Positive(t, c.must("work/claude-sonnet-5").Usage.Cost)
	assert.Equal(t, "work", c.last().Header.Get("X-Api-Key"))

	c.config.Settings.Providers["work"] = settings.Provider{Like: "anthropic"}
	_, err := newRegistry(t, nil).Name(c.config)
	require.ErrorContains(t, err, "work needs an API key", "it must not borrow the other account's")
}
