package registry

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/providers/anthropic"
	"agentls/providers/model"
	"agentls/providers/openai"
	"agentls/session/config"
)

// provider is a model server, as the built-in table, the environment and the
// settings together describe it.
type provider struct {
	name, label string
	baseURL     string
	// vendor is the built-in provider that this one is, or is like.
	vendor string
	// keyEnv is the variable that holds the key.
	keyEnv string
	// envHeaders are the lines of headers that the environment adds.
	envHeaders string
	// official tells that baseURL is a vendor's own, which needs a key.
	official bool
	// local tells that this is a program that people run themselves.
	local bool
	// managed tells that agentls runs the server, so its address is not known in advance.
	managed      bool
	defaultModel string
	settings     settings.Provider
}

// builtin lists the providers that need no settings, in the order in which a default is chosen.
func builtin(config config.Config) []provider {
	all := []provider{
		{name: "anthropic", label: "Anthropic", keyEnv: "ANTHROPIC_API_KEY", official: true,
			baseURL: "https://api.anthropic.com/v1", defaultModel: "claude-sonnet-5-5"},
		{name: "openai", label: "OpenAI", keyEnv: "OPENAI_API_KEY", official: true,
			baseURL: "https://api.openai.com/v1", defaultModel: "gpt-6.2-sol"},
		{name: "gemini", label: "Gemini", keyEnv: "GEMINI_API_KEY", official: true,
			baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", defaultModel: "gemini-3.8-flash"},
		{name: "openrouter", label: "OpenRouter", keyEnv: "OPENROUTER_API_KEY", official: true,
			baseURL: "https://openrouter.ai/api/v1", defaultModel: "anthropic/claude-sonnet-5.5"},
		{name: "ollama", label: "Ollama", local: true, baseURL: "http://127.0.0.1:11434/v1"},
		{name: "lmstudio", label: "LM Studio", local: true, baseURL: "http://127.0.0.1:1234/v1"},
		{name: "llamacpp", label: "llama-server", keyEnv: "LLAMA_API_KEY", local: true,
			baseURL: "http://127.0.0.1:8080/v1"},
		{name: "local", label: "llama-server", managed: true, baseURL: "http://127.0.0.1/v1"},
	}
	env := config.Env
	addresses := map[string]string{
		"anthropic": withVersion(env.Get("ANTHROPIC_BASE_URL")),
		"openai":    env.Get("OPENAI_BASE_URL"),
		"ollama":    withVersion(ollamaOrigin(env.Get("OLLAMA_HOST"))),
		"lmstudio":  withVersion(env.Get("LMSTUDIO_BASE_URL")),
		"llamacpp":  withVersion(env.Get("LLAMACPP_BASE_URL")),
	}
	for i := range all {
		all[i].vendor = all[i].name
		all[i].setAddress(addresses[all[i].name])
	}
	return all
}

// known returns the built-in providers and those of the settings.
func known(config config.Config) []provider {
	all := builtin(config)
	for _, name := range slices.Sorted(maps.Keys(config.Settings.Providers)) {
		i := index(all, name)
		if i < 0 {
			i = len(all)
			all = append(all, custom(name, config.Settings.Providers[name].Like))
		}
		p := &all[i]
		p.settings = config.Settings.Providers[name]
		p.keyEnv = cmp.Or(p.settings.APIKeyEnv, p.keyEnv)
		p.setAddress(p.settings.BaseURL)
	}
	all[index(all, "anthropic")].readGateway(config.Env)
	return all
}

func index(all []provider, name string) int {
	return slices.IndexFunc(all, func(p provider) bool { return p.name == name })
}

// custom returns a provider that only the settings name. If it is like a built-in one, it
// copies that one, but takes neither its key nor its address from the environment.
func custom(name, like string) provider {
	p := provider{vendor: name}
	vendors := builtin(config.Config{})
	if i := index(vendors, like); i >= 0 {
		p = vendors[i]
	}
	p.name, p.label = name, name
	p.keyEnv = ""
	return p
}

// connect returns a model that puts up with its server's quirks.
func (p provider) connect(target model.Target) model.Model {
	return model.Adapt(target, p.speak)
}

// speak returns a model in the API that its server speaks. Few imitators of OpenAI have Responses.
func (p provider) speak(target model.Target) model.Model {
	api := p.settings.API
	switch {
	case api == "messages" || api == "" && p.vendor == "anthropic":
		return anthropic.New(target)
	case api == "responses" || api == "" && p.vendor == "openai" && p.official:
		return openai.NewResponses(target)
	}
	return openai.NewChat(target)
}

func (p *provider) setAddress(baseURL string) {
	baseURL = strings.TrimRight(strings.TrimSpace(baseURL), "/")
	if baseURL != "" && baseURL != p.baseURL {
		p.baseURL = baseURL
		p.official, p.managed = false, false
	}
}

// withVersion adds the /v1 that some programs' variables leave out.
func withVersion(address string) string {
	if address == "" {
		return ""
	}
	path, query, _ := strings.Cut(strings.TrimSpace(address), "?")
	path = strings.TrimSuffix(strings.TrimRight(path, "/"), "/v1") + "/v1"
	return strings.TrimSuffix(path+"?"+query, "?")
}

// ollamaOrigin reads OLLAMA_HOST, in which scheme, host and port are each optional.
func ollamaOrigin(value string) string {
	if value == "" || strings.Contains(value, "://") {
		return value
	}
	host, port, err := net.SplitHostPort(value)
	if err != nil {
		host, port = strings.Trim(value, "[]"), "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// url returns the base URL, or the problem with it.
func (p provider) url() (*url.URL, error) {
	u, err := url.Parse(p.baseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, problem.BadSettings.Errorf("The address of %s must start with http:// or https://. "+
			"Correct its environment variable, or set providers.%[1]s.base_url.", p.name)
	}
	return u, nil
}

// onThisMachine reports whether the server is on a loopback address.
func (p provider) onThisMachine() bool {
	u, err := p.url()
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// declared returns what the settings say of a model, which may be nothing.
func (p provider) declared(id string) settings.Model {
	if i := slices.IndexFunc(p.settings.Models, func(m settings.Model) bool { return m.ID == id }); i >= 0 {
		return p.settings.Models[i]
	}
	return settings.Model{}
}
