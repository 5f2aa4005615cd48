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
	"agentls/internal/base/project"
	"agentls/internal/base/settings"
	"agentls/providers/registry"
	"agentls/session/config"
	"agentls/session/state"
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

// stored is what the database knows of a folder.
type stored struct {
	// trusted holds digests by folder.
	trusted map[string]string
	rules   []project.Saved
}

// withStore creates no database where there is none.
func (s Site) withStore(use func(db *store.Store) error) error {
	if _, err := os.Stat(filepath.Join(s.Env.DataDir(), store.FileName)); err != nil {
		return nil //nolint:nilerr // Nothing has been stored yet.
	}
	db, err := store.Open(s.Env.DataDir())
	if err != nil {
		return err
	}
	return cmp.Or(use(db), db.Close())
}

func (s Site) stored() (known stored, err error) {
	place := settings.PlaceOf(s.Env, s.Cwd)
	known.trusted = map[string]string{}
	err = s.withStore(func(db *store.Store) (err error) {
		for _, dir := range place.Folders() {
			if known.trusted[dir], err = db.Trusted(dir); err != nil {
				return err
			}
		}
		known.rules, err = place.SavedRules(db.Rules)
		return err
	})
	return known, err
}

func (s Site) folder(known stored) (settings.Folder, error) {
	trusts := func(dir, digest string) (bool, error) { return known.trusted[dir] == digest, nil }
	return settings.ReadFolder(s.Env, settings.PlaceOf(s.Env, s.Cwd), trusts)
}

// config returns the settings as a new session would have them.
func (s Site) config(folder settings.Folder) (config.Config, error) {
	loaded, err := settings.Load(s.Env, folder)
	loaded.Agent, loaded.Model = strings.ToLower(cmp.Or(s.Flags.Agent, loaded.Agent)), cmp.Or(s.Flags.Model, loaded.Model)
	mode := cmp.Or(s.Flags.Mode, state.Mode(loaded.Mode))
	return config.Config{Cwd: s.Cwd, Env: s.Env, Settings: loaded, Mode: mode}, err
}

// Values returns each setting in force, and the problems that keep others out.
func (s Site) Values() ([]settings.Value, []problem.Problem, error) {
	known, err := s.stored()
	if err != nil {
		return nil, nil, err
	}
	folder, err := s.folder(known)
	if err != nil {
		return nil, nil, err
	}
	flags := map[string]any{"agent": s.Flags.Agent, "model": s.Flags.Model, "mode": string(s.Flags.Mode)}
	maps.DeleteFunc(flags, func(_ string, value any) bool { return value == "" })
	values, err := settings.Explain(s.Env, folder, flags, s.PolicyDir)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(values, func(v settings.Value) bool { return v.Key == "model" }); values[i].Source == settings.Default {
		config, _ := s.config(folder)                       // Explain has read the same.
		values[i].Value, _ = registry.New(nil).Name(config) // A key picks one, and without any there is none.
	}
	for _, saved := range known.rules {
		values = append(values, settings.Value{Key: "permissions.allow", Value: saved.Rule, Source: "an approval; see /permissions"})
	}
	slices.SortStableFunc(values, func(a, b settings.Value) int {
		return cmp.Or(cmp.Compare(min(1, strings.Count(a.Key, ".")), min(1, strings.Count(b.Key, "."))), cmp.Compare(a.Key, b.Key))
	})
	return values, folder.Skipped, nil
}
