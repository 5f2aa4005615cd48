package registry

import (
	"cmp"
	"context"
	"strings"

	"agentls/internal/base/problem"
	"agentls/providers/catalogue"
	"agentls/providers/model"
	"agentls/session/config"
)

// entry returns what the catalogue and the settings say of a model.
func (r *Registry) entry(config config.Config, p provider, id string) (e catalogue.Entry) {
	declared := p.declared(id)
	if !p.local && !p.managed {
		e = r.catalogue.Find(config.Env, p.listedAs(), cmp.Or(declared.Like, id))
	}
	e.Window = cmp.Or(declared.ContextWindow, e.Window)
	if price := declared.Price; price != nil {
		e.Price = &catalogue.Price{
			Input: price.Input, Output: price.Output, Cached: cmp.Or(price.Cached, price.Input), Written: price.Input,
		}
		if catalogue.Maker(cmp.Or(declared.Like, id)) != "" {
			e.Price.Written *= cacheWriteRate
		}
	}
	return e
}

// cacheWriteRate is what Anthropic and OpenAI charge for input that goes into the cache, as a multiple of other input.
const cacheWriteRate = 1.25

// listedAs returns the provider's name in the catalogue. That knows nothing of a server
// that the person runs, and is less current on the clouds than on the makers of their models.
func (p provider) listedAs() string {
	if p.local || p.atCloud() || p.defaultModel == "" && p.onThisMachine() {
		return ""
	}
	return p.vendor
}

// runsHere reports whether the person's own machines run a model. A server on this one
// that takes a key or serves a vendor's model may be a gateway to a paid one.
func (p provider) runsHere(config config.Config, id string) bool {
	if p.local || p.managed {
		return !strings.HasSuffix(id, "cloud") // Ollama passes those on to its own servers.
	}
	open := p.keySource(config.Env) == "" && len(p.settings.Headers) == 0
	return p.onThisMachine() && open && catalogue.Maker(id) == ""
}

// metered adds cost and context window to a model's usage. It looks them up after
// a reply, so that the first request does not wait for the catalogue.
type metered struct {
	model.Model
	// window is the one from the settings, or 0.
	window int64
	entry  func() catalogue.Entry
}

func (m *metered) Window() int64 {
	if m.window > 0 {
		return m.window
	}
	return m.entry().Window
}

func (m *metered) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	reply, err := m.Model.Reply(ctx, request, show)
	if err == nil {
		reply.Usage.ContextWindow = m.Window()
		reply.Usage.Cost = cmp.Or(reply.Usage.Cost, m.entry().Cost(reply))
		reply.CacheSaving = m.entry().CacheSaving(reply)
	}
	return reply, err
}

const otherLimits = "limit steps or time in place of cost"

// CheckCost refuses a paid model whose cost cannot be counted.
func (r *Registry) CheckCost(config config.Config) error {
	_, err := r.payee(config)
	return err
}

// OpenCounted is Open for a turn with a cost limit. It refuses what CheckCost does.
func (r *Registry) OpenCounted(ctx context.Context, config config.Config) (model.Sized, error) {
	payee, err := r.payee(config)
	if err != nil {
		return nil, err
	}
	opened, err := r.Open(ctx, config)
	if err != nil || payee == "" {
		return opened, err
	}
	return &counted{Sized: opened, provider: payee}, nil
}

// payee names the provider that charges for the model, or is "" for a free one. It fails if the price is not known.
func (r *Registry) payee(config config.Config) (string, error) {
	p, id, err := resolve(config)
	if err != nil {
		return "", err
	}
	price := r.entry(config, p, id).Price
	free := p.runsHere(config, id) || p.vendor == "openrouter" && strings.HasSuffix(id, ":free")
	switch {
	case price == nil && free, price != nil && *price == catalogue.Price{}:
		return "", nil
	case price == nil && p.vendor != "openrouter": // OpenRouter tells the cost of each reply.
		return "", problem.BadSettings.Errorf("The cost limit cannot be kept, since %s/%s has no known price. "+
			"Run `agentls models --update`, or add [[providers.%[1]s.models]] to the settings with id = %[2]q and "+
			"price = { input = 2, output = 10 } in US dollars for a million tokens (0 if it is free), or %s.",
			p.name, id, otherLimits)
	}
	return p.name, nil
}

// counted is a paid model that takes no more requests once a reply has come without its cost.
type counted struct {
	model.Sized
	provider  string
	lostCount bool
}

func (c *counted) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	if c.lostCount {
		return model.Reply{}, &model.Fault{
			Cause:  "The cost limit cannot be kept, since " + c.provider + " did not report what its reply used",
			Advice: "Pick another model with /model, or " + otherLimits + ".",
		}
	}
	reply, err := c.Sized.Reply(ctx, request, show)
	// An empty reply may well have used nothing.
	c.lostCount = err == nil && reply.Usage.Cost == 0 && (reply.Message.Text != "" || len(reply.Message.Calls) > 0)
	return reply, err
}
