package session

import (
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/workspace"
)

// withServers lets files reach the daemon's language servers. Only the start of one needs the rules.
func (g gate) withServers(files *workspace.Workspace, rules func() policy.Rules) *workspace.Workspace {
	if host, able := g.session.manager.providers.(config.LanguageHost); able {
		return files.WithServers(host.LanguageServers(g.config, files, boundary.ServerGate{
			Setup:   func() boundary.Setup { return g.setup(rules()) },
			Trusted: func() bool { return g.session.Folder().Trusted(g.config.Env) },
		}))
	}
	return files
}

func (a agentSession) HasLanguageServers(cfg config.Config) bool {
	return gate{a.Session, cfg}.withServers(a.manager.hub.Open(a.cwd, nil), nil).HasLanguageServers()
}
