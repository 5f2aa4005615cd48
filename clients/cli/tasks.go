package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"agentls/clients/conn"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// Tasks prints all that runs, waits or has work to land, in every folder.
func (c *CLI) Tasks(ctx context.Context) error {
	result, err := conn.Call(ctx, c.Client, api.TasksList, struct{}{})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.printJSON(result)
	case len(result.Tasks) == 0:
		c.note("%s.", state.TaskTable(nil)[0][0])
		return nil
	}
	if err := c.printRows(state.TaskTable(result.Tasks)); err != nil {
		return err
	}
	if i := slices.IndexFunc(result.Tasks, func(t state.Task) bool { return t.Approval != nil }); i >= 0 {
		c.note("`agentls tasks answer %s` shows what is asked.", result.Tasks[i].Session.ID)
	}
	return nil
}

func (c *CLI) printRows(rows [][]string) error {
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = safetext.Line(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // The table holds its first error until Flush.
	}
	return table.Flush()
}

// StopTasks stops tasks, up to the first that it cannot.
func (c *CLI) StopTasks(ctx context.Context, ids []string) error {
	for _, id := range ids {
		result, err := conn.Call(ctx, c.Client, api.TasksStop, api.SessionParams{SessionID: id})
		if err != nil {
			return err
		}
		if err := c.printResult(result); err != nil {
			return err
		}
	}
	return nil
}

// LandTask applies a task's worktree. It fails if the work has not landed, as when the task asks something first.
func (c *CLI) LandTask(ctx context.Context, id string) error {
	result, err := conn.Call(ctx, c.Client, api.TasksLand, api.SessionParams{SessionID: id})
	switch {
	case err != nil:
		return err
	case result.Asks:
		return fmt.Errorf("%s (see `agentls tasks answer %s`)", result.Text, id)
	}
	return c.printResult(result)
}

func (c *CLI) printResult(result api.TaskResult) error {
	if c.JSON {
		return c.printJSON(result)
	}
	return c.print(result.Text + "\n")
}
