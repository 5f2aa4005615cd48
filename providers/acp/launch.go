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
	// keys are the providers' keys, whose variables may have any name.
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
			"The policy in %s allows no custom agents. Remove command and prefix from [agents.%s] in the settings.",
			settings.PolicyDir(), name)
	}
	if len(own.Command) > 0 {
		p.command = own.Command
		p.install = ""
	}
	if len(p.command) == 0 {
		return launch{}, problem.BadSettings.Errorf(
			"%s has no command. Set one under [agents.%s] in the settings.", p.id, name)
	}
	l := launch{
		profile: p, dir: config.Cwd, keys: config.Keys(),
		argv: slices.Concat(own.Prefix, p.command), remote: len(own.Prefix) > 0,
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
		return l, problem.BadSettings.Errorf(
			"%s is not installed: %s is not on the PATH. Run `%s`.", p.label, program, p.install)
	}
	return l, problem.BadSettings.Errorf(
		"%s cannot start: %v. Correct [agents.%s] in the settings.", p.label, err, name)
}

// obeysProject reports whether the session's folder, or one above it, has one of the agent's project files.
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

func (l launch) key(config config.Config) poolKey {
	variables := slices.DeleteFunc(slices.Clone(l.env), func(entry string) bool { return !l.matters(entry) })
	slices.Sort(variables)
	own := config.Settings.Agents[l.name()].Env
	parts := slices.Concat([]string{l.id, l.dir, l.place.key()}, l.argv, own, variables)
	return sha256.Sum256([]byte(strings.Join(parts, "\x00")))
}

// matters reports whether an entry of the environment can change what the agent does.
// Many others differ between any two terminals, which could then share no process.
func (p profile) matters(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	if secret.Variable(name, value) {
		return true
	}
	name = strings.ToUpper(name)
	if name == "PATH" || name == "HOME" || strings.HasSuffix(name, "_PROXY") || strings.HasSuffix(name, "_URL") {
		return true
	}
	prefixes := append([]string{"XDG_CONFIG_", "XDG_DATA_", "AWS_", "AZURE_", "GOOGLE_"}, p.variables...)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
