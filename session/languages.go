package session

import (
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/workspace"
)

// LanguageHost is Providers that also run language servers.
type LanguageHost interface {
	LanguageServers(config config.Config, files *workspace.Workspace, gate boundary.ServerGate) workspace.Servers
}

// addLanguageServers lets the turn's files reach them.
func (t *Turn) addLanguageServers() {
	s := t.work.session
	if host, able := s.manager.providers.(LanguageHost); able {
		t.Files = t.Files.WithServers(host.LanguageServers(t.Config, t.Files, boundary.ServerGate{
			Setup:   func() boundary.Setup { return gate{s, t.Config}.setup(t.Rules()) },
			Trusted: func() bool { return s.Folder().Trusted(t.Env) },
		}))
	}
}
