package api

import "agentls/session/state"

// The method behind the view of attempts.
const (
	// AttemptsList lists the attempts of a session's latest /try. tasks/stop and tasks/land act on them.
	AttemptsList Request[SessionParams, AttemptsResult] = "attempts/list"
)

// AttemptsResult is the result of attempts/list.
type AttemptsResult struct {
	Prompt string `json:"prompt"`
	// Check is the command that judges each attempt. It is absent where the project names none.
	Check string `json:"check,omitzero"`
	// Attempts are in the order in which they were named.
	Attempts []state.Task `json:"attempts"`
}
