package acp

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/environ"
	"agentls/internal/settings"
	"agentls/session"
	"agentls/session/state"
)

const customPrefix = "custom:"

// profile is what is known of an agent before it runs.
type profile struct {
	id, label       string
	command         []string
	install, signIn string
	// variables are the prefixes of those that configure it.
	variables []string
	// projectFiles are those of a folder that can have it start a program before any prompt.
	projectFiles []string
	// askingMode is the mode in which it asks before it acts.
	askingMode string
	// askingEnv does the same for an agent that has no such mode.
	askingEnv []string
	// missingIsEmpty tells that it cannot create a file unless reading that file succeeds.
	missingIsEmpty bool
	// readsToWrite tells that it has us read each file that it is about to write, without showing that to its model.
	readsToWrite bool
	// complete adds to the report of a call what the agent tells in a way of its own. It may be nil.
	complete func(id sdk.ToolCallId, r *report)
}

func builtin() []profile {
	return []profile{{
		id: "copilot", label: "GitHub Copilot", command: []string{"copilot", "--acp"},
		install: "npm install -g @github/copilot", signIn: "run `copilot login`",
		variables: []string{"COPILOT_", "GH_", "GITHUB_"}, askingMode: "https://agentclientprotocol.com/protocol/session-modes#agent",
		projectFiles: []string{".mcp.json", ".github/mcp.json", ".github/hooks", ".github/copilot"},
	}, {
		id: "claude", label: "Claude", command: []string{"claude-agent-acp"},
		install: "npm install -g @agentclientprotocol/claude-agent-acp", signIn: "run `claude` and its /login, or set ANTHROPIC_API_KEY",
		variables: []string{"ANTHROPIC_", "CLAUDE_"}, askingMode: "default",
		projectFiles: []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json"},
	}, {
		id: "codex", label: "Codex", command: []string{"codex-acp"},
		install: "npm install -g @agentclientprotocol/codex-acp", signIn: "run `codex login`",
		variables: []string{"OPENAI_", "CODEX_"}, askingMode: "read-only", projectFiles: []string{".codex"},
	}, {
		id: "gemini", label: "Gemini", command: []string{"gemini", "--acp"},
		install: "npm install -g @google/gemini-cli", signIn: "run `gemini` and sign in, or set GEMINI_API_KEY",
		variables: []string{"GEMINI_"}, askingMode: "default", missingIsEmpty: true, readsToWrite: true, complete: completeGemini,
		projectFiles: []string{".gemini/settings.json"},
	}, {
		id: "opencode", label: "OpenCode", command: []string{"opencode", "acp"},
		install: "npm install -g opencode-ai", signIn: "run `opencode auth login`",
		variables: []string{"OPENCODE_"}, askingEnv: []string{`OPENCODE_PERMISSION={"bash":"ask","edit":"ask","webfetch":"ask"}`},
		projectFiles: []string{"opencode.json", "opencode.jsonc", ".opencode"},
	}}
}

// completeGemini finds a tool's name in the call's id, a command in its title, and the command's folder in its text.
func completeGemini(id sdk.ToolCallId, r *report) {
	if name, _, ok := strings.Cut(string(id), "__"); ok {
		r.name = name
	}
	if r.kind != sdk.ToolKindExecute || r.input != nil {
		return
	}
	input := map[string]string{"command": r.title}
	if rest, ok := strings.CutPrefix(r.output(), "[in "); ok {
		input["cwd"], _, _ = strings.Cut(rest, "]")
	}
	r.input, _ = json.Marshal(input) // Strings cannot fail.
}

// profiles returns the built-in agents, and the custom ones of the settings.
func profiles(config session.Config) []profile {
	all := builtin()
	for _, name := range slices.Sorted(maps.Keys(config.Settings.Agents)) {
		if !slices.ContainsFunc(all, func(p profile) bool { return p.id == name }) {
			all = append(all, profile{id: customPrefix + name, label: name, signIn: "sign in as its manual says"})
		}
	}
	return all
}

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
}

func (p profile) launch(config session.Config) (launch, error) {
	name := strings.TrimPrefix(p.id, customPrefix)
	own := config.Settings.Agents[name]
	if len(own.Command)+len(own.Prefix) > 0 && !config.Policy.AllowCustomAgents {
		return launch{}, state.ReasonForbidden.Errorf(
			"The policy in %s allows no custom agents. Remove command and prefix from [agents.%s] in the settings.", settings.PolicyDir(), name)
	}
	if len(own.Command) > 0 {
		p.command, p.install = own.Command, ""
	}
	if len(p.command) == 0 {
		return launch{}, state.ReasonBadSettings.Errorf("%s has no command. Set one under [agents.%s] in the settings.", p.id, name)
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
		return l, state.ReasonBadSettings.Errorf("%s is not installed: %s is not on the PATH. Run `%s`.", p.label, program, p.install)
	}
	return l, state.ReasonBadSettings.Errorf("%s cannot start: %v. Correct [agents.%s] in the settings.", p.label, err, name)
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
func (l launch) key(config session.Config) poolKey {
	prefixes := append([]string{"PATH=", "HOME=", "XDG_CONFIG_", "XDG_DATA_", "AWS_", "AZURE_", "GOOGLE_"}, l.variables...)
	variables := slices.DeleteFunc(slices.Clone(l.env), func(entry string) bool {
		entry = strings.ToUpper(entry)
		name, _, _ := strings.Cut(entry, "=")
		return !isSecret(name) && !strings.HasSuffix(name, "_PROXY") && !strings.HasSuffix(name, "_URL") &&
			!slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	slices.Sort(variables)
	own := config.Settings.Agents[strings.TrimPrefix(l.id, customPrefix)].Env
	return sha256.Sum256([]byte(strings.Join(slices.Concat([]string{l.id, l.dir}, l.argv, own, variables), "\x00")))
}

func isSecret(variable string) bool {
	return slices.ContainsFunc([]string{"_KEY", "_TOKEN", "_SECRET", "_PASSWORD"}, func(suffix string) bool {
		return strings.HasSuffix(variable, suffix)
	})
}
