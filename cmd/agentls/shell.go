package main

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"agentls/clients/shell"
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
	"agentls/terminal/integration"
)

func shellCommand(f *flags) *cobra.Command {
	config := shell.Config{Side: state.DirectionRight}
	cmd := &cobra.Command{
		Use:   "shell [SHELL]",
		Short: "Run your shell with the agent beside it",
		Long: `Run your own shell, with the agent a key away. F12 shows and hides its pane, and after a failed
command Alt+R asks it for a fix. A line that starts with ? goes to the delegate agent.`,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if f.Standalone {
				return problem.InvalidParams.Errorf("the shell and its pane share a session through the daemon; " +
					"leave out --standalone")
			}
			config.Conn = f.Options
			config.Target = f.target
			config.Env = os.Environ()
			// Broken settings leave the defaults in force, and the pane reports them.
			if loaded, err := settings.Load(config.Env, settings.Folder{}); err == nil {
				config.Side = state.Direction(loaded.Pane.Side)
				config.Keys = loaded.UI.Keys
			}
			if config.Launch, config.Integrated, err = shellLaunch(config.Env, args); err != nil {
				return err
			}
			runtime.GOMAXPROCS(1) // A second processor would only take time from the shell's programs.
			code, err := shell.Run(config)
			if err == nil && code != 0 {
				os.Exit(code)
			}
			return err
		},
	}
	f.addTarget(cmd)
	// With these, one shell starts another in tmux.
	cmd.Flags().StringVar(&config.TerminalID, "terminal-id", "", "")
	cmd.Flags().StringVar(&config.FirstLine, "first-line", "", "")
	cmd.Flags().Lookup("terminal-id").Hidden = true
	cmd.Flags().Lookup("first-line").Hidden = true
	return cmd
}

// shellLaunch adds the integration to a shell. A program with arguments runs as it is.
func shellLaunch(env environ.Env, args []string) (launch integration.Launch, integrated bool, err error) {
	if len(args) > 1 {
		return integration.Launch{Argv: args}, false, nil
	}
	program := integration.UserShell(env.Get("SHELL"))
	if len(args) == 1 {
		program = args[0]
	}
	_, unknown := integration.Script(program)
	launch, err = prepareShell(program)
	return launch, unknown == nil, err
}
