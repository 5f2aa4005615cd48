package config

import (
	"agentls/session/boundary"
	"agentls/session/workspace"
)

// LanguageHost runs the language servers of a config. A session's providers may be one.
type LanguageHost interface {
	LanguageServers(config Config, files *workspace.Workspace, gate boundary.ServerGate) workspace.Servers
}
