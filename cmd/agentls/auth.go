package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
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
	list := f.localCommand("list", "Show where each provider's key comes from", cobra.NoArgs, listAccounts)
	list.Flags().Bool("json", false, "print JSON")
	in := f.localCommand("login PROVIDER", "Save a key, typed or piped in", oneArg, login)
	in.Flags().Bool("file", false, "keep it in a private file, not in the system keyring")
	in.ValidArgsFunction = completeProviders
	out := f.localCommand("logout PROVIDER", "Remove a key", oneArg, logout)
	out.ValidArgsFunction = completeProviders
	return group("auth", "Keep API keys in the system keyring or a private file", list, in, out)
}

// ownConfig has the user's settings, and no folder's.
func ownConfig() (config config.Config, err error) {
	config.Env = os.Environ()
	config.Settings, err = settings.Load(config.Env, settings.Folder{})
	return config, err
}

func listAccounts(cmd *cobra.Command, _ []string) error {
	config, err := ownConfig()
	if err != nil {
		return err
	}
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

func login(cmd *cobra.Command, args []string) error {
	config, err := ownConfig()
	if err != nil {
		return err
	}
	ask := func() (string, error) { return readKey(args[0]) }
	inFile, _ := cmd.Flags().GetBool("file")
	told, err := registry.New(nil).Login(cmd.Context(), config, args[0], inFile, ask, agreeToFile)
	if err == nil {
		fmt.Println(told)
	}
	return err
}

// agreeToFile returns nil if the person accepts the offer. Where the key came from a pipe, nobody can be asked.
func agreeToFile(offer error) error {
	if !term.IsTerminal(os.Stdin.Fd()) {
		return fmt.Errorf("%w To agree, add --file", offer)
	}
	fmt.Fprintf(os.Stderr, "%v\nKeep it in the file? [y/N] ", offer)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of the input is a no.
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("the key was not saved")
	}
	return nil
}

func logout(cmd *cobra.Command, args []string) error {
	config, err := ownConfig()
	if err != nil {
		return err
	}
	told, err := registry.New(nil).Logout(cmd.Context(), config, args[0])
	if err == nil {
		fmt.Println(told)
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
