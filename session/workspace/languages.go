package workspace

import "agentls/session/language"

// Languages returns the language servers that know this folder. Those that editors run come first.
func (w *Workspace) Languages() language.Source {
	return language.Sources{editorServers{w}}
}
