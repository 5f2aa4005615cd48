package acp

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/session/history"
	"agentls/session/quota"
	"agentls/session/state"
)

// refusal is how a vendor refuses, and when the limit then ends as far as the agent tells.
type refusal struct {
	reply  scripted.Reply
	resets time.Time
}

func refuse(status int, body string, headers ...string) scripted.Reply {
	reply := scripted.Reply{Status: status, Raw: body, Header: http.Header{"Content-Type": {"application/json"}}}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		reply.Header.Set(name, value)
	}
	return reply
}

func refusals(agent string, reset time.Time) []refusal {
	unix := strconv.FormatInt(reset.Unix(), 10)
	left := time.Until(reset).Round(time.Second).String()
	anthropic := func(kind, message string) string {
		return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)
	}
	openai := func(code, message string) string {
		return fmt.Sprintf(`{"error":{"type":%q,"code":%[1]q,"message":%q}}`, code, message)
	}
	rate := refusal{refuse(429, openai("rate_limit_exceeded",
		"Rate limit reached for gpt-5 on requests per day. Please try again in "+left+"."), "Retry-After: 1"), reset}
	credit := refusal{reply: refuse(402, `{"error":{"code":402,"message":"Insufficient credits."}}`)}
	switch agent {
	case "claude":
		return []refusal{
			{refuse(429, anthropic("rate_limit_error", "This request would exceed your account's rate limit."),
				"Anthropic-Ratelimit-Unified-Status: rejected", "Anthropic-Ratelimit-Unified-Reset: "+unix,
				"Anthropic-Ratelimit-Unified-Representative-Claim: five_hour"), reset},
			{reply: refuse(429, anthropic("rate_limit_error", "Too many input tokens per minute."))},
			{reply: refuse(400, anthropic("invalid_request_error", "Your credit balance is too low to access the Anthropic API."))},
			{refuse(400, anthropic("invalid_request_error", "You have reached your specified API usage limits. "+
				reset.UTC().Format("You will regain access on 2006-01-02 at 15:04 UTC."))), reset},
		}
	case "codex":
		return []refusal{
			{refuse(429, `{"error":{"type":"usage_limit_reached","plan_type":"plus","resets_at":`+unix+`}}`), reset},
			{reply: refuse(429, openai("insufficient_quota", "You exceeded your current quota."))},
			{reply: rate.reply}, credit,
		}
	case "gemini":
		const details = `{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":%q,"details":[{"@type":"type.googleapis.com/google.rpc.%s}]}}`
		return []refusal{
			{refuse(429, fmt.Sprintf(details, "You have exhausted your capacity on this model. Your quota will reset after "+left+".",
				`ErrorInfo","reason":"QUOTA_EXHAUSTED","domain":"cloudcode-pa.googleapis.com"`)), reset},
			{reply: refuse(429, fmt.Sprintf(details, "You exceeded your current quota. Please retry in 34s.",
				`QuotaFailure","violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]`))},
			credit,
		}
	}
	return []refusal{rate, credit}
}

func TestRealAgentsTellTheirLimits(t *testing.T) {
	eachReal(t, nil, func(t *testing.T, r *rig, agent realAgent) {
		r.env = r.env.With("TZ", "Asia/Tokyo")
		if agent.id == "claude" { // Only a subscription has the five-hour limit.
			agent.env = append(agent.env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy", "CLAUDE_CODE_MAX_RETRIES=0")
		}
		var next atomic.Pointer[scripted.Reply]
		model := agent.serve(r, func(scripted.Request) scripted.Reply { return *next.Load() })
		w := r.open()

		for i, refusal := range refusals(agent.id, time.Now().Add(2*time.Hour)) {
			next.Store(&refusal.reply)
			prompt := fmt.Sprint("prompt number ", i)
			w.send(prompt)
			w.approval()
			limit, ok := errors.AsType[*quota.Error](*r.ended.Load())
			require.True(t, ok, "%d: %v", i, *r.ended.Load())
			assert.WithinDuration(t, refusal.resets, limit.Resets, 3*time.Minute, limit.Cause)
			w.Cancel()
			said := textOf(w.finish(), state.ItemAssistant)
			assert.NotContains(t, said, limit.Cause[len(limit.Cause)-15:], "the limit's words are no answer")

			next.Store(new(scripted.Say("Done")))
			assert.Contains(t, w.turn("/retry"), "Done")
			assert.Equal(t, 1, heard(model, prompt), limit.Cause)
		}

		gate := scripted.NewGate()
		t.Cleanup(gate.Release)
		next.Store(&scripted.Reply{Gate: gate})
		w.send("a cancelled prompt")
		<-gate.Reached()
		w.Cancel()
		w.finish()
		next.Store(new(scripted.Say("Done")))
		assert.Contains(t, w.turn("/retry"), "Done")
		assert.Equal(t, 1, heard(model, "a cancelled prompt"))

		const prose = "Error: 429 You've hit your usage limit. Rate limit reached, try again in 2h."
		next.Store(new(scripted.Say(prose)))
		assert.Contains(t, w.turn("what does that error look like?"), prose)
		assert.NoError(t, *r.ended.Load())

		next.Store(new(scripted.Fail(400, "a bad request")))
		w.send("fail")
		items := w.finish()
		assert.Contains(t, textOf(items, state.ItemNotice), "a bad request")
		assert.Equal(t, state.ItemFailed, items[len(items)-1].Status)
	})
}

func TestAPromptThatNeededASignInIsNeitherLostNorDoubled(t *testing.T) {
	w := newFakeRig(t, "").open()
	w.turn("hello")
	assert.Contains(t, w.turn(`refuse {"code":-32000,"message":"Authentication required"}`), "needs you to sign in")
	assert.Contains(t, w.turn("/retry"), "needs you to sign in", "the new process lacks the prompt, and obeys it again")
}

func TestAHandoverKeepsTheWholePrompt(t *testing.T) {
	prompt := history.Message{ID: 2, Role: history.RoleUser, ItemID: "p", Text: "the task"}
	messages := []history.Message{
		{ID: 1, Role: history.RoleUser, ItemID: "o", TurnID: "old", Text: "an old task"}, prompt,
		{ID: 3, Role: history.RoleAssistant, Text: "start" + strings.Repeat("x", maxHandover) + "end"},
	}
	text := handover(messages, latestPrompts(messages))
	assert.Contains(t, text, "<user>\nthe task\n</user>\n<assistant>\n…x")
	assert.Contains(t, text, "xend\n")
	assert.NotContains(t, text, "an old task")
}
