// Package providers gathers everyone who can answer a prompt.
package providers

import (
	"context"

	"agentls/providers/native"
	"agentls/providers/registry"
	"agentls/session"
	"agentls/session/state"
)

// Providers implements session.Providers.
type Providers struct {
	models *registry.Registry
	native *native.Agent
}

// New returns the providers. Nothing is read or started until a session needs it.
func New() *Providers {
	models := registry.New()
	return &Providers{models: models, native: native.New(models)}
}

// Close releases connections. Call it once no turn runs.
func (p *Providers) Close() { p.models.Close() }

// Agent implements session.Providers.
func (p *Providers) Agent(config session.Config) (session.Agent, error) {
	if name := config.Settings.Agent; name != "" && name != session.NativeAgent {
		return nil, state.ReasonBadSettings.Errorf("There is no agent %q. Use %s.", name, session.NativeAgent)
	}
	return p.native, nil
}

// SetupOptions implements session.Setup.
func (p *Providers) SetupOptions(ctx context.Context, config session.Config) []state.SetupOption {
	return p.models.SetupOptions(ctx, config)
}

// Choose implements session.Setup. An option's id starts with its kind, such as
// "model:" or "key:", which tells whose it is.
func (p *Providers) Choose(ctx context.Context, config session.Config, optionID, key string) error {
	return p.models.Choose(ctx, config, optionID, key)
}
