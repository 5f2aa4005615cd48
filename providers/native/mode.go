package native

import (
	"slices"

	"agentls/session"
	"agentls/session/state"
)

// The model is told of plan mode alone. The others differ only in who approves
// an action, and its work is the same in each.
const (
	planOn = "<mode>Plan mode is on. Look into the task, but change nothing: edits will be refused. " +
		"When you have a plan, offer it with propose_plan, or else answer with it.</mode>"
	planOff = "<mode>Plan mode is off. You may edit files and run commands.</mode>"
)

// announceMode adds a change of mode to the end of the history. In the system
// prompt it would void the provider's cache of all that follows.
func announceMode(turn *session.Turn) error {
	note := planOff
	if turn.Mode() == state.ModePlan {
		note = planOn
	}
	if note == lastAnnounced(turn.History()) {
		return nil
	}
	return turn.Record(session.Message{Role: session.RoleUser, Text: note})
}

func lastAnnounced(history []session.Message) string {
	for i := range slices.Backward(history) {
		if m := &history[i]; m.Role == session.RoleUser && (m.Text == planOn || m.Text == planOff) {
			return m.Text
		}
	}
	return planOff
}
