package registry

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/history"
)

const llama3 = "ollama/" + scripted.Model

func newOllamaTalk(t *testing.T, ollama *scripted.Ollama, replies ...scripted.Reply) *talk {
	c := newTalk(t)
	c.server = scripted.Serve(t, scripted.Config{Script: scripted.List(replies...), Ollama: ollama})
	for _, name := range []string{"ollama", "anthropic", "lab"} {
		c.config.Settings.Providers[name] = settings.Provider{BaseURL: c.server.URL}
	}
	return c
}

func TestOllamasWindow(t *testing.T) {
	for name, c := range map[string]struct{ byDefault, trained, declared, want int64 }{
		"its default is too small":   {4096, 131_072, 0, 32_768},
		"the model has no more":      {4096, 8192, 0, 8192},
		"the server's own is kept":   {65_536, 131_072, 0, 65_536},
		"and so is a modest one":     {16_384, 131_072, 0, 16_384},
		"the settings win":           {65_536, 131_072, 12_000, 12_000},
		"but not over what there is": {4096, 8192, 64_000, 8192},
	} {
		talk := newOllamaTalk(t, &scripted.Ollama{Default: c.byDefault, Trained: c.trained}, scripted.Say("Ok."))
		declared := []settings.Model{{ID: scripted.Model, ContextWindow: c.declared}}
		talk.config.Settings.Providers["ollama"] = settings.Provider{BaseURL: talk.server.URL, Models: declared}
		assert.Equal(t, c.want, talk.must(llama3).Usage.ContextWindow, name)
		assert.Equal(t, strconv.FormatInt(c.want, 10), talk.sent("options.num_ctx"), name)
	}
}

func TestOllamaLosesNoPromptUnderAnyName(t *testing.T) {
	for _, provider := range []string{"ollama", "anthropic", "lab"} {
		name := provider + "/" + scripted.Model
		c := newOllamaTalk(t, &scripted.Ollama{Default: 4096, Trained: 131_072}, reading("Hm.", "a"), reading("", "b"))
		c.must(name)
		assert.Equal(t, model.Delta{Reasoning: "Hm.", Text: "Looking."}, c.shown)

		c.history[2].Text = strings.Repeat("word ", 8000)
		c.must(name)
		assert.Equal(t, "hi", c.last().Messages[0].Text)
		assert.Equal(t, `["Hm.","read"]`, c.sent("[messages.2.thinking,messages.3.tool_name]"))

		c.history[4].Text = strings.Repeat("word ", 30_000)
		_, err := c.step(name)
		var fault *model.Fault
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, model.TooLong, fault.Kind)
	}
}

// proxyFor puts a proxy before the server, which refuses the requests for which refusal names a status.
func (c *talk) proxyFor(refusal func(*http.Request) int) (baseURL string) {
	pass := scripted.Proxy(c, c.server.Origin)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := refusal(r); status != 0 {
			w.WriteHeader(status)
			return
		}
		pass.ServeHTTP(w, r)
	}))
	c.Cleanup(proxy.Close)
	return proxy.URL + "/v1"
}

func TestOllamaBehindAKeyThatExpires(t *testing.T) {
	for _, provider := range []string{"ollama", "lab"} {
		ok := scripted.Say("Ok.")
		c := newOllamaTalk(t, &scripted.Ollama{Default: 4096, Trained: 131_072}, ok, ok)
		var valid atomic.Value
		baseURL := c.proxyFor(func(r *http.Request) int {
			if r.Header.Get("Authorization") != valid.Load() {
				return http.StatusUnauthorized
			}
			return 0
		})
		file := filepath.Join(t.TempDir(), "key")
		require.NoError(t, os.WriteFile(file, []byte("first"), 0o600))
		config := configFor(provider+"/"+scripted.Model, "HOME="+t.TempDir(), "PATH=/usr/bin:/bin")
		config.Settings.Providers = map[string]settings.Provider{
			provider: {BaseURL: baseURL, APIKeyCommand: []string{"cat", file}},
		}
		m, err := newRegistry(t, nil).Open(t.Context(), config)
		require.NoError(t, err)
		for _, key := range []string{"second", "third"} { // The first is refused at the probe, and the second later.
			require.NoError(t, os.WriteFile(file, []byte(key), 0o600))
			valid.Store("Bearer " + key)
			_, err = m.Reply(t.Context(), model.Request{Messages: c.history}, func(model.Delta) {})
			require.NoError(t, err, provider)
			assert.Equal(t, "32768", c.sent("options.num_ctx"), provider)
		}
	}
}

func TestOllamaIsAskedOnlyForWhatTheModelCan(t *testing.T) {
	for capabilities, want := range map[string]string{"tools": "[]", "tools thinking vision": `["high",["AAAA"]]`} {
		ollama := &scripted.Ollama{Default: 4096, Trained: 8192, Capabilities: strings.Fields(capabilities)}
		c := newOllamaTalk(t, ollama, scripted.Say("Ok."))
		c.config.Settings.Effort = "max"
		c.history[0].Images = []history.Image{{MimeType: "image/png", Data: "AAAA"}}
		c.must(llama3)
		assert.Len(t, c.server.Requests(), 1)
		assert.Equal(t, want, c.sent("[think,messages.1.images]"))
		assert.Equal(t, want == "[]", strings.Contains(c.shown.Notice, "takes no images"))
	}
}
