package registry

import (
	"context"
	"strings"

	"agentls/providers/model"
	"agentls/providers/ollama"
)

// orOllama returns a model that turns to Ollama's own API if Ollama is at its address, under whatever name.
func (r *Registry) orOllama(p provider, target model.Target, m *metered) model.Sized {
	expected := p.vendor == "ollama"
	if !expected && (p.official || p.local || p.atCloud() || !strings.HasSuffix(target.BaseURL, "/v1")) {
		return m
	}
	return &maybeOllama{
		metered: m,
		ollama:  r.ollama.Open(target, m.window),
		probe:   func(ctx context.Context) bool { return r.ollama.Runs(ctx, target.Endpoint, expected) },
	}
}

type maybeOllama struct {
	*metered
	ollama *ollama.Model
	// probe is made before a turn's first request, and found is its answer.
	probe func(context.Context) bool
	found bool
}

func (m *maybeOllama) Window() int64 {
	if window := m.ollama.Window(); window > 0 {
		return window
	}
	return m.metered.Window()
}

func (m *maybeOllama) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	if m.probe != nil {
		m.found, m.probe = m.probe(ctx), nil
	}
	if !m.found {
		return m.metered.Reply(ctx, request, show)
	}
	reply, err := m.ollama.Reply(ctx, request, show)
	if err == nil {
		reply.Usage.ContextWindow = m.Window()
		reply.Usage.Cost = m.entry().Cost(reply)
	}
	return reply, err
}
