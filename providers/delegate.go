package providers

import (
	"os"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/config"
	"agentls/session/terminals"
)

// promptFlags are for the programs that do not take a first prompt as a plain argument.
var promptFlags = map[string][]string{"copilot": {"-i"}, "opencode": {"--prompt"}}

// Delegate implements session.Providers.
func (*Providers) Delegate(cfg config.Config) (terminals.Program, error) {
	delegate := cfg.Settings.Delegate
	// Codex runs the hooks of all its sessions in one daemon, which keeps the first one's environment.
	program := terminals.Program{Argv: slices.Clone(delegate.Command), SharedHooks: delegate.Agent == "codex"}
	if len(program.Argv) == 0 {
		if strings.HasPrefix(delegate.Agent, "custom:") {
			const format = "set delegate.command to the interactive program of %s"
			return program, problem.BadSettings.Errorf(format, delegate.Agent)
		}
		program.Argv = []string{delegate.Agent}
		if delegate.Agent == config.NativeAgent {
			program.Argv[0] = "agentls"
			program.Native = true
		}
		if delegate.Model != "" {
			program.Argv = append(program.Argv, "--model", delegate.Model)
		}
		program.Argv = append(program.Argv, promptFlags[delegate.Agent]...)
	}
	_, err := cfg.Env.LookPath(program.Argv[0])
	if err != nil && program.Argv[0] == "agentls" {
		program.Argv[0], err = os.Executable()
	}
	if err != nil {
		return program, problem.BadSettings.Errorf("the delegate's program %q is not on the PATH; "+
			"install it, or change delegate.agent or delegate.command", program.Argv[0])
	}
	return program, nil
}
