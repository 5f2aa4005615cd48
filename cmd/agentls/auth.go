package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agentls/internal/base/settings"
	"agentls/providers/registry"
	"agentls/session/config"
)

// maxKey bounds what is read of a piped key.
const maxKey = 16 << 10

func authCommand(f *flags) *cobra.Command {
	// A keyring belongs to this login, so these commands need no daemon.
	here := func(cmd *cobra.Command, action func(cmd *cobra.Command, config config.Config, args []string) error) *cobra.Command {
		cmd.PreRunE = f.refuseServer
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			config, err := ownConfig()
			if err != nil {
				return err
			}
			return action(cmd, config, args)
		}
		return cmd
	}
	list := here(&cobra.Command{Use: "list", Short: "Show where each provider's key comes from", Args: cobra.NoArgs}, listAccounts)
	list.Flags().Bool("json", false, "print JSON")
	return group("auth", "Keep API keys in the system keyring", list,
		here(&cobra.Command{Use: "login PROVIDER", Short: "Save a key, typed or piped in", Args: oneArg, ValidArgsFunction: completeProviders}, login),
		here(&cobra.Command{Use: "logout PROVIDER", Short: "Remove a key", Args: oneArg, ValidArgsFunction: completeProviders}, logout))
}

// ownConfig has the user's settings, and no folder's.
func ownConfig() (config config.Config, err error) {
	config.Env = os.Environ()
	config.Settings, err = settings.Load(config.Env, settings.Folder{})
	return config, err
}

func listAccounts(cmd *cobra.Command, config config.Config, _ []string) error {
	accounts := registry.Accounts(config)
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(os.Stdout).Encode(accounts)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, account := range accounts {
		source := "no key"
		if account.Source != "" {
			source = "key from " + account.Source
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", account.Provider, source) // Flush reports it.
	}
	return table.Flush()
}

func login(cmd *cobra.Command, config config.Config, args []string) error {
	note, err := registry.New(nil).Login(cmd.Context(), config, args[0], func() (string, error) { return readKey(args[0]) })
	if err == nil {
		fmt.Println(strings.TrimSpace("Saved the key in the system keyring. " + note))
	}
	return err
}

func logout(_ *cobra.Command, config config.Config, args []string) error {
	err := registry.New(nil).Logout(config, args[0])
	if err == nil {
		fmt.Println("Removed the key from the system keyring.")
	}
	return err
}

func readKey(provider string) (string, error) {
	before, err := term.GetState(os.Stdin.Fd())
	if err != nil { // not a terminal
		key, err := io.ReadAll(io.LimitReader(os.Stdin, maxKey))
		return string(key), err
	}
	// Ctrl+C must not leave the terminal without its echo.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() {
		<-interrupted
		_ = term.Restore(os.Stdin.Fd(), before)
		os.Exit(exitFailed)
	}()
	fmt.Fprintf(os.Stderr, "API key for %s (not shown): ", provider)
	defer fmt.Fprintln(os.Stderr)
	key, err := term.ReadPassword(os.Stdin.Fd())
	return string(key), err
}
