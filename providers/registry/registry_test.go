package registry

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	system "github.com/zalando/go-keyring"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
	"agentls/providers/catalogue"
	"agentls/providers/model"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/terminal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeKeyring stands for no keyring at all when it is nil.
type fakeKeyring map[string]string

func (k fakeKeyring) available(environ.Env) bool { return k != nil }

func (k fakeKeyring) get(_ context.Context, account string) (string, error) {
	if key, ok := k[account]; ok {
		return key, nil
	}
	return "", errors.New("not found")
}

func (k fakeKeyring) set(_ context.Context, account, key string) error {
	k[account] = key
	return nil
}

func (k fakeKeyring) remove(_ context.Context, account string) error {
	if _, ok := k[account]; !ok {
		return system.ErrNotFound
	}
	delete(k, account)
	return nil
}

func newRegistry(t *testing.T, keys fakeKeyring) *Registry {
	runner := terminal.NewRunner(t.Name())
	t.Cleanup(runner.Close)
	r := New(runner)
	r.keyring = keyring{keys.available, keys.get, keys.set, keys.remove}
	t.Cleanup(r.Close)
	return r
}

// noHome keeps the logins and the downloaded catalogue of whoever runs the tests out of them.
var noHome = environ.Env{"HOME=/nonexistent"}

func configFor(name string, env ...string) config.Config {
	return config.Config{Env: slices.Concat(noHome, env), Settings: settings.Settings{Model: name}}
}

func serve(t *testing.T, models ...string) *scripted.Server {
	reply := scripted.Reply{Text: "ok", Usage: scripted.Usage{Input: 1_000_000, Cached: 400_000, Output: 100_000}}
	return scripted.Serve(t, scripted.Config{Models: models, Script: func(scripted.Request) scripted.Reply { return reply }})
}

func ask(t *testing.T, r *Registry, config config.Config) model.Reply {
	t.Helper()
	m, err := r.Open(t.Context(), config)
	require.NoError(t, err)
	reply, err := m.Reply(t.Context(), model.Request{Messages: []history.Message{{Role: history.RoleUser, Text: "hi"}}}, func(model.Delta) {})
	require.NoError(t, err)
	return reply
}

