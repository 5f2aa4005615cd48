package registry

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"agentls/providers/openai"
	"agentls/session/config"
	"agentls/session/state"
)

const (
	// listTimeout bounds the wait for a server's list of models.
	listTimeout = 2 * time.Second
	// listLifetime spares a server a request for each key that is typed into the picker.
	listLifetime = 15 * time.Second
)

// listing is a server's list of models at some time.
type listing struct {
	models []openai.Listed
	at     time.Time
}

// List returns the models to pick from: the one in force, those of the settings,
// and those of each provider that has a key or is in use. No other server is asked.
func (r *Registry) List(ctx context.Context, config config.Config) []state.Choice {
	inUse, inUseID, err := resolve(config)
	var choices []state.Choice
	seen := map[string]bool{}
	add := func(p provider, id string) {
		name := p.name + "/" + id
		if seen[name] {
			return
		}
		seen[name] = true
		detail := r.entry(config, p, id).Describe()
		current := p.name == inUse.name && id == inUseID
		choices = append(choices, state.Choice{Text: name, Label: name, Detail: detail, Current: current})
	}
	if err == nil {
		add(inUse, inUseID)
	}
	for _, p := range known(config) {
		for _, declared := range p.settings.Models {
			add(p, declared.ID)
		}
		switch {
		case p.managed, p.atCloud():
		case p.name == inUse.name && !p.official:
			for _, served := range r.recentlyServed(ctx, config, p) {
				add(p, served.ID)
			}
		case p.name == inUse.name || p.keySource(config.Env) != "":
			for _, listed := range r.catalogue.Offered(config.Env, p.listedAs()) {
				add(p, listed.ID)
			}
		}
	}
	return choices
}

func (r *Registry) recentlyServed(ctx context.Context, config config.Config, p provider) []openai.Listed {
	if last, ok := r.listings.Load(p.baseURL); ok && time.Since(last.(listing).at) < listLifetime {
		return last.(listing).models
	}
	models := r.served(ctx, config, p)
	if ctx.Err() == nil {
		r.listings.Store(p.baseURL, listing{models, time.Now()})
	}
	return models
}

// served asks a server for its chat models. One that does not answer has none.
func (r *Registry) served(ctx context.Context, config config.Config, p provider) []openai.Listed {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	key, _ := r.key(ctx, config, p) // A turn reports what is wrong with it.
	route, err := p.route("")
	if err != nil {
		return nil
	}
	endpoint, err := r.endpoint(config, p, route, key)
	if err != nil {
		return nil
	}
	models, err := openai.ListModels(ctx, endpoint)
	if err != nil {
		slog.Debug("no list of models", "provider", p.name, "cause", endpoint.Broken(err).Cause)
	}
	return slices.DeleteFunc(models, func(m openai.Listed) bool {
		return m.ID == "" || strings.Contains(strings.ToLower(m.ID), "embed")
	})
}
