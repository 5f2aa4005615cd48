package workspace

import (
	"slices"

	"agentls/session/language"
)

// Servers are the language servers that the daemon runs.
type Servers interface {
	language.Source
	// Installed tells whether there is any. It starts none.
	Installed() bool
}

// WithServers returns a view of the same folder that has these too.
func (w *Workspace) WithServers(servers Servers) *Workspace {
	view := *w
	view.servers = servers
	return &view
}

// Languages returns the language servers that know this folder. Those that editors run come first.
func (w *Workspace) Languages() language.Source {
	if w.servers == nil {
		return language.Sources{w.editorServers()}
	}
	return language.Sources{w.editorServers(), w.servers}
}

// HasLanguageServers tells whether an editor or the daemon may have one for this folder. It starts none.
func (w *Workspace) HasLanguageServers() bool {
	return w.HasEditorServers() || w.servers != nil && w.servers.Installed()
}

// UnsavedUnder is UnsavedPaths for any folder. A server's project may reach beyond the workspace.
func (w *Workspace) UnsavedUnder(dir string) []string {
	return slices.DeleteFunc(w.hub.openPaths(dir), func(path string) bool { return !w.Unsaved(path) })
}
