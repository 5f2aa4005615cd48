package session

import (
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/workspace"
)

// LanguageHost is Providers that also run language servers.
type LanguageHost interface {
	LanguageServers(config config.Config, files *workspace.Workspace, gate boundary.ServerGate) workspace.Servers
}

// withServers lets some files reach them.
func (g gate) withServers(files *workspace.Workspace, rules func() policy.Rules) *workspace.Workspace {
	host, able := g.session.manager.providers.(LanguageHost)
	if !able {
		return files
	}
	return files.WithServers(host.LanguageServers(g.config, files, boundary.ServerGate{
		Setup:   func() boundary.Setup { return g.setup(rules()) },
		Trusted: func() bool { return g.session.Folder().Trusted(g.config.Env) },
	}))
}

func (t *Turn) addLanguageServers() {
	t.Files = gate{t.work.session, t.Config}.withServers(t.Files, t.Rules)
}

func (a agentSession) HasLanguageServers(cfg config.Config) bool {
	rules := func() policy.Rules { return a.rulesOutsideTurn(cfg) }
	return gate{a.Session, cfg}.withServers(a.manager.hub.Open(a.cwd, nil), rules).HasLanguageServers()
}
