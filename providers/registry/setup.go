package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/config"
	"agentls/session/state"
)

// An option's id is one of these, followed by a provider/model.
const (
	optionModel = "model:"
	optionKey   = "key:"
	optionNoKey = "logout:"
)

// SetupOptions implements session.Providers. What works as it is comes first.
func (r *Registry) SetupOptions(ctx context.Context, config config.Config) []state.SetupOption {
	all := known(config)
	together := iter.Mapper[provider, []state.SetupOption]{MaxGoroutines: len(all)}
	ready := together.Map(all, func(p *provider) []state.SetupOption { return r.ready(ctx, config, *p) })
	var entries, removals []state.SetupOption
	for _, p := range all {
		name, saved := p.firstModel(config), p.savedIn(config.Env)
		if name == "" || !p.mayNeedKey() || p.managed || p.keyIsGiven(config.Env) {
			continue
		}
		entry := state.SetupOption{ID: optionKey + name, Label: p.title(), Detail: "enter an API key", NeedsKey: true}
		if saved != "" {
			entry.Detail = "replace the key in " + saved
			removal := state.SetupOption{ID: optionNoKey + name, Label: p.title(), Detail: "remove the key in " + saved}
			removals = append(removals, removal)
		}
		entries = append(entries, entry)
	}
	return slices.Concat(slices.Concat(ready...), entries, removals)
}

// firstModel returns the provider/model that a new key is for, or "" if the provider has no known model.
func (p provider) firstModel(config config.Config) string {
	switch {
	case strings.HasPrefix(strings.ToLower(config.Settings.Model), p.name+"/"):
		return config.Settings.Model
	case p.defaultModel != "":
		return p.name + "/" + p.defaultModel
	case len(p.settings.Models) > 0:
		return p.name + "/" + p.settings.Models[0].ID
	}
	return ""
}

// title names the server that a key would be sent to, unless that is the vendor's own.
func (p provider) title() string {
	if u, err := p.url(); err == nil && !p.official {
		return p.label + " at " + u.Host
	}
	return p.label
}

// ready returns the options of a provider that need nothing more.
func (r *Registry) ready(ctx context.Context, config config.Config, p provider) (options []state.SetupOption) {
	offer := func(id, detail string) {
		name := p.name + "/" + id
		if !slices.ContainsFunc(options, func(o state.SetupOption) bool { return o.Label == name }) {
			option := state.SetupOption{ID: optionModel + name, Label: name, Detail: detail, Model: name}
			options = append(options, option)
		}
	}
	if source := p.keySource(config.Env); p.defaultModel != "" && source != "" {
		offer(p.defaultModel, "with the key in "+source)
	}
	for _, declared := range p.settings.Models {
		offer(declared.ID, "from your settings")
	}
	if p.local {
		for _, served := range r.served(ctx, config, p) {
			offer(served.ID, "served by "+p.label)
		}
	}
	return options
}

// Choose implements session.Providers.
func (r *Registry) Choose(ctx context.Context, config config.Config, choice state.SetupChoice) (string, error) {
	kind, name, _ := strings.Cut(choice.OptionID, ":")
	p, _, err := parse(name, known(config))
	switch kind += ":"; {
	case err != nil:
	case kind == optionModel:
		return "", settings.SaveDefault(config.Env, "model", name)
	case kind == optionNoKey:
		return r.removeKey(ctx, config.Env, p)
	case kind == optionKey && !p.managed:
		told, err := r.saveKey(ctx, config.Env, p, choice.Key, choice.InFile)
		if err != nil {
			return "", err
		}
		return told, settings.SaveDefault(config.Env, "model", name)
	}
	return "", problem.InvalidParams.Errorf(
		"There is no option %q. Choose one that setup/options lists.", choice.OptionID)
}
