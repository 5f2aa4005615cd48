package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/history"
)

func TestWhichModelsACostLimitTakes(t *testing.T) {
	config := configFor("", "OPENAI_API_KEY=k", "OPENROUTER_API_KEY=k", "KEY=k")
	config.Settings.Providers = map[string]settings.Provider{
		"here":    {BaseURL: "http://localhost:1"},
		"gateway": {BaseURL: "http://localhost:1", APIKeyEnv: "KEY"},
		"far": {BaseURL: "https://far.test", Models: []settings.Model{
			{ID: "free", Price: &settings.Price{}}, {ID: "prod", Like: "gpt-6.2-sol"},
		}},
	}
	for name, taken := range map[string]bool{
		"openai/gpt-6.2-sol": true, "openai/gpt-9": false, "openrouter/new/model": true,
		"lmstudio/qwen3": true, "ollama/qwen3:480b-cloud": false,
		"here/qwen3": true, "here/gpt-9": false, "gateway/smart": false, "gateway/claude-opus-5-5": true,
		"far/qwen3": false, "far/free": true, "far/prod": true,
	} {
		config.Settings.Model = name
		_, err := newRegistry(t, nil).OpenCounted(t.Context(), config)
		if taken {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, name+" has no known price")
		}
	}
}

func TestACostLimitAndAServerThatReportsNoUsage(t *testing.T) {
	bare := scripted.Reply{Raw: `data: {"choices":[{"delta":{"content":"Ok."},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"}
	for name, requests := range map[string]int{"openai/gpt-6.2-sol": 1, "lmstudio/qwen3": 2, "openrouter/new/model:free": 2} {
		server := scripted.Serve(t, scripted.Config{Script: scripted.List(bare, bare)})
		config := configFor(name, "OPENAI_BASE_URL="+server.URL, "LMSTUDIO_BASE_URL="+server.URL)
		config.Settings.Providers = map[string]settings.Provider{"openrouter": {BaseURL: server.URL, Headers: []string{"X: y"}}}
		m, err := newRegistry(t, nil).OpenCounted(t.Context(), config)
		require.NoError(t, err)
		request := model.Request{Messages: []history.Message{{Role: history.RoleUser, Text: "hi"}}}
		_, err = m.Reply(t.Context(), request, func(model.Delta) {})
		require.NoError(t, err)
		if _, err = m.Reply(t.Context(), request, func(model.Delta) {}); requests == 1 {
			require.ErrorContains(t, err, "openai did not report what its reply used")
		}
		assert.Len(t, server.Requests(), requests, name)
	}
}
