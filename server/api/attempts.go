package api

import "agentls/session/state"

// The methods behind the view of attempts.
const (
	// AttemptsList lists the attempts of a session's latest /try. tasks/stop and tasks/land act on them.
	AttemptsList Request[SessionParams, AttemptsResult] = "attempts/list"
	// AttemptsDiff returns the work of one attempt, by its own session, for a program. Views use session/changes.
	AttemptsDiff Request[SessionParams, PatchResult] = "attempts/diff"
)

// AttemptsResult is the result of attempts/list.
type AttemptsResult struct {
	Prompt string `json:"prompt"`
	// Check is the command that judges each attempt. It is absent where the project names none.
	Check string `json:"check,omitzero"`
	// Attempts are in the order in which they were named.
	Attempts []state.Task `json:"attempts"`
}

// PatchResult is the result of attempts/diff.
type PatchResult struct {
	// Patch is git's diff from the top of the repository, masked and cut after 4 MiB. It is "" for no changes.
	Patch string `json:"patch"`
}
