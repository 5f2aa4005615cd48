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
)

// SetupOptions implements session.Setup. What works as it is comes first.
func (r *Registry) SetupOptions(ctx context.Context, config config.Config) []state.SetupOption {
	all := known(config)
	together := iter.Mapper[provider, []state.SetupOption]{MaxGoroutines: len(all)}
	ready := together.Map(all, func(p *provider) []state.SetupOption { return r.ready(ctx, config, *p) })
	options := slices.Concat(ready...)
	for _, p := range all {
		if p.official && p.keySource(config.Env) == "" {
			id := optionKey + p.name + "/" + p.defaultModel
			options = append(options, state.SetupOption{
				ID: id, Label: p.label, Detail: "enter an API key", NeedsKey: true,
			})
		}
	}
	return options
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

// Choose implements session.Setup.
func (r *Registry) Choose(ctx context.Context, config config.Config, optionID, key string) error {
	name, needsKey := strings.CutPrefix(optionID, optionKey)
	name, isReady := strings.CutPrefix(name, optionModel)
	p, _, err := parse(name, known(config))
	if err != nil || needsKey == isReady || needsKey && !p.official {
		return problem.InvalidParams.Errorf("There is no option %q. Choose one that setup/options lists.", optionID)
	}
	if needsKey {
		if err := r.saveKey(ctx, config.Env, p, key); err != nil {
			return err
		}
	}
	return settings.SaveDefault(config.Env, "model", name)
}
