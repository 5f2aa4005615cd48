package commands

import (
	"context"
	"fmt"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/attempts"
	"agentls/session/notice"
	"agentls/session/state"
)

// followAttempts accepts the command that has set attempts to work, and sees to the table at their end.
func followAttempts(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	if in.Unattended {
		return in.Operate("wait for attempts in", func(ctx context.Context, _ *session.Operation) (outcome, error) {
			return waitForAttempts(ctx, c, set)
		})
	}
	c.session.Go(func(ctx context.Context) error { return reportAttempts(ctx, c, set) })
	return in.Conclude(outcome{View: attemptsView})
}

// waitForAttempts is for a script, which waits for the table. If it gives up, the attempts stop.
func waitForAttempts(ctx context.Context, c call, set attempts.Set) (outcome, error) {
	progress := func(line string) { c.session.Notify(notice.Text(line)) }
	if err := c.desk().Wait(ctx, set, progress); err != nil {
		if _, err := c.desk().Stop(c.ctx, set.Members...); err != nil {
			return outcome{}, problem.Failed.Errorf("the attempts were interrupted because the server stopped")
		}
	}
	rows, err := c.desk().List(c.ctx, set, false)
	return outcome{Notice: attemptsTable(c, set, rows, true)}, err
}

// reportAttempts tells the person once that all have ended.
func reportAttempts(ctx context.Context, c call, set attempts.Set) error {
	if c.desk().Wait(ctx, set, nil) != nil || c.desk().CalledOff(set) {
		return nil //nolint:nilerr // The session closes, and the attempts' own sessions tell what became of them.
	}
	rows, err := c.desk().List(ctx, set, false)
	if err != nil {
		return err
	}
	c.session.Notify(attemptsTable(c, set, rows, false))
	kind, predicate := attempts.News(rows, checkOf(c))
	c.manager.Tasks.Announce(c.client, kind, c.session.Info(), predicate)
	return nil
}

func attemptsTable(c call, set attempts.Set, rows []state.Task, forScript bool) state.Item {
	return attempts.Table(rows, checkOf(c), nextStep(c, set, rows, forScript))
}

// nextStep tells how to go on from a table, or is "" if nothing is left to do yet.
func nextStep(c call, set attempts.Set, rows []state.Task, forScript bool) string {
	canLand := slices.ContainsFunc(rows, func(row state.Task) bool { return row.CanLand })
	working := slices.ContainsFunc(rows, func(row state.Task) bool { return row.Session.Working() })
	left, _ := c.desk().Remaining(set.Members...) // The rows have met the same error.
	latest, _ := attempts.Of(c.session)
	switch {
	case !canLand && (working || len(left) == 0):
		return ""
	case latest.Members[0] != set.Members[0]:
		return "These are of an earlier /try. Send /try to the session of any of them to go on."
	case forScript && canLand:
		const format = `To land one: agentls run --session %s "/try land N". Likewise "/try diff N" and "/try discard".`
		return fmt.Sprintf(format, c.session.ID())
	case forScript:
		return fmt.Sprintf(`To remove their worktrees: agentls run --session %s "/try discard"`, c.session.ID())
	case canLand:
		return "/try diff N shows an attempt's changes, /try land N applies them, and /try discard removes all."
	}
	return "None has anything to land. /try discard removes their worktrees."
}
