package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/server/daemon"
	"agentls/session/state"
)

// How long the daemon may fail to answer before a command gives up. A run has more to lose than the others.
const (
	commandTimeout = 10 * time.Second
	runTimeout     = 30 * time.Second
	minRunTimeout  = 5 * time.Second
)

type headlessAction func(c *cli.CLI, cmd *cobra.Command, args []string) error

// headless returns a command's action, which gets a connection and the standard streams.
func headless(f *flags, action headlessAction) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		client, err := conn.Start(f.Options)
		if err != nil {
			return err
		}
		defer client.Close()
		ctx, stop := f.whileDaemonAnswers(cmd.Context(), timeoutOf(cmd))
		defer stop()
		cmd.SetContext(ctx)
		asJSON, _ := cmd.Flags().GetBool("json") // False for a command without the flag.
		c := &cli.CLI{Client: client, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, JSON: asJSON}
		err = action(c, cmd, args)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}

func timeoutOf(cmd *cobra.Command) time.Duration {
	maxTime, err := cmd.Flags().GetDuration("max-time")
	switch {
	case err != nil: // Only run has the flag.
		return commandTimeout
	case maxTime > 0:
		return min(max(maxTime, minRunTimeout), runTimeout)
	default:
		return runTimeout
	}
}

// whileDaemonAnswers returns a context that ends, with the cause, if the daemon freezes.
func (f *flags) whileDaemonAnswers(ctx context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if f.UsesDaemon() {
		go func() { cancel(daemon.Watch(ctx, os.Environ(), timeout)) }()
	}
	return ctx, func() { cancel(nil) }
}

const forceUsage = "send even while someone has a draft in the session"

func runCommand(f *flags) *cobra.Command {
	var prompt api.SendParams
	var maxTime time.Duration
	var try string
	cmd := &cobra.Command{
		Use:   "run [PROMPT]",
		Short: "Run one turn without a screen",
		Long: `Run one turn without a screen. The answer goes to stdout, progress and errors to stderr.
Piped input is added to the prompt. What would need an approval is denied; see --mode.`,
		Example: `  agentls run --mode edit "add a doc comment to each exported name"
  git diff | agentls run "review this"`,
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, args []string) error {
			prompt.Budget.Seconds = maxTime.Seconds()
			if !cmd.Flags().Changed("try") {
				return c.Run(cmd.Context(), f.target, args, prompt)
			}
			if f.target.Worktree || f.Agent != "" || f.Mode != "" && f.Mode != state.ModeEdit {
				return problem.InvalidParams.Errorf("--try names the agents, and each gets a worktree and mode edit; " +
					"leave out --agent, --mode and --worktree")
			}
			return c.Try(cmd.Context(), f.target, try, args, prompt)
		}),
	}
	f.addTarget(cmd)
	f.addWorktree(cmd)
	cmd.Flags().Bool("json", false, "print the session's changes as JSON Lines")
	cmd.Flags().BoolVar(&prompt.Force, "force", false, forceUsage)
	cmd.Flags().IntVar(&prompt.Budget.Steps, "max-steps", 0, "fail after this `number` of requests to the model")
	cmd.Flags().Float64Var(&prompt.Budget.Cost, "max-cost", 0, "fail once the turn has cost this many US `dollars`")
	cmd.Flags().DurationVar(&maxTime, "max-time", 0, "fail after this `time`, such as 90s or 30m")
	cmd.Flags().StringVar(&try, "try", "", "have these `agents`, such as claude,codex, each try it in a worktree")
	return cmd
}

func sendCommand(f *flags) *cobra.Command {
	var prompt api.SendParams
	var steer bool
	cmd := &cobra.Command{
		Use:   "send --session ID [TEXT]",
		Short: "Send a prompt to a session, without waiting for the answer",
		Long: `Send a prompt to a session, and return once it is stored. Without TEXT, it is read from stdin.
It is refused while someone has a draft in the session.`,
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, args []string) error {
			if steer {
				prompt.Delivery = state.DeliverySteer
			}
			return c.Send(cmd.Context(), f.target, args, prompt)
		}),
	}
	f.addTarget(cmd)
	cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&prompt.Force, "force", false, forceUsage)
	cmd.Flags().BoolVar(&steer, "steer", false, "join a running turn at its next step, instead of queueing")
	return cmd
}

func trustCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Trust this folder's settings as they are now",
		Args:  cobra.NoArgs,
		RunE:  headless(f, func(c *cli.CLI, cmd *cobra.Command, _ []string) error { return c.Trust(cmd.Context()) }),
	}
}

func sessionsCommand(f *flags) *cobra.Command {
	var all bool
	var limit uint
	list := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List this folder's sessions, or those that hold the words",
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, words []string) error {
			return c.List(cmd.Context(), words, all, int(limit))
		}),
	}
	list.Flags().BoolVarP(&all, "all", "a", false, "list the sessions of every folder")
	list.Flags().UintVarP(&limit, "limit", "n", 200, "list at most this many")
	cmd := group("sessions", "List, export and delete sessions", list,
		&cobra.Command{
			Use:   "export ID",
			Short: "Print a session's transcript as markdown",
			Args:  oneArg, ValidArgsFunction: f.completeSessions,
			RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, ids []string) error {
				return c.Export(cmd.Context(), ids[0])
			}),
		},
		&cobra.Command{
			Use:   "delete ID...",
			Short: "Stop and delete sessions",
			Args:  someArgs, ValidArgsFunction: f.completeSessions,
			RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, ids []string) error {
				return c.Delete(cmd.Context(), ids)
			}),
		})
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	return cmd
}
