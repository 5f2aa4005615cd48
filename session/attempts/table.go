package attempts

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/session/notice"
	"agentls/session/state"
)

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
		case a.Fate != "":
		case row.State == state.TaskFailed || row.State == state.TaskWaiting:
			below = append(below, fmt.Sprintf("%s: %s", a.Name, row.Doing))
		case a.Check != state.CheckPassed && a.Output != "":
			below = append(below, fmt.Sprintf("%s: %s", a.Name, cut.Headline(cut.LastLines(a.Output, 1))))
		}
		if a.Denied > 0 && a.Fate == "" {
			below = append(below, a.Name+": "+english.Plural(a.Denied, "request was", "requests were")+" denied")
		}
	}
	if check == "" {
		below = append(below, NoCheck)
	}
	if next != "" {
		below = append(below, next)
	}
	return notice.TableAbove(strings.Join(below, "\n"), table...)
}

// headline tells how an attempt has ended.
func headline(row state.Task) string {
	switch name := row.Attempt.Name; {
	case row.State == state.TaskFailed:
		return name + " has stopped: " + row.Doing
	case row.Attempt.Check != "":
		return fmt.Sprintf("%s has %s the check", name, row.Attempt.Check)
	default:
		return name + " is done"
	}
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
	how := "changed files and passed the check"
	if check == "" {
		how = "changed files"
	}
	return kind, fmt.Sprintf("has ended: %d of %d attempts %s", succeeded, len(rows), how)
}
