package acp

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/config"
	"agentls/session/secret"
)

// launch is how one client would start an agent.
type launch struct {
	profile
	argv []string // It starts with an absolute path.
	dir  string
	env  environ.Env
	// keys are the providers', whose variables may have any name.
	keys []string
	// remote tells that it runs behind a prefix, out of reach of this host's files and ports.
	remote bool
	// place is the zero value until confine has set it.
	place place
}

func (p profile) launch(config config.Config) (launch, error) {
	name := p.name()
	own := config.Settings.Agents[name]
	if len(own.Command)+len(own.Prefix) > 0 && !config.Policy.AllowCustomAgents {
		return launch{}, problem.Forbidden.Errorf(
			"The policy in %s allows no custom agents. Remove command and prefix from [agents.%s] in the settings.", settings.PolicyDir(), name)
	}
	if len(own.Command) > 0 {
		p.command, p.install = own.Command, ""
	}
	if len(p.command) == 0 {
		return launch{}, problem.BadSettings.Errorf("%s has no command. Set one under [agents.%s] in the settings.", p.id, name)
	}
	l := launch{
		profile: p, argv: slices.Concat(own.Prefix, p.command), dir: config.Cwd, keys: config.Keys(), remote: len(own.Prefix) > 0,
		// With CLAUDECODE, Claude takes itself for nested and refuses to start.
		env: slices.Concat(p.askingEnv, config.Env.Without("CLAUDECODE"), own.Env).With("PWD", config.Cwd),
	}
	program := l.argv[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(l.dir, program)
	}
	path, err := l.env.LookPath(program)
	switch {
	case err == nil:
		l.argv[0] = path
		return l, nil
	case p.install != "" && !l.remote:
		return l, problem.BadSettings.Errorf("%s is not installed: %s is not on the PATH. Run `%s`.", p.label, program, p.install)
	}
	return l, problem.BadSettings.Errorf("%s cannot start: %v. Correct [agents.%s] in the settings.", p.label, err, name)
}

// obeysProject tells whether a folder above or at the session's has a say in what the agent starts.
func (l launch) obeysProject() bool {
	for dir := l.dir; dir != l.env.Home() && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range l.projectFiles {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return true
			}
		}
	}
	return false
}

// poolKey is equal for the launches that may share a process.
type poolKey [sha256.Size]byte

// key leaves out the variables that differ between any two terminals and do not matter to an agent.
func (l launch) key(config config.Config) poolKey {
	prefixes := append([]string{"PATH=", "HOME=", "XDG_CONFIG_", "XDG_DATA_", "AWS_", "AZURE_", "GOOGLE_"}, l.variables...)
	variables := slices.DeleteFunc(slices.Clone(l.env), func(entry string) bool {
		if name, value, _ := strings.Cut(entry, "="); secret.Variable(name, value) {
			return false
		}
		entry = strings.ToUpper(entry)
		name, _, _ := strings.Cut(entry, "=")
		return !strings.HasSuffix(name, "_PROXY") && !strings.HasSuffix(name, "_URL") &&
			!slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	slices.Sort(variables)
	own := config.Settings.Agents[l.name()].Env
	return sha256.Sum256([]byte(strings.Join(slices.Concat([]string{l.id, l.dir, l.place.key()}, l.argv, own, variables), "\x00")))
}
