package attempts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/safetext"
	"agentls/session/notice"
	"agentls/session/state"
)

const (
	outdated = "The files have changed since the check"
	// maxWhy is how much of a failure's message a row has, in bytes.
	maxWhy = 400
)

// List returns a row for each attempt of a set. It looks at an attempt's files only after work in its session,
// unless it is to be thorough: the person may also have edited them by hand.
func (d Desk) List(ctx context.Context, set Set, thorough bool) (rows []state.Task, _ error) {
	all, release, err := d.open(set.Members...)
	if err != nil {
		return nil, err
	}
	defer release()
	for i, a := range all {
		if a.Session == nil {
			rows = append(rows, state.Task{
				Session: state.Session{ID: set.Members[i].SessionID, Title: a.name, Status: state.SessionIdle},
				State:   state.TaskDone, Doing: "its session was deleted",
				Attempt: &state.Attempt{Name: a.name, Fate: state.FateDiscarded},
			})
			continue
		}
		d.catchUp(ctx, a, thorough)
		rows = append(rows, d.row(a))
	}
	return rows, nil
}

// catchUp brings the record of an attempt that is at rest up to date with its files.
func (d Desk) catchUp(ctx context.Context, a attempt, thorough bool) {
	info, work := a.Info(), a.Worktree(d.Client)
	switch r := recordKey.Get(a); {
	case info.Working() || !work.Exists():
	case r.Unfinished:
		// Each form of /worktree tidies up and counts. The session may be taking the very command that lists it.
		a.Go(func(context.Context) error {
			_, _ = d.Send(a.ID(), "/worktree diff", true) // If it is busy by now, that work does the same.
			return nil
		})
	case r.Attempt.Check != "" && (thorough || r.ComparedAt != info.UpdatedAt):
		result, err := work.Result(ctx)
		if ctx.Err() != nil || a.Info().UpdatedAt != info.UpdatedAt || a.working() {
			return // The files may have been in the midst of a change.
		}
		recordKey.Change(a, func(r *record) {
			r.Outdated, r.ComparedAt = err != nil || result.Tree() != r.Tree, info.UpdatedAt
		})
	}
}

func (d Desk) row(a attempt) state.Task {
	row, r := d.Task(a.ID()), recordKey.Get(a)
	row.Attempt = &r.Attempt
	// The view of all tasks forgets a failure once it has been seen.
	now := a.Snapshot()
	if ending, endedEarly := now.RetryNotice(); endedEarly && !row.Session.Working() {
		row.State, row.Doing = state.TaskFailed, safetext.Line(cut.Head(cut.FirstLine(ending.Text), maxWhy))
	}
	switch {
	case r.Outdated:
		r.Attempt.Check, r.Attempt.Output = "", outdated
	case r.Attempt.Check == state.CheckRunning && !row.Session.Working():
		r.Attempt.Check, r.Attempt.Output = "", cutShort
	}
	if a.Worktree(d.Client).Exists() && row.Session.Unlanded.Files > 0 { // An undo may have brought landed work back.
		r.Attempt.Fate = ""
	}
	if r.Attempt.Fate != "" {
		row.Changed, row.CanLand = r.Changed, false
		if !row.Session.Working() {
			row.State, row.Doing = state.TaskDone, string(r.Attempt.Fate)
		}
	}
	return row
}

// Table returns the rows side by side, as a notice. check is the project's, and next tells how to go on.
func Table(rows []state.Task, check, next string) state.Item {
	table := [][]string{{"#", "attempt", "state", "check", "lines", "time", "cost", "session"}}
	var below []string
	for i, row := range rows {
		a, number := row.Attempt, strconv.Itoa(i+1)
		table = append(table, []string{
			number, a.Name, cmp.Or(string(a.Fate), string(row.State)), cmp.Or(string(a.Check), "-"),
			linesOf(row.Changed), timeOf(a.Seconds), costOf(row.Session.Usage.Cost), row.Session.ID,
		})
		switch {
		case row.State == state.TaskFailed || row.State == state.TaskWaiting:
			below = append(below, fmt.Sprintf("%s: %s", a.Name, row.Doing))
		case a.Check != state.CheckPassed && a.Output != "":
			below = append(below, fmt.Sprintf("%s: %s", a.Name, cut.Headline(cut.LastLines(a.Output, 1))))
		}
	}
	if check == "" {
		below = append(below, NoCheck)
	}
	if slices.ContainsFunc(rows, func(row state.Task) bool { return row.CanLand }) {
		below = append(below, next)
	}
	return notice.TableAbove(strings.Join(below, "\n"), table...)
}

// NoCheck tells how to get attempts judged.
const NoCheck = `No check is set. To have each attempt tested, put try.check = "make test" in the settings.`

func linesOf(changed state.Lines) string {
	if changed.Files == 0 {
		return "none"
	}
	return fmt.Sprintf("+%d -%d", changed.Added, changed.Removed)
}

func timeOf(seconds float64) string {
	if seconds == 0 {
		return "-"
	}
	return max(time.Duration(seconds*float64(time.Second)).Round(time.Second), time.Second).String()
}

func costOf(dollars float64) string {
	switch {
	case dollars == 0:
		return "unknown"
	case dollars < 0.01:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", dollars)
}

// News returns the one piece of news of a set that has ended, as the words that follow its parent's title.
func News(rows []state.Task, check string) (_ state.TaskEventKind, predicate string) {
	kind, succeeded := state.EventFailed, state.Succeeded(rows, check != "")
	if succeeded > 0 {
		kind = state.EventDone
	}
	how := "passed the check"
	if check == "" {
		how = "changed files"
	}
	return kind, fmt.Sprintf("has its attempts: %d of %d %s", succeeded, len(rows), how)
}

// Decided reports whether the person has landed or discarded any of the rows.
func Decided(rows []state.Task) bool {
	return slices.ContainsFunc(rows, func(row state.Task) bool { return row.Attempt.Fate != "" })
}
