package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/terminal/integration"
)

func shellInitCommand() *cobra.Command {
	var launch bool
	cmd := &cobra.Command{
		Use:   "shell-init SHELL",
		Short: "Print the integration for bash, zsh, fish or pwsh",
		Long:  "Print the script that makes a shell mark its commands. `agentls shell` needs none in your profile.",
		Example: `  eval "$(agentls shell-init bash)"
  agentls shell-init fish | source
  agentls shell-init pwsh | Out-String | Invoke-Expression`,
		Args:      oneArg,
		ValidArgs: []string{"bash", "zsh", "fish", "pwsh"},
		RunE: func(_ *cobra.Command, args []string) error {
			if launch {
				return printLaunch(args[0])
			}
			script, err := integration.Script(args[0])
			if err != nil {
				return problem.InvalidParams.Errorf("%v", err)
			}
			_, err = fmt.Print(script)
			return err
		},
	}
	cmd.Flags().BoolVar(&launch, "launch", false, "print as JSON how to start SHELL with the integration")
	return cmd
}

func prepareShell(shell string) (integration.Launch, error) {
	env := environ.Env(os.Environ())
	return integration.Prepare(shell, filepath.Join(env.StateDir(), "shell"), env.Get("ZDOTDIR"))
}

func printLaunch(shell string) error {
	launch, err := prepareShell(shell)
	if err != nil {
		return err
	}
	encoded, err := rpc.Marshal(launch)
	if err == nil {
		_, err = fmt.Printf("%s\n", encoded)
	}
	return err
}
