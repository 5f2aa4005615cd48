package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentls/internal/base/repo"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/workspace"
)

// launch is all that a server is started with.
type launch struct {
	kind
	program  string
	confined bool
	// root is the project that it serves. top is where its globs start, and origin the person's folder.
	root, top, origin string
	setup             boundary.Setup
}

// key is equal for the launches that one process can serve. Clients' environments
// differ in much, so only what changes the answers counts.
func (l launch) key() string {
	rules := l.setup.Rules
	var chosen []string
	for _, name := range []string{"HOME", "GOFLAGS", "GOOS", "GOARCH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"} {
		chosen = append(chosen, rules.Env.Get(name))
	}
	if len(rules.Deny)+len(rules.Ask) > 0 { // They start at the session's folder.
		chosen = slices.Concat(chosen, []string{rules.Root}, rules.Deny, rules.Ask)
	}
	return fmt.Sprintf("%q %q %q %q %q %v %q", l.name, l.program, l.command, l.files, l.root, l.confined, chosen)
}

var errNotInstalled = errors.New("is not installed")

// prepare finds a kind's program and decides how it may run, or tells why it cannot. It starts nothing.
func prepare(k kind, cfg config.Config, trusted func() bool) (launch, error) {
	if k.off != "" {
		return launch{}, errors.New(k.off)
	}
	name := cfg.Env.ExpandHome(k.command[0])
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(cmp.Or(k.dir, cfg.Cwd), name)
	}
	program, err := cfg.Env.LookPath(name)
	if err != nil {
		return launch{}, fmt.Errorf("%s %w", k.command[0], errNotInstalled)
	}
	if k.missing != nil {
		if err := k.missing(cfg.Env, program); err != nil {
			return launch{}, err
		}
	}
	err = boundary.Check(cfg.Env, cfg.Cwd, cfg.Settings.Sandbox, true)
	if err != nil && !trusted() {
		return launch{}, fmt.Errorf("%s may run this folder's code, so it needs the sandbox (%w), "+
			"or else the user's `agentls trust` here", k.name, err)
	}
	top := repo.Top(workspace.RealPath(cfg.Cwd))
	return launch{kind: k, program: program, confined: err == nil, top: top, origin: cfg.Origin}, nil
}

// projectOf returns the project that a folder belongs to: the outermost with one of the markers, in the folder's
// repository or else in the workspace. It is "" for the home folder, which no server should index.
func (k kind) projectOf(dir, work, home string) string {
	top := repo.Top(dir)
	if !repo.IsTop(top) || workspace.Holds(top, home) {
		top = work
	}
	var marked, module, outermost string
	for at := dir; workspace.Holds(top, at) && !workspace.Holds(at, home) && at != outermost; at = filepath.Dir(at) {
		outermost = at
		if hasAny(at, k.markers) {
			marked = at
		}
		if module == "" && k.module != "" && exists(filepath.Join(at, k.module)) {
			module = at
		}
	}
	return cmp.Or(marked, module, outermost)
}

func hasAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Status is what would become of a server in a folder.
type Status struct {
	Name string
	// Err tells why it would not be started.
	Err error
	// Wanted tells that the person has installed or configured it, and has not switched it off.
	Wanted   bool
	Confined bool
}

// Survey tells of each known or configured server. It starts none.
func Survey(cfg config.Config, trusted func() bool) (all []Status) {
	for _, k := range kinds(cfg.Settings) {
		l, err := prepare(k, cfg, trusted)
		all = append(all, Status{Name: k.name, Err: err, Wanted: isWanted(k, cfg, err), Confined: l.confined})
	}
	return all
}

// isWanted is as in Status, given the error of prepare.
func isWanted(k kind, cfg config.Config, err error) bool {
	table, configured := cfg.Settings.LanguageServers[k.name]
	return configured && !table.Disabled || k.off == "" && !errors.Is(err, errNotInstalled)
}
