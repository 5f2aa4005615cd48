package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentls/clients/tui"
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/internal/base/spelling"
)

// addChat makes the root command the terminal client.
func addChat(root *cobra.Command, f *flags) {
	root.Use = "agentls [PROMPT]"
	root.Long = `A language server for coding agents. Without a command, it opens the chat in this terminal.
Quitting or closing the terminal leaves a turn running; -c comes back to it.`
	root.Example = `  agentls "the tests fail, fix them"
  agentls -c`
	root.Args = refuseMisspeltCommand
	paneOf := root.Flags().Int("pane", 0, "be the pane of the `agentls shell` whose shell has this process id")
	root.Flags().Lookup("pane").Hidden = true
	root.RunE = func(_ *cobra.Command, args []string) error {
		config := chatConfig()
		config.Conn = f.Options
		config.Target = f.target
		config.Prompt = strings.TrimSpace(strings.Join(args, " "))
		config.PaneOf = *paneOf
		return tui.Run(config)
	}
	f.addTarget(root)
	f.addWorktree(root)
}

// refuseMisspeltCommand keeps `agentls sesions list` from starting a turn. More words,
// or any after --, are a prompt.
func refuseMisspeltCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || len(args) > 2 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	meant := spelling.Nearest(args[0], subcommands(root))
	if len(args) == 1 { // what other programs call these
		ours := map[string]string{"version": "--version", "login": "auth login", "logout": "auth logout"}
		meant = cmp.Or(ours[args[0]], meant)
	}
	if meant != "" {
		return problem.InvalidParams.Errorf("unknown command %q; did you mean %q? "+
			"To send it as a prompt, put -- before it", args[0], meant)
	}
	return nil
}

// chatConfig reads the user's own settings: a folder's must not change what a key does.
func chatConfig() tui.Config {
	config := tui.Config{Env: environ.Env(os.Environ())}
	// Broken settings leave the defaults in force, and the server's warning reports them.
	if loaded, err := settings.Load(config.Env, settings.Folder{}); err == nil {
		config.Theme = loaded.UI.Theme
		config.Quiet = !loaded.UI.Notify
		config.Keys = loaded.UI.Keys
	}
	return config
}
