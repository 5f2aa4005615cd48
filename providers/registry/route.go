package registry

import (
	"cmp"

	"agentls/internal/base/problem"
	"agentls/providers/catalogue"
	"agentls/providers/cloud"
	"agentls/providers/model"
	"agentls/session/config"
)

// route returns the way to one of the provider's models.
func (p provider) route(id string) (*cloud.Route, error) {
	address, err := p.url()
	if err != nil {
		return nil, err
	}
	route := &cloud.Route{API: p.settings.API, ID: id, Maker: catalogue.Maker(cmp.Or(p.declared(id).Like, id))}
	if err := route.Find(*address); err != nil {
		return nil, problem.BadSettings.Errorf("The address of %s is not whole; %v.", p.name, err)
	}
	return route, nil
}

// atCloud reports whether Azure, Bedrock or Vertex serves the provider. Each account
// has its own models there, so only those of the settings are offered.
func (p provider) atCloud() bool {
	address, err := p.url()
	return err == nil && cloud.Hosts(*address)
}

func (r *Registry) endpoint(config config.Config, p provider, route *cloud.Route, key string) (model.Endpoint, error) {
	patience := remotePatience
	if p.local || p.onThisMachine() {
		patience = localPatience
	}
	endpoint := model.Endpoint{Provider: p.name, Key: key, Client: r.client(config.Env, patience)}
	if key == p.envKey(config.Env) { // and not from a command or the keyring
		endpoint.KeyEnv = p.keyEnv
	}
	if endpoint.KeyEnv == tokenVariable {
		endpoint.KeyHeader = "Authorization"
	}
	var err error
	endpoint.Header, endpoint.Secrets, err = p.header(config.Env)
	return route.Apply(endpoint), err
}
