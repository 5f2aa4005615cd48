package boundary

import (
	"os"
	"path/filepath"
	"slices"

	"agentls/internal/base/environ"
	"agentls/session/secret"
	"agentls/session/workspace"
	"agentls/terminal/sandbox"
)

// ServerGate tells how a turn may start a language server.
type ServerGate struct {
	// Setup returns the rules as they are now.
	Setup func() Setup
	// Trusted tells whether the folder is. Only then does a server run where there is no sandbox.
	Trusted func() bool
}

// ServerEnv returns the environment of a language server. It has no secret, whatever commands may keep.
func (s Setup) ServerEnv() environ.Env {
	return secret.Withhold(s.Rules.Env, s.Settings.KeyVariables(), func(string) bool { return false })
}

// ServerBox returns the place for a language server that works in root, a folder of the person's project or of
// a worktree of that. It reaches no network and writes only to a layer over its caches.
// The caller closes the box's Shared.
func (s Setup) ServerBox(project, root string) *sandbox.Box {
	env := s.Rules.Env
	s.Shown = nil // It outlives the session.
	box := s.box()
	box.ReadOnly = true
	s.hideSecrets(&box, false)
	// A layer would not show what is installed later, so the folders of dependencies get none.
	// Cargo's needs one, since it unpacks crates there.
	cargo := env.Folder("CARGO_HOME", filepath.Join(env.Home(), ".cargo"))
	_ = os.MkdirAll(env.CacheHome(), 0o700) // Without it, the server says what it cannot write.
	for _, cache := range []string{env.CacheHome(), env.Folder("GOCACHE", env.CacheHome()), cargo} {
		cache = workspace.RealPath(cache)
		if !workspace.Holds(cache, root) && !anyHolds(slices.Concat(box.Hidden, box.Caches), cache) {
			box.Caches = append(box.Caches, cache)
		}
	}
	box.Shared = sandbox.NewShared(layersOf(env, project)+"-servers", temporaryFolder(env))
	return &box
}
