package workspace

import "agentls/session/language"

// Languages returns the language servers that know this folder.
func (w *Workspace) Languages() language.Source {
	return language.Sources{}
}
