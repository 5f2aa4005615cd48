package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentls/clients/tui"
	"agentls/internal/environ"
	"agentls/internal/settings"
)

// addChat makes the root command the terminal client.
func addChat(root *cobra.Command, f *flags) {
	root.Use = "agentls [PROMPT]"
	root.Long = `A language server for coding agents. Without a command, it opens the chat in this terminal.
Quitting or closing the terminal leaves a turn running; -c comes back to it.`
	root.Example = `  agentls "the tests fail, fix them"
  agentls -c`
	root.Args = cobra.ArbitraryArgs
	paneOf := root.Flags().Int("pane", 0, "be the pane of the `agentls shell` whose shell has this process id")
	root.Flags().Lookup("pane").Hidden = true
	root.RunE = func(_ *cobra.Command, args []string) error {
		config := chatConfig()
		config.Conn, config.Target, config.Prompt = f.Options, f.target, strings.TrimSpace(strings.Join(args, " "))
		config.PaneOf = *paneOf
		return tui.Run(config)
	}
	f.addTarget(root)
}

// chatConfig reads the user's own settings: no folder has a say in what a key does.
func chatConfig() tui.Config {
	config := tui.Config{Env: environ.Env(os.Environ())}
	// Broken settings leave the defaults in force, and the server's warning reports them.
	if loaded, err := settings.Load(config.Env, settings.Folder{}); err == nil {
		config.Theme, config.Quiet, config.Keys = loaded.UI.Theme, !loaded.UI.Notify, loaded.UI.Keys
	}
	return config
}
