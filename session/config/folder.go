package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/project"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

// Store keeps what the person has decided about folders.
type Store interface {
	// Rules returns those that they allowed always.
	Rules(dir string) ([]string, error)
	AddRules(dir string, rules []string) error
	RemoveRule(dir, rule string) error
	// Trusted returns the digest of the settings that they trusted, or "".
	Trusted(dir string) (string, error)
	Trust(dir, digest string) error
}

// Folder is where a session works.
type Folder struct {
	Store     Store
	PolicyDir string
	// Origin is the person's folder, whose settings and rules count. Cwd differs from it only in a worktree.
	Origin, Cwd string
	// Worktree is the top of that worktree, and Checkout the top of the person's own.
	Worktree, Checkout string
}

// Place returns the folders whose settings hold here.
func (f Folder) Place(env environ.Env) project.Place {
	place := settings.PlaceOf(env, f.Origin)
	place.Checkout = f.Checkout
	place.Copy = f.Worktree
	return place
}

// Files reads the folder's settings files, as far as they are trusted.
func (f Folder) Files(env environ.Env) (settings.Folder, error) {
	return settings.ReadFolder(env, f.Place(env), func(dir, digest string) (bool, error) {
		trusted, err := f.Store.Trusted(dir)
		return trusted == digest, err
	})
}

// Load returns the settings alone, without the session's choices or the policy.
// The warnings name what was skipped. With an error, the config still has the environment.
func (f Folder) Load(env environ.Env) (_ Config, warnings []problem.Problem, _ error) {
	config := Config{Cwd: f.Cwd, Origin: f.Origin, Env: env}
	files, err := f.Files(env)
	if err != nil {
		return config, nil, err
	}
	config.Settings, err = settings.Load(env, files)
	config.Settings.Permissions.Granting = files.Granting(env)
	return config, files.Skipped, err
}

// Resolve is Load with the session's choices over the settings, and the policy over both.
func (f Folder) Resolve(env environ.Env, chosen Chosen) (_ Config, warnings []problem.Problem, _ error) {
	config, warnings, err := f.Load(env)
	set := &config.Settings
	set.Agent = strings.ToLower(cmp.Or(chosen.Agent, set.Agent, NativeAgent))
	if config.Hosted() {
		set.Model = set.Agents[strings.TrimPrefix(set.Agent, "custom:")].Model
	}
	set.Model = cmp.Or(chosen.Model, set.Model)
	set.Effort = cmp.Or(chosen.Effort, set.Effort, settings.DefaultEffort)
	config.Mode = cmp.Or(chosen.Mode, state.Mode(set.Mode), state.ModeAsk)
	if err != nil {
		return config, warnings, err
	}
	if config.Policy, err = settings.LoadPolicy(f.PolicyDir); err != nil {
		return config, warnings, err
	}
	denied := f.Place(env).Restrictions(config.Policy.Deny, f.Origin)
	set.Permissions.Deny = slices.Concat(denied, set.Permissions.Deny)
	return config, warnings, config.Policy.CheckAgent(set.Agent)
}

// Seal returns a digest of all that Trust would trust now.
func (f Folder) Seal(env environ.Env) (string, error) {
	_, digests, err := f.readAsTrusted(env)
	return seal(digests), err
}

func seal(digests map[string]string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", digests)))
}

// readAsTrusted is Files as if all were trusted, with the digest of each part by its path.
func (f Folder) readAsTrusted(env environ.Env) (settings.Folder, map[string]string, error) {
	digests := map[string]string{f.Origin: ""}
	files, err := settings.ReadFolder(env, f.Place(env), func(path, digest string) (bool, error) {
		digests[path] = digest
		return true, nil
	})
	return files, digests, err
}

// Trust trusts the settings that hold here as they are now, and returns their files. It refuses broken ones.
// Where the person was asked, shown is the Seal of that moment, and what has changed since is refused too.
func (f Folder) Trust(env environ.Env, shown string) ([]string, error) {
	files, digests, err := f.readAsTrusted(env)
	if err != nil {
		return nil, err
	}
	if shown != "" && shown != seal(digests) {
		return nil, problem.InvalidParams.Errorf(
			"nothing was trusted, since the settings changed while you were asked; read them, and trust them again")
	}
	if _, err := settings.Load(env, files); err != nil {
		return nil, err
	}
	for dir, digest := range digests {
		if err := f.Store.Trust(dir, digest); err != nil {
			return nil, err
		}
	}
	return files.Files, f.Store.Trust(f.trustedKey(), seal(digests))
}

// Trusted tells whether the person has trusted the folder, even one without settings, and those are still as they were.
func (f Folder) Trusted(env environ.Env) bool {
	trusted, _ := f.Store.Trusted(f.trustedKey()) // If the store fails, they have not.
	now, err := f.Seal(env)
	return err == nil && trusted == now
}

func (f Folder) trustedKey() string { return "trusted " + f.Origin }

// Decline remembers that the person goes on without the settings that have this Seal.
func (f Folder) Decline(seal string) error { return f.Store.Trust(f.declinedKey(), seal) }

// Declined tells whether they have. If the store fails, they are only asked again.
func (f Folder) Declined(seal string) bool {
	declined, _ := f.Store.Trusted(f.declinedKey())
	return declined == seal
}

// declinedKey is no absolute path, so it stands for no folder's trust.
func (f Folder) declinedKey() string { return "declined " + f.Origin }

// SavedRules returns the rules that the person allowed always, here or higher up in the repository.
func (f Folder) SavedRules(env environ.Env) (rules []string, _ error) {
	saved, err := f.Place(env).SavedRules(f.Store.Rules)
	for _, each := range saved {
		rules = append(rules, each.Rule)
	}
	return rules, err
}

// RemoveRule removes one of SavedRules from each folder that has it, and returns what it removed.
func (f Folder) RemoveRule(env environ.Env, rule string) (removed []project.Saved, _ error) {
	saved, err := f.Place(env).SavedRules(f.Store.Rules)
	if err != nil {
		return nil, err
	}
	for _, each := range saved {
		if each.Rule != rule {
			continue
		}
		if err := f.Store.RemoveRule(each.Folder, each.Text); err != nil {
			return removed, err
		}
		removed = append(removed, each)
	}
	return removed, nil
}

// RealFolder resolves links, so that one folder has one name for its sessions, rules and trust.
func RealFolder(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", problem.InvalidParams.Errorf("cannot work in %s: %v", path, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", problem.InvalidParams.Errorf("cannot work in %s: it is not a folder", path)
	}
	return resolved, nil
}