func TestName(t *testing.T) {
	r := newRegistry(t, nil)
	for want, config := range map[string]config.Config{
		"openai/gpt-6.2-sol":           configFor("", "OPENAI_API_KEY=k", "OPENROUTER_API_KEY=k"),
		"anthropic/claude-sonnet-5-5":  configFor("", "OPENAI_API_KEY=k", "ANTHROPIC_API_KEY=k"),
		"ollama/hf.co/Qwen/Qwen2.5:7B": configFor("Ollama/hf.co/Qwen/Qwen2.5:7B"),
		"openai/needs-no-key":          configFor("openai/needs-no-key", "OPENAI_BASE_URL=http://127.0.0.1:1/v1"),
	} {
		name, err := r.Name(config)
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
}

func TestProblems(t *testing.T) {
	r := newRegistry(t, nil)
	for want, c := range map[string]struct {
		config config.Config
		reason problem.Reason
	}{
		"set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY": {configFor("", "OPENAI_API_KEY= "), problem.NoModel},

		"Gemini needs an API key. Set GEMINI_API_KEY": {configFor("gemini/x", "OPENAI_API_KEY=k"), problem.NoModel},
		"must be written as provider/model":           {configFor("gpt-4.1"), problem.BadSettings},
		`There is no provider "opnai"`:                {configFor("opnai/x"), problem.BadSettings},
		"must start with http://":                     {configFor("openai/x", "OPENAI_BASE_URL=localhost:1"), problem.BadSettings},
	} {
		_, err := r.Name(c.config)
		var problem problem.Problem
		require.ErrorAs(t, err, &problem, want)
		assert.Equal(t, c.reason, problem.Reason, want)
		assert.Contains(t, problem.Message, want)
	}
	_, err := r.Open(t.Context(), configFor("openai/x", "OPENAI_API_KEY=sk-“pasted”"))
	require.ErrorContains(t, err, "OPENAI_API_KEY holds a space or another character")
}

func TestAddresses(t *testing.T) {
	for variable, want := range map[string]string{
		"OLLAMA_HOST=0.0.0.0":                  "http://127.0.0.1:11434/v1",
		"OLLAMA_HOST=:9":                       "http://127.0.0.1:9/v1",
		"OLLAMA_HOST=[::1]":                    "http://[::1]:11434/v1",
		"OLLAMA_HOST=https://box/":             "https://box/v1",
		"ANTHROPIC_BASE_URL=http://box/claude": "http://box/claude/v1",
		"LMSTUDIO_BASE_URL=http://box:9/v1/":   "http://box:9/v1",
	} {
		all := known(configFor("", variable))
		assert.True(t, slices.ContainsFunc(all, func(p provider) bool { return p.baseURL == want }), variable)
	}
}

func TestAKeyGoesToItsOwnProviderAlone(t *testing.T) {
	server, r := serve(t), newRegistry(t, fakeKeyring{"gemini": "for-google-itself"})
	config := configFor("", "OPENAI_API_KEY=openai-key\r\n", "ANTHROPIC_API_KEY=anthropic-key", "ACME_KEY=acme-key",
		"OPENAI_BASE_URL="+server.URL, "ANTHROPIC_BASE_URL="+server.Origin, "OLLAMA_HOST="+server.Origin)
	config.Settings.Providers = map[string]settings.Provider{
		"acme":   {BaseURL: server.URL, APIKeyEnv: "ACME_KEY", Headers: []string{"X-Team: a:b"}},
		"open":   {BaseURL: server.URL},
		"gemini": {BaseURL: server.URL},
	}
	for name, want := range map[string]string{
		"openai": "Bearer openai-key", "anthropic": "anthropic-key", "acme": "Bearer acme-key", "open": "", "ollama": "", "gemini": "",
	} {
		config.Settings.Model = name + "/m"
		ask(t, r, config)
		requests := server.Requests()
		header := requests[len(requests)-1].Header
		assert.Equal(t, want, header.Get("Authorization")+header.Get("X-Api-Key"), name)
		assert.Equal(t, name == "acme", header.Get("X-Team") == "a:b", name)
	}
}

func TestLimitsAndPrices(t *testing.T) {
	server, r := serve(t), newRegistry(t, nil)
	config := configFor("openai/gpt-4.1", "OPENAI_BASE_URL="+server.URL)
	_, err := r.Open(t.Context(), config)
	require.NoError(t, err)
	assert.Equal(t, &catalogue.Catalogue{}, &r.catalogue, "the first request must not wait for the catalogue")

	usage := ask(t, r, config).Usage
	assert.InDelta(t, 0.6*2+0.4*0.5+0.1*8, usage.Cost, 1e-9)
	assert.Greater(t, usage.ContextWindow, int64(1_000_000))

	config.Settings.Model = "openai/unlisted"
	config.Settings.Providers = map[string]settings.Provider{"openai": {Models: []settings.Model{{ID: "unlisted", ContextWindow: 9000, MaxOutput: 77}}}}
	usage = ask(t, r, config).Usage
	assert.Zero(t, usage.Cost)
	assert.EqualValues(t, 9000, usage.ContextWindow)
	assert.Contains(t, string(server.Requests()[1].Body), `"max_completion_tokens":77`)
}

func TestDefaultModelsAreCurrent(t *testing.T) {
	var c catalogue.Catalogue
	for _, p := range builtin(config.Config{}) {
		if p.official {
			entry := c.Find(noHome, p.vendor, p.defaultModel)
			assert.Contains(t, c.Offered(noHome, p.vendor), entry, "%s is unknown or has an end", p.defaultModel)
			assert.Positive(t, entry.Window, p.name)
			assert.NotNil(t, entry.Price, p.name)
		}
	}
}

func TestPickerAsksOnlyTheServerInUse(t *testing.T) {
	inUse, idle := serve(t, "a", "b", "nomic-embed-text"), serve(t, "unasked")
	config := configFor("ollama/b", "OLLAMA_HOST="+inUse.Origin, "LMSTUDIO_BASE_URL="+idle.Origin, "LLAMACPP_BASE_URL="+idle.Origin, "OPENAI_API_KEY=k")
	config.Settings.Providers = map[string]settings.Provider{"acme": {BaseURL: idle.URL, Models: []settings.Model{{ID: "big"}}}}
	choices := newRegistry(t, nil).List(t.Context(), config)

	assert.Equal(t, state.Choice{Text: "ollama/b", Label: "ollama/b", Current: true}, choices[0])
	assert.Contains(t, choices, state.Choice{Text: "openai/gpt-5.5", Label: "openai/gpt-5.5", Detail: "1050k context, $5 in, $30 out"})
	var others []string
	for _, choice := range choices[1:] {
		if choice.Detail == "" {
			others = append(others, choice.Text)
		}
	}
	assert.Equal(t, []string{"ollama/a", "acme/big"}, others)
}

func TestFirstRun(t *testing.T) {
	ollama, stopped := serve(t, "qwen3:8b"), serve(t)
	stopped.Close()
	cfg := configFor("", "HOME="+t.TempDir(), "GEMINI_API_KEY=k",
		"OLLAMA_HOST="+ollama.Origin, "LMSTUDIO_BASE_URL="+stopped.Origin, "LLAMACPP_BASE_URL="+stopped.Origin)
	r := newRegistry(t, fakeKeyring{})
	saved := func() config.Config {
		loaded, err := settings.Load(cfg.Env, settings.Folder{})
		require.NoError(t, err)
		return config.Config{Env: cfg.Env, Settings: loaded}
	}

	options := r.SetupOptions(t.Context(), cfg)
	var rows []string
	for _, option := range options {
		rows = append(rows, option.Label+": "+option.Detail)
	}
	require.Equal(t, []string{
		"gemini/gemini-3.8-flash: with the key in GEMINI_API_KEY", "ollama/qwen3:8b: served by Ollama",
		"Anthropic: enter an API key", "OpenAI: enter an API key", "OpenRouter: enter an API key",
	}, rows)

	choose := func(r *Registry, id, key string) error {
		_, err := r.Choose(t.Context(), cfg, state.SetupChoice{OptionID: id, Key: key})
		return err
	}
	require.NoError(t, choose(r, options[1].ID, ""))
	assert.Equal(t, "ollama/qwen3:8b", saved().Settings.Model)

	withKey := options[3].ID
	require.ErrorContains(t, choose(newRegistry(t, nil), withKey, "sk-1"), "no system keyring")
	require.ErrorContains(t, choose(r, withKey, " "), "empty")
	require.ErrorContains(t, choose(r, "openai/x", ""), "no option")
	assert.Equal(t, "ollama/qwen3:8b", saved().Settings.Model, "a failed choice changes nothing")

	require.NoError(t, choose(r, withKey, "sk-1\n"))
	p, _, err := resolve(saved())
	require.NoError(t, err)
	for want, env := range map[string]environ.Env{"sk-1": nil, "sk-2": {"OPENAI_API_KEY=sk-2"}} {
		key, err := r.key(t.Context(), config.Config{Env: env}, p)
		require.NoError(t, err)
		assert.Equal(t, want, key)
	}
}
