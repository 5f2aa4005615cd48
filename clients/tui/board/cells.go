package board

import (
	"fmt"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// State is the cell that tells why a row is listed.
func State(theme *styled.Theme, row Row) string {
	mark, word, style := "·", string(row.State), theme.Muted
	switch {
	case row.Attempt != nil && row.Attempt.Fate != "":
		word = string(row.Attempt.Fate)
	case row.Landed:
		word = string(state.FateLanded)
	case row.Gone:
		word = "ended"
	case row.State == state.TaskWaiting:
		mark, style = "?", theme.Warn.With(styled.Bold)
	case row.State == state.TaskFailed:
		mark, style = "✗", theme.Bad
	case row.State == state.TaskReady:
		mark, style = "✓", theme.Good
	case row.State == state.TaskRunning:
		mark, style = "○", theme.Accent
	case row.State == state.TaskServing:
		mark = "●"
	}
	return styled.Pad(style.Paint(mark+" "+word), len("? waiting"), styled.Plain)
}

// Name is the cell that names a row.
func Name(theme *styled.Theme, row Row) string {
	if row.Gone {
		return theme.Muted.Paint(row.Name())
	}
	return styled.Bold.Paint(row.Name())
}

// Doing is the cell that tells what a task does, waits for or has failed at.
func Doing(theme *styled.Theme, row Row) string {
	if row.State == state.TaskWaiting {
		return theme.Warn.Paint(row.Doing)
	}
	return styled.Plain.Paint(row.Doing)
}

// Lines is the cell that counts what a task has changed.
func Lines(theme *styled.Theme, row Row) string {
	if row.Changed == (state.Lines{}) {
		return ""
	}
	return theme.Counts(row.Changed.Added, row.Changed.Removed)
}

// Cost is the cell that tells what a task has cost, where that is known.
func Cost(theme *styled.Theme, row Row) string {
	switch cost := row.Session.Usage.Cost; {
	case cost == 0:
		return ""
	case cost < 0.005:
		return theme.Muted.Paint("<1¢")
	default:
		return theme.Muted.Paint(fmt.Sprintf("$%.2f", cost))
	}
}
