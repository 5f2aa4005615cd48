package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// lookAround takes steps without end, each of which uses so much.
func lookAround(usage scripted.Usage) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		reply := scripted.Use("glob", scripted.Args{"pattern": string(rune('a' + request.Index))})
		reply.Usage = usage
		return reply
	}
}

func TestACostLimitNeedsAPrice(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(lookAround(scripted.Usage{Input: 100_000, Output: 10_000}))
	result := bed.Run("run", "--max-cost", "0.5", "go")
	assert.NotZero(t, result.Code)
	assert.Contains(t, result.Stderr, "The cost limit cannot be kept, since openai/scripted has no known price.")
	assert.Contains(t, result.Stderr, `[[providers.openai.models]] to the settings with id = "scripted" and price = { input = 2, output = 10 }`)
	require.Empty(t, model.Requests())

	bed.Configure("[[providers.openai.models]]\nid = \"scripted\"\nprice = { input = 2, output = 10 }")
	assert.Contains(t, bed.Run("run", "--max-cost", "0.5", "go").Stderr, "its cost limit of $0.5, with $0.6")
	assert.Regexp(t, `price.*input.*2.*output.*10`, bed.Run("config").Stdout)
}

func TestAnUpdateReachesARunningDaemon(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(lookAround(scripted.Usage{Input: 100_000, Output: 10_000}))
	var asked []http.Header
	catwalk := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.Header)
		models := `"models": [{"id": "scripted", "cost_per_1m_in": 5, "cost_per_1m_out": 20, "context_window": 900000}]`
		_, _ = io.WriteString(w, `[{"id": "anthropic", `+models+`}, {"id": "openai", "api_endpoint": "http://`+r.Host+`", `+models+`}]`)
	}))
	bed.Setenv("CATWALK_URL", catwalk.URL)
	bed.Editor() // keeps the daemon
	assert.NotContains(t, bed.Run("models").Stdout, "900k")

	assert.Contains(t, bed.Run("models", "--update").Stdout, "2 models")
	assert.Contains(t, bed.Run("models").Stdout, "900k context, $5 in, $20 out")
	assert.Contains(t, bed.Run("run", "--max-cost", "0.5", "go").Stderr, "its cost limit of $0.5, with $0.7")
	catwalk.Close()
	require.Len(t, asked, 1, "it is asked only for an update")
	assert.Empty(t, asked[0].Get("Authorization"))

	result := bed.Run("models", "--update")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "The catalogue is as it was")
}

func TestACostLimitHoldsAcrossAFallback(t *testing.T) {
	bed := testbed.New(t)
	step := lookAround(scripted.Usage{Input: 100_000, Output: 10_000})
	model := scripted.Serve(t, scripted.Config{Script: func(request scripted.Request) scripted.Reply {
		if request.Index == 1 {
			return scripted.Fail(http.StatusPaymentRequired, "No credit.")
		}
		return step(request)
	}})
	bed.Setenv("OPENAI_BASE_URL", model.URL)
	bed.Configure(`model = "openai/gpt-6.2-sol"` + "\n" + `fallback = ["openai/gpt-9", "openai/gpt-6.1-sol"]`)
	result := bed.Run("run", "--max-cost", "0.5", "go")
	assert.Contains(t, result.Stderr, "Skipped openai/gpt-9: The cost limit cannot be kept")
	assert.Contains(t, result.Stderr, "its cost limit of $0.5, with $0.6")
	var asked []string
	for _, request := range model.Requests() {
		asked = append(asked, request.Model)
	}
	assert.Equal(t, []string{"gpt-6.2-sol", "gpt-6.2-sol", "gpt-6.1-sol"}, asked)
}
