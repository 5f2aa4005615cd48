package native

import (
	"slices"
	"strings"

	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

const (
	planOn = "Plan mode is on. Look into the task, but change nothing: edits will be refused. " +
		"When you have a plan, offer it with propose_plan, or else answer with it."
	planOff   = "Plan mode is off. You may edit files and run commands."
	noSandbox = "Commands run outside any sandbox."
)

// modeNote tells the model what a mode means for its work. Who approves an action is of no concern to it.
func modeNote(turn *session.Turn, mode state.Mode) string {
	text, limits := planOff, turn.SandboxLimits(mode)
	if mode == state.ModePlan {
		text = planOn
	}
	if limits == "" && turn.SandboxLimits(state.ModeAsk) != "" {
		limits = noSandbox
	}
	return "<mode>" + strings.TrimSpace(text+" "+limits) + "</mode>"
}

// announceMode adds a change of mode to the end of the history. In the system
// prompt, which describes mode ask, it would void the provider's cache of all that follows.
func announceMode(turn *session.Turn) error {
	note, last := modeNote(turn, turn.Mode()), lastAnnounced(turn.History())
	if note == last || last == "" && note == modeNote(turn, state.ModeAsk) {
		return nil
	}
	return turn.Record(history.Message{Role: history.RoleUser, Text: note})
}

func lastAnnounced(history []history.Message) string {
	for i := range slices.Backward(history) {
		if isModeNote(&history[i]) {
			return history[i].Text
		}
	}
	return ""
}

func isModeNote(m *history.Message) bool {
	return m.Role == history.RoleUser && m.ItemID == "" && strings.HasPrefix(m.Text, "<mode>")
}
