// Package providers gathers everyone who can answer a prompt.
package providers

import (
	"context"
	"slices"
	"strings"

	"agentls/internal/base/found"
	"agentls/providers/acp"
	"agentls/providers/lsp"
	"agentls/providers/mcp"
	"agentls/providers/native"
	"agentls/providers/registry"
	"agentls/session"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

// Providers implements session.Providers.
type Providers struct {
	models    *registry.Registry
	native    *native.Agent
	hosted    *acp.Host
	servers   *mcp.Pool
	languages *lsp.Pool
}

// New returns the providers. Nothing is read or started until a session needs it.
func New(runner *terminal.Runner, version string) *Providers {
	p := &Providers{models: registry.New(runner), servers: mcp.NewPool(runner, version)}
	p.native = native.New(p.models, p.servers)
	p.hosted = acp.NewHost(runner, version)
	p.languages = lsp.NewPool(runner)
	return p
}

// Close releases connections and ends hosted agents and servers. Call it once no turn runs.
func (p *Providers) Close() {
	p.hosted.Close()
	p.servers.Close()
	p.languages.Close()
	p.models.Close()
}

// Agent implements session.Providers.
func (p *Providers) Agent(cfg config.Config) (session.Agent, error) {
	if cfg.Hosted() {
		return p.hosted.Agent(cfg)
	}
	return p.native, nil
}

// LanguageServers implements config.LanguageHost.
func (p *Providers) LanguageServers(
	cfg config.Config, files *workspace.Workspace, gate boundary.ServerGate,
) workspace.Servers {
	return p.languages.Source(cfg, files, gate)
}

var _ config.LanguageHost = (*Providers)(nil)

// HostedAgents implements session.Providers.
func (p *Providers) HostedAgents(config config.Config) []state.Choice { return p.hosted.Agents(config) }

// Found implements session.Providers.
func (p *Providers) Found(config config.Config) []found.File { return native.Found(p.models, config) }

// SetupOptions implements session.Providers. What needs no key comes first.
func (p *Providers) SetupOptions(ctx context.Context, config config.Config) []state.SetupOption {
	options := p.models.SetupOptions(ctx, config)
	ready := slices.IndexFunc(options, func(option state.SetupOption) bool { return option.NeedsKey })
	if ready < 0 {
		ready = len(options)
	}
	return slices.Insert(options, ready, p.hosted.SetupOptions(config)...)
}

// Choose implements session.Providers. An option's id starts with its kind, such as
// "model:" or "key:", which tells whose it is.
func (p *Providers) Choose(ctx context.Context, config config.Config, choice state.SetupChoice) (string, error) {
	if strings.HasPrefix(choice.OptionID, acp.SetupPrefix) {
		return "", p.hosted.Choose(config, choice.OptionID)
	}
	return p.models.Choose(ctx, config, choice)
}
