package registry

import (
	"context"
	"errors"

	"agentls/providers/llama"
	"agentls/providers/model"
	"agentls/session/config"
)

// managed is a model whose server agentls runs. The server is held for one request at a
// time, so one that has died or been stopped is started again by the next.
type managed struct {
	servers *llama.Servers
	spec    llama.Spec
	connect func(model.Target) model.Model
	target  model.Target
	model   model.Model
}

func (p provider) spec(config config.Config, id string) (llama.Spec, error) {
	return llama.Find(id, config.Cwd, config.Env, p.declared(id).ContextWindow)
}

func (m *managed) Window() int64 { return m.servers.Window(m.spec) }

func (m *managed) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	address, release, err := m.servers.Acquire(ctx, m.spec, func(line string) { show(model.Delta{Startup: line}) })
	if err != nil {
		return model.Reply{}, err
	}
	defer release()
	if address.Key != m.target.Key {
		m.target.BaseURL, m.target.Key = address.BaseURL, address.Key
		m.model = m.connect(m.target)
	}
	reply, err := m.model.Reply(ctx, request, show)
	if fault, ok := errors.AsType[*model.Fault](err); ok && fault.Kind == model.Unreachable {
		fault.Kind = model.Transient // It has just died.
	}
	reply.Usage.ContextWindow = m.Window()
	return reply, err
}
