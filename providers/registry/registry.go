// Package registry turns a name such as "openai/gpt-6.2-sol" into a model that can be
// asked: it knows the providers, their keys, and their models' limits and prices.
package registry

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"agentls/internal/base/environ"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/providers/catalogue"
	"agentls/providers/llama"
	"agentls/providers/model"
	"agentls/providers/ollama"
	"agentls/session/config"
	"agentls/terminal"
)

// How long a server may stay silent. A model on this machine can take many
// minutes to read a long prompt.
const (
	remotePatience = 5 * time.Minute
	localPatience  = 30 * time.Minute
)

// Registry serves all sessions at once.
type Registry struct {
	connections *model.Connections
	client      func(env environ.Env, patience time.Duration) *http.Client
	catalogue   catalogue.Catalogue
	keyring     keyring
	runner      *terminal.Runner
	servers     *llama.Servers
	quirks      model.Memory
	ollama      ollama.Servers
	// listings holds a listing for each base URL that the picker has asked.
	listings sync.Map
}

// New returns a registry. It reads nothing and connects to nothing yet. The runner is
// for key commands and local servers, which Login and Logout do without.
func New(runner *terminal.Runner) *Registry {
	keys := keyring{available: system.Available, get: system.Get, set: system.Set, remove: system.Delete}
	connections := model.NewConnections()
	return &Registry{
		connections: connections, client: connections.Client, keyring: keys, runner: runner, servers: llama.New(runner),
	}
}

// Close closes idle connections.
func (r *Registry) Close() { r.connections.Close() }

// Name returns the provider/model in force, or the problem that would stop a turn.
// It leaves the keyring alone, which may be slow or ask for a password.
func (r *Registry) Name(config config.Config) (string, error) {
	p, id, err := resolve(config)
	if err != nil {
		return "", err
	}
	if p.managed {
		_, err = p.spec(config, id)
	} else if !r.keyring.available(config.Env) {
		err = p.keyWithoutKeyring(config.Env)
	}
	_, routeErr := p.route(id)
	_, _, headerErr := p.header(config.Env)
	if err := cmp.Or(err, routeErr, headerErr); err != nil {
		return "", err
	}
	return p.name + "/" + id, nil
}

// Open returns the model in force, for one turn.
func (r *Registry) Open(ctx context.Context, config config.Config) (model.Sized, error) {
	p, id, err := resolve(config)
	if err != nil {
		return nil, err
	}
	route, err := p.route(id)
	if err != nil {
		return nil, err
	}
	p.settings.API = route.API
	key, err := r.key(ctx, config, p)
	if err != nil {
		return nil, err
	}
	endpoint, err := r.endpoint(config, p, route, key)
	if err != nil {
		return nil, err
	}
	declared := p.declared(id)
	target := model.Target{Endpoint: endpoint, ID: route.ID, MaxOutput: maxOutput(declared), Vendor: p.vendor}
	target.Like, target.Memory = declared.Like, &r.quirks
	if p.atCloud() {
		target.Vendor = cmp.Or(route.Maker, p.vendor)
	}
	if effort := config.Settings.Effort; slices.Contains(settings.Efforts(), effort) {
		target.Effort = r.entry(config, p, id).Nearest(effort)
	}
	if p.managed {
		spec, err := p.spec(config, id)
		return &managed{servers: r.servers, spec: spec, connect: p.connect, target: target}, err
	}
	entry := sync.OnceValue(func() catalogue.Entry { return r.lookUp(ctx, config, p, id) })
	connect := func(target model.Target) model.Sized {
		return r.orOllama(p, target, &metered{Model: p.connect(target), window: declared.ContextWindow, entry: entry})
	}
	if p.keySource(config.Env) != fromCommand {
		return connect(target), nil
	}
	newKey := func(ctx context.Context) (string, error) { return r.commandKey(ctx, config, p) }
	return &renewing{Sized: connect(target), target: target, connect: connect, newKey: newKey}, nil
}

// maxOutput leaves most of the window to the conversation, since some servers refuse
// a request unless it fits together with its longest possible reply.
func maxOutput(declared settings.Model) int64 {
	return min(declared.MaxOutput, cmp.Or(declared.ContextWindow/4, declared.MaxOutput))
}

// lookUp returns a model's limit and prices. A local model's limit depends on how
// its server was started, so that server is asked.
func (r *Registry) lookUp(ctx context.Context, config config.Config, p provider, id string) catalogue.Entry {
	entry := r.entry(config, p, id)
	if p.local {
		for _, served := range r.recentlyServed(ctx, config, p) {
			if served.ID == id {
				entry.Window = served.ContextWindow
			}
		}
	}
	return entry
}

// resolve returns the provider in force and its name for the model.
func resolve(config config.Config) (provider, string, error) {
	all := known(config)
	if config.Settings.Model == "" {
		return defaultModel(config, all)
	}
	return parse(config.Settings.Model, all)
}

func parse(full string, all []provider) (provider, string, error) {
	name, id, _ := strings.Cut(strings.TrimSpace(full), "/")
	if id == "" {
		return provider{}, "", problem.BadSettings.Errorf(
			"The model %q must be written as provider/model, such as openai/gpt-6.2-sol. The providers are %s.",
			full, names(all))
	}
	i := index(all, strings.ToLower(name))
	if i < 0 {
		return provider{}, "", problem.BadSettings.Errorf(
			"There is no provider %q. Use one of %s, or give it a base_url under [providers.%[1]s] in the settings.",
			name, names(all))
	}
	_, err := all[i].url()
	return all[i], id, err
}

func defaultModel(config config.Config, all []provider) (provider, string, error) {
	var variables []string
	for _, p := range all {
		if p.defaultModel == "" {
			continue
		}
		if p.keySource(config.Env) != "" {
			_, err := p.url()
			return p, p.defaultModel, err
		}
		if p.keyEnv != "" {
			variables = append(variables, p.keyEnv)
		}
	}
	last := len(variables) - 1
	return provider{}, "", problem.NoModel.Errorf(
		"No model is set. Set one up in the chat, or set %s or %s.",
		strings.Join(variables[:last], ", "), variables[last])
}

func names(all []provider) string {
	var list []string
	for _, p := range all {
		list = append(list, p.name)
	}
	return strings.Join(list, ", ")
}
