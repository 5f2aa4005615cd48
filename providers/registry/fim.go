package registry

import (
	"cmp"
	"context"
	"strings"

	"agentls/internal/base/problem"
	"agentls/providers/fim"
	"agentls/providers/llama"
	"agentls/session/config"
	"agentls/session/inline"
)

// withCompleters adds the providers that are built in for inline completion alone.
// A provider of the settings that has the same name and an address stays as it is.
func withCompleters(all []provider) []provider {
	for _, p := range []provider{
		{name: "mistral", label: "Mistral", keyEnv: "MISTRAL_API_KEY", baseURL: "https://api.mistral.ai/v1"},
		{name: "codestral", label: "Codestral", keyEnv: "CODESTRAL_API_KEY",
			baseURL: "https://codestral.mistral.ai/v1"},
	} {
		p.vendor, p.official = p.name, true
		if i := index(all, p.name); i < 0 {
			all = append(all, p)
		} else if all[i].baseURL == "" {
			p.settings, p.keyEnv = all[i].settings, cmp.Or(all[i].keyEnv, p.keyEnv)
			all[i] = p
		}
	}
	return all
}

// completer returns the provider of completion.model, its name for the model, and the API in which to ask.
func completer(config config.Config) (p provider, id, api string, err error) {
	set := config.Settings.Completion
	if !strings.Contains(strings.Trim(set.Model, "/ "), "/") {
		return p, "", "", problem.BadSettings.Errorf(
			"completion.model must be written as provider/model, such as ollama/qwen2.5-coder:1.5b-base.")
	}
	if p, id, err = parse(set.Model, withCompleters(known(config))); err != nil {
		return p, "", "", err
	}
	address, _ := p.url() // parse has checked it.
	switch {
	case set.API != "":
		api = set.API
	case p.vendor == "ollama":
		api = fim.Ollama
	case p.vendor == "llamacpp", p.vendor == "local":
		api = fim.Llama
	case p.vendor == "mistral", p.vendor == "codestral", strings.HasSuffix(address.Hostname(), ".mistral.ai"):
		api = fim.Mistral
	default:
		err = problem.BadSettings.Errorf("%s is not known to fill in the middle of a text. "+
			"Set completion.model to a model of ollama, llamacpp, local, mistral or codestral, "+
			"or name the server's API in completion.api.", p.label)
	}
	return p, id, api, err
}

// CheckCompleter returns what would keep completion.model from being asked. It asks no server or keyring.
func CheckCompleter(config config.Config) error {
	p, id, _, err := completer(config)
	if err != nil {
		return err
	}
	if p.managed {
		_, err = p.spec(config, id)
	}
	_, _, headerErr := p.header(config.Env)
	return cmp.Or(err, headerErr, CheckKey(config, p.name))
}

// OpenCompleter is an inline.Opener.
func (r *Registry) OpenCompleter(ctx context.Context, config config.Config) (inline.Model, error) {
	p, id, api, err := completer(config)
	if err != nil {
		return nil, err
	}
	route, err := p.route(id)
	if err != nil {
		return nil, err
	}
	key, err := r.key(ctx, config, p)
	if err != nil {
		return nil, err
	}
	m := fim.Model{API: api}
	m.Target.ID = route.ID
	if m.Target.Endpoint, err = r.endpoint(config, p, route, key); err != nil {
		return nil, err
	}
	if !p.managed {
		return m, m.Load(ctx)
	}
	spec, err := p.spec(config, id)
	acquire := func() (llama.Address, func(), error) { return r.servers.Acquire(ctx, spec, func(string) {}) }
	return managedCompleter{model: m, acquire: acquire}, err
}

// managedCompleter is a model whose server agentls runs. That server's start outlasts the request that caused it.
type managedCompleter struct {
	model   fim.Model
	acquire func() (llama.Address, func(), error)
}

func (m managedCompleter) Fill(ctx context.Context, gap inline.Gap) (inline.Reply, error) {
	address, release, err := m.acquire()
	if err != nil {
		return inline.Reply{}, m.model.Explain(err)
	}
	defer release()
	m.model.Target.BaseURL, m.model.Target.Key = address.BaseURL, address.Key
	return m.model.Fill(ctx, gap)
}
