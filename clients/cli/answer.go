package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// Answer shows what a task asks or, with options or a text, answers that. An answer must name the approval and not
// its task, which may have gone on to ask something that the person has not read.
func (c *CLI) Answer(ctx context.Context, id string, options []string, text string) error {
	task, err := c.asking(ctx, id)
	if err != nil {
		return err
	}
	approval := *task.Approval
	if len(options) == 0 && text == "" {
		return c.printApproval(task)
	}
	if id != approval.ID {
		return problem.InvalidParams.Errorf(
			"an answer names the approval, not the task; `agentls tasks answer %s` shows it with its id", id)
	}
	answer := state.Answer{Text: text, OptionIDs: options}
	if len(options) == 1 {
		answer = state.Answer{Text: text, OptionID: options[0]}
	} else if len(options) > 1 && !approval.Multiple {
		return problem.InvalidParams.Errorf("this takes one option; give a note with --text")
	}
	params := api.RespondParams{SessionID: task.Session.ID, ApprovalID: approval.ID, Answer: answer}
	if _, err := conn.Call(ctx, c.Client, api.ApprovalRespond, params); err != nil {
		return err
	}
	given := cmp.Or(strings.Join(options, ", "), text)
	return c.printResult(api.TaskResult{Text: fmt.Sprintf("Answered “%s” with %s", approval.Title, given)})
}

// asking finds the task that has this id, or whose approval has.
func (c *CLI) asking(ctx context.Context, id string) (state.Task, error) {
	result, err := conn.Call(ctx, c.Client, api.TasksList, struct{}{})
	if err != nil {
		return state.Task{}, err
	}
	for _, task := range result.Tasks {
		switch {
		case task.Approval != nil && (task.Session.ID == id || task.Approval.ID == id):
			return task, nil
		case task.Session.ID != id || task.State != state.TaskWaiting:
		case task.Session.External:
			return task, problem.Failed.Errorf("%s asks in a terminal of its own; answer it there", task.Session.Agent)
		default:
			return task, problem.TooLarge.Errorf("that is too large to list; `agentls --session %s` shows it", id)
		}
	}
	return state.Task{}, problem.ApprovalClosed.Errorf("nothing waits under the id %q; see `agentls tasks`", id)
}

// printApproval prints all that an answer would allow, and then the command for each answer.
func (c *CLI) printApproval(task state.Task) error {
	if c.JSON {
		return c.printJSON(task)
	}
	a := *task.Approval
	parts := []string{
		safetext.Line(fmt.Sprintf("“%s” in %s asks:", task.Session.Title, task.Session.Folder())),
		cmp.Or(a.Heading, a.Title), a.Reason, a.Command,
	}
	diffs := a.Diffs
	if a.Review.Amended != nil {
		diffs = []state.Diff{*a.Review.Amended}
	}
	for _, diff := range diffs {
		heading := fmt.Sprintf("%s +%d -%d\n", safetext.Line(diff.Path), diff.Added, diff.Removed)
		parts = append(parts, heading+diff.Patch)
	}
	if n := len(a.Review.Unticked); n > 0 {
		parts = append(parts, fmt.Sprintf("You have unticked %d of these hunks, which stay out.", n))
	}
	if a.Review.Note != "" {
		parts = append(parts, "Your note goes with the answer: "+a.Review.Note)
	}
	var text strings.Builder
	for _, part := range parts {
		if part != "" {
			text.WriteString(strings.TrimSuffix(part, "\n") + "\n\n")
		}
	}
	if err := c.print(text.String()); err != nil {
		return err
	}
	return c.printRows(waysToAnswer(a))
}

func waysToAnswer(a state.Approval) (rows [][]string) {
	for _, row := range a.Answers {
		words := "agentls tasks answer " + a.ID + " " + row.OptionID
		switch row.Kind {
		case state.RowText:
			words = strings.TrimSpace(words) + " --text TEXT"
		case state.RowSend:
			words, row.Label = words+"OPTION...", "Several of these"
		}
		rows = append(rows, []string{words, row.Label})
	}
	return rows
}
