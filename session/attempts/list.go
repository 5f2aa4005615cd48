package attempts

import (
	"context"
	"os"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/state"
	"agentls/session/tasks"
)

const (
	outdated = "The files have changed since the check"
	// maxFailure is how much of a failure's message a row has, in bytes.
	maxFailure = 400
)

// List returns a row for each attempt of a set. It opens a session and looks at its files only after work there,
// unless it is to be thorough: the person may also have edited them by hand.
func (d Desk) List(ctx context.Context, set Set, thorough bool) (rows []state.Task, _ error) {
	for _, member := range set.Members {
		row, err := d.row(ctx, member, thorough)
		if problem.Is(err, problem.SessionNotFound) {
			row = state.Task{
				Session: state.Session{ID: member.SessionID, Title: member.Name, Status: state.SessionIdle},
				State:   state.TaskDone, Doing: "its session was deleted",
				Attempt: &state.Attempt{Name: member.Name, Fate: state.FateDiscarded},
			}
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return tasks.Fit(rows), nil
}

func (d Desk) row(ctx context.Context, member Member, thorough bool) (state.Task, error) {
	row, values, err := d.Peek(member.SessionID)
	if err != nil {
		return row, err
	}
	// Opening a session tells the views to list again, so doing that each time would never end.
	if r := recordKey.In(values); !thorough && !row.Session.Working() && r.SettledAt == row.Session.UpdatedAt {
		return r.describe(row), nil
	}
	session, release, err := d.Acquire(member.SessionID)
	if problem.Is(err, problem.SessionLocked) { // It works in another process.
		return recordKey.In(values).describe(row), nil
	} else if err != nil {
		return row, err
	}
	defer release()
	d.settle(ctx, session)
	row, values, err = d.Peek(member.SessionID)
	r := recordKey.In(values)
	clock, _ := clocks.Load(session.Worktree(d.Client).Dir)
	if seconds, running := clock.(func() float64); running {
		r.Attempt.Seconds = seconds()
	}
	return r.describe(row), err
}

// settle brings the record of an attempt that is at rest up to date with its transcript and its files.
func (d Desk) settle(ctx context.Context, session Session) {
	now, before, work := session.Snapshot(), recordKey.Get(session), session.Worktree(d.Client)
	if now.Session.Working() {
		return
	}
	differs := before.Outdated
	if before.Tree != "" && work.Exists() {
		result, err := work.Result(ctx)
		differs = err != nil || result.Tree() != before.Tree
	}
	if ctx.Err() != nil || session.Info().UpdatedAt != now.Session.UpdatedAt {
		return // The files may have been in the midst of a change.
	}
	recordKey.Change(session, func(r *record) {
		r.SettledAt, r.Outdated, r.Failure = now.Session.UpdatedAt, differs, ""
		if ending, endedEarly := now.RetryNotice(); endedEarly {
			r.Failure = safetext.Line(cut.Head(cut.FirstLine(ending.Text), maxFailure))
		}
		r.Attempt.Denied = countDenied(now.Items)
	})
}

func countDenied(items []state.Item) (count int) {
	for _, item := range items {
		if item.Tool != nil && item.Tool.Denied {
			count++
		}
	}
	return count
}

// describe adds what is known of an attempt to its row in the view of all tasks.
func (r record) describe(row state.Task) state.Task {
	row.Attempt = &r.Attempt
	idle := !row.Session.Working()
	if idle && r.Failure != "" { // That view forgets a failure once it has been seen.
		row.State, row.Doing = state.TaskFailed, r.Failure
	}
	switch {
	case r.Attempt.Check == state.CheckRunning && idle:
		r.Attempt.Check, r.Attempt.Output = "", cutShort
	case r.Attempt.Check != "" && r.Outdated:
		r.Attempt.Check, r.Attempt.Output = "", outdated
	}
	if _, err := os.Stat(row.Session.Cwd); err == nil && row.Session.Unlanded.Files > 0 {
		r.Attempt.Fate = "" // An undo has brought landed work back.
	}
	if r.Attempt.Fate != "" {
		row.Changed, row.CanLand = r.Changed, false
		if idle {
			row.State, row.Doing = state.TaskDone, string(r.Attempt.Fate)
		}
	}
	return row
}
