package doctor

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/providers/registry"
	"agentls/session/config"
	"agentls/session/store"
)

// Site is a client that is about to start: what is examined.
type Site struct {
	Env environ.Env
	// Cwd is absolute, with links resolved.
	Cwd string
	// Flags holds --agent, --model and --mode.
	Flags     config.Chosen
	PolicyDir string
	Version   string
}

// noStore stands for a database that is not there, or cannot be opened.
type noStore struct{ config.Store }

func (noStore) Rules(string) ([]string, error) { return nil, nil }
func (noStore) Trusted(string) (string, error) { return "", nil }

// openStore creates no database. Where there is none, it returns nil and no error.
func (s Site) openStore() (*store.Store, error) {
	if _, err := os.Stat(filepath.Join(s.Env.DataDir(), store.FileName)); err != nil {
		return nil, nil //nolint:nilerr // Nothing has been stored yet.
	}
	return store.Open(s.Env.DataDir())
}

// folder returns the folder as a new session would have it. db may be nil.
func (s Site) folder(db *store.Store) config.Folder {
	folder := config.Folder{Store: noStore{}, PolicyDir: s.PolicyDir, Origin: s.Cwd, Cwd: s.Cwd}
	if db != nil {
		folder.Store = db
	}
	return folder
}

// nativeConfig returns the native agent's config, also where another agent is in use. The settings must be sound.
func (s Site) nativeConfig(folder config.Folder) config.Config {
	cfg, _, _ := folder.Resolve(s.Env, s.Flags)
	if cfg.Hosted() {
		cfg, _, _ = folder.Resolve(s.Env, config.Chosen{Agent: config.NativeAgent})
	}
	return cfg
}

// Values returns each setting in force, and the problems that keep others out.
func (s Site) Values() ([]settings.Value, []problem.Problem, error) {
	db, err := s.openStore()
	if err != nil {
		return nil, nil, err
	}
	if db != nil {
		defer db.Close()
	}
	folder := s.folder(db)
	files, err := folder.Files(s.Env)
	if err != nil {
		return nil, nil, err
	}
	flags := map[string]any{"agent": s.Flags.Agent, "model": s.Flags.Model, "mode": string(s.Flags.Mode)}
	maps.DeleteFunc(flags, func(_ string, value any) bool { return value == "" })
	values, err := settings.Explain(s.Env, files, flags, s.PolicyDir)
	if err != nil {
		return nil, nil, err
	}
	model := &values[slices.IndexFunc(values, func(v settings.Value) bool { return v.Key == "model" })]
	if model.Source == settings.Default { // A provider's key picks one. Without any key there is none.
		model.Value, _ = registry.New(nil).Name(s.nativeConfig(folder))
	}
	saved, err := folder.SavedRules(s.Env)
	for _, rule := range saved {
		const source = "an approval; see /permissions"
		values = append(values, settings.Value{Key: "permissions.allow", Value: rule, Source: source})
	}
	inTable := func(v settings.Value) int { return min(1, strings.Count(v.Key, ".")) }
	slices.SortStableFunc(values, func(a, b settings.Value) int {
		return cmp.Or(inTable(a)-inTable(b), cmp.Compare(a.Key, b.Key))
	})
	return values, files.Skipped, err
}
