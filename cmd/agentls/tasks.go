package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentls/clients/cli"
	"agentls/clients/conn"
	"agentls/server/api"
	"agentls/session/state"
)

func tasksCommand(f *flags) *cobra.Command {
	var text string
	answer := &cobra.Command{
		Use:   "answer ID [OPTION...]",
		Short: "Show what a task asks, or answer that",
		Long: `With a task's id, show what it asks, and the command for each answer.
An answer names the approval's id, so that it allows only what you have read.`,
		Args:              someArgs,
		ValidArgsFunction: f.completeTasks(func(t state.Task) bool { return t.Approval != nil }),
		RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, args []string) error {
			return c.Answer(cmd.Context(), args[0], args[1:], text)
		}),
	}
	answer.Flags().StringVar(&text, "text", "", "a note for the model, or an answer in your own `words`")
	stoppable := func(t state.Task) bool { return t.CanStop || t.State == state.TaskFailed }
	cmd := group("tasks", "List all that runs, waits or has work to land", answer,
		&cobra.Command{
			Use:               "stop ID...",
			Short:             "End the turn and the jobs of tasks, or dismiss their failure",
			Args:              someArgs,
			ValidArgsFunction: f.completeTasks(stoppable),
			RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, ids []string) error {
				return c.StopTasks(cmd.Context(), ids)
			}),
		},
		&cobra.Command{
			Use:               "land ID",
			Short:             "Apply a task's worktree to its folder",
			Args:              oneArg,
			ValidArgsFunction: f.completeTasks(func(t state.Task) bool { return t.CanLand }),
			RunE: headless(f, func(c *cli.CLI, cmd *cobra.Command, ids []string) error {
				return c.LandTask(cmd.Context(), ids[0])
			}),
		})
	cmd.RunE = headless(f, func(c *cli.CLI, cmd *cobra.Command, _ []string) error { return c.Tasks(cmd.Context()) })
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	return cmd
}

// completeTasks offers the ids of the tasks that pass a test.
func (f *flags) completeTasks(wanted func(state.Task) bool) cobra.CompletionFunc {
	list := func(ctx context.Context, client *conn.Client) (sessions []state.Session, _ error) {
		listed, err := conn.Call(ctx, client, api.TasksList, struct{}{})
		for _, task := range listed.Tasks {
			if wanted(task) {
				sessions = append(sessions, task.Session)
			}
		}
		return sessions, err
	}
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return f.completeIDs(cmd, list)
	}
}
