package state

// Attempt is what sets one agent's try at a prompt apart from the others'.
type Attempt struct {
	// Name is the agent or model as the person named it. It differs between the attempts at one prompt.
	Name  string      `json:"name"`
	Check CheckResult `json:"check,omitzero"`
	// Output is the end of what the check printed.
	Output string `json:"output,omitzero"`
	// Seconds is how long the agent has worked, without the check and without waits for the person.
	Seconds float64 `json:"seconds,omitzero"`
	// Denied counts the agent's requests that were refused, which may be why it has done little.
	Denied int `json:"denied,omitzero"`
	// Fate is absent until the attempt's work is gone from its worktree.
	Fate Fate `json:"fate,omitzero"`
}

// Fate tells what the person has done with an attempt.
type Fate string

// The fates of an attempt.
const (
	FateLanded    Fate = "landed"
	FateDiscarded Fate = "discarded"
)

// CheckResult tells how the project's check went in an attempt. It is absent where none has run.
type CheckResult string

// The results of a check.
const (
	CheckRunning CheckResult = "running"
	CheckPassed  CheckResult = "passed"
	CheckFailed  CheckResult = "failed"
)

// Succeeded counts the attempts that have ended with work to land and, if there is a check, have passed it.
func Succeeded(attempts []Task, checked bool) (count int) {
	for _, row := range attempts {
		if row.CanLand && row.State != TaskFailed && (!checked || row.Attempt.Check == CheckPassed) {
			count++
		}
	}
	return count
}
