package state

import (
	"agentls/internal/base/problem"
)

// Budget limits a turn, with its subagents. What is absent follows the settings.
type Budget struct {
	// Steps counts requests to the model, or a hosted agent's tool calls.
	Steps int `json:"steps,omitzero"`
	// Cost is in US dollars.
	Cost float64 `json:"cost,omitzero"`
	// Seconds leaves out the time in which the turn waits for a person.
	Seconds float64 `json:"seconds,omitzero"`
}

// Check tells what is wrong with the limits.
func (b Budget) Check() error {
	const most = 1e9
	if !(b.Steps >= 0 && b.Cost >= 0 && b.Cost <= most && b.Seconds >= 0 && b.Seconds <= most) {
		return problem.InvalidParams.Errorf(
			"a limit on steps, cost or time is out of range; give a number from 0 to 1e9")
	}
	return nil
}
