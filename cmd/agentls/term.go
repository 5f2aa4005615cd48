package main

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/server/api"
	"agentls/session/state"
)

// termAction is what a command does with its terminal and its words.
type termAction func(ctx context.Context, t cli.Term, text string) error

func onTerminal(f *flags, use, short string, args cobra.PositionalArgs, action termAction) *cobra.Command {
	var id string
	var timeout time.Duration
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	cmd.RunE = headless(f, func(c *cli.CLI, cmd *cobra.Command, words []string) error {
		ctx := cmd.Context()
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		return action(ctx, c.Term(id), strings.Join(words, " "))
	})
	const usage = "use the terminal with this `id`, instead of the one that this runs in"
	cmd.Flags().StringVarP(&id, "terminal", "t", "", usage)
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s")
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

func termCommand(f *flags) *cobra.Command {
	plain := func(use, short string, action func(cli.Term, context.Context) error) *cobra.Command {
		return onTerminal(f, use, short, cobra.NoArgs, func(ctx context.Context, t cli.Term, _ string) error {
			return action(t, ctx)
		})
	}
	var insert bool
	send := onTerminal(f, "send COMMAND", "Run a command at the terminal's prompt", someArgs,
		func(ctx context.Context, t cli.Term, command string) error { return t.Send(ctx, command, !insert) })
	send.Flags().BoolVar(&insert, "insert", false, "type it, and leave Enter to the person")
	return group("term", "Control the terminals of `agentls shell`, Neovim and VS Code",
		plain("list", "List the terminals", cli.Term.List),
		plain("read", "Print the end of the terminal's text", cli.Term.Read),
		send,
		opener(f, "open [COMMAND]", "Open a terminal in the same window, and print its id", nil, api.TermOpen),
		plain("focus", "Show the terminal", func(t cli.Term, ctx context.Context) error {
			return t.Act(ctx, api.TermFocus)
		}),
		plain("close", "Close the terminal", func(t cli.Term, ctx context.Context) error {
			return t.Act(ctx, api.TermClose)
		}),
		plain("wait", "Wait for the terminal's command, print its output, and fail if it did", cli.Term.Wait),
		plain("events", "Print the terminal's commands as they start and finish", cli.Term.Events),
	)
}

func delegateCommand(f *flags) *cobra.Command {
	const short = "Hand a prompt to the delegate agent, in a new terminal"
	return opener(f, "delegate PROMPT", short, someArgs, api.TermDelegate)
}

type openMethod = api.Request[api.TermOpenParams, api.TermOpenResult]

func opener(f *flags, use, short string, args cobra.PositionalArgs, method openMethod) *cobra.Command {
	var split string
	cmd := onTerminal(f, use, short, args, func(ctx context.Context, t cli.Term, text string) error {
		place := state.Place{Direction: state.Direction(split), Cwd: f.Cwd}
		if split != "" {
			place.Placement = state.NewSplit
		}
		if f.Cwd != "" && !filepath.IsAbs(f.Cwd) {
			place.Cwd = t.Client.Cwd()
		}
		return t.Open(ctx, method, place, text)
	})
	const usage = "split toward this `side` (right, left, up or down), instead of opening a tab"
	cmd.Flags().StringVar(&split, "split", "", usage)
	return cmd
}
