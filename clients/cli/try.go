package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// tried is what `run --try --json` prints.
type tried struct {
	// SessionID is that of the session which takes "/try land N".
	SessionID string    `json:"sessionId"`
	Check     string    `json:"check,omitzero"`
	Attempts  []attempt `json:"attempts"`
}

type attempt struct {
	Name      string          `json:"name"`
	SessionID string          `json:"sessionId"`
	State     state.TaskState `json:"state"`
	// Passed is null where no check has run, and Cost where it is unknown.
	Passed      *bool    `json:"passed"`
	Files       int      `json:"files"`
	Added       int      `json:"added"`
	Removed     int      `json:"removed"`
	Seconds     float64  `json:"seconds"`
	Cost        *float64 `json:"cost"`
	Diff        string   `json:"diff"`
	CheckOutput string   `json:"checkOutput,omitzero"`
	Denied      int      `json:"denied,omitzero"`
	Error       string   `json:"error,omitzero"`
}

// Try has several agents attempt a prompt, and prints them side by side once all have ended. It lands nothing.
func (c *CLI) Try(ctx context.Context, target conn.Target, names string, words []string, prompt api.SendParams) error {
	// The server would take what follows a space for the start of the prompt.
	for name := range strings.SplitSeq(names, ",") {
		if len(strings.Fields(name)) != 1 {
			return problem.InvalidParams.Errorf("--try takes names with commas between them, as in --try claude,codex")
		}
	}
	actions := []string{"diff", "check", "land", "stop", "discard"}
	if slices.Contains(actions, strings.ToLower(strings.TrimSpace(names))) {
		return problem.InvalidParams.Errorf(`--try takes agents; an action is: agentls run -c "/try land 1"`)
	}
	r, err := c.newRun(words, prompt)
	if err != nil {
		return err
	}
	r.prompt.Text = "/try " + strings.TrimSpace(names) + " " + r.prompt.Text
	r.onChange = c.narrate
	err = r.toEnd(ctx, target)
	at := r.session.ItemIndex(r.itemID)
	if at < 0 || r.session.Items[at].Status != state.ItemDone {
		return err
	}
	id := r.session.Session.ID
	result, failure := conn.Call(ctx, c.Client, api.AttemptsList, api.SessionParams{SessionID: id})
	switch {
	case failure != nil:
	case c.JSON:
		failure = c.printAttempts(ctx, id, result)
	default:
		failure = c.print(r.session.Items[at].Text + "\n")
	}
	return cmp.Or(err, failure, judge(result))
}

// narrate prints the plain notices that come before the table.
func (c *CLI) narrate(change state.Change) {
	item := change.Item
	if item != nil && item.Kind == state.ItemNotice && item.Status == state.ItemDone && item.Notice == nil {
		for line := range strings.SplitSeq(item.Text, "\n") {
			c.note("%s", line)
		}
	}
}

// judge fails unless an attempt is worth landing.
func judge(result api.AttemptsResult) error {
	switch {
	case state.Succeeded(result.Attempts, result.Check != "") > 0:
		return nil
	case result.Check != "":
		return problem.Failed.Errorf("no attempt has changed files and passed the check")
	}
	return problem.Failed.Errorf("no attempt has finished with changes")
}

func (c *CLI) printAttempts(ctx context.Context, sessionID string, result api.AttemptsResult) error {
	all := tried{SessionID: sessionID, Check: result.Check}
	for _, row := range result.Attempts {
		one := attempt{
			Name: row.Attempt.Name, SessionID: row.Session.ID, State: row.State,
			Files: row.Changed.Files, Added: row.Changed.Added, Removed: row.Changed.Removed,
			Seconds: row.Attempt.Seconds, CheckOutput: row.Attempt.Output, Denied: row.Attempt.Denied,
		}
		if check := row.Attempt.Check; check != "" {
			one.Passed = new(check == state.CheckPassed)
		}
		if cost := row.Session.Usage.Cost; cost > 0 {
			one.Cost = &cost
		}
		if row.State == state.TaskFailed {
			one.Error = row.Doing
		}
		diff, err := conn.Call(ctx, c.Client, api.AttemptsDiff, api.SessionParams{SessionID: row.Session.ID})
		if one.Diff = diff.Patch; err != nil { // The others are still worth having.
			one.Error = cmp.Or(one.Error, err.Error())
		}
		all.Attempts = append(all.Attempts, one)
	}
	return c.printJSON(all)
}
