package native

import (
	"strings"

	"agentls/session"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
)

const (
	planOn = "Plan mode is on. Look into the task, but change nothing: edits will be refused. " +
		"When you have a plan, offer it with propose_plan, or else answer with it."
	planOff   = "Plan mode is off. You may edit files and run commands."
	noSandbox = "Commands run outside any sandbox."
)

// modeNote tells the model what a mode means for its work. It need not know who approves an action.
func modeNote(config config.Config, mode state.Mode) string {
	text := planOff
	if mode == state.ModePlan {
		text = planOn
	}
	limits := config.SandboxLimits(mode)
	if limits == "" && config.SandboxLimits(state.ModeAsk) != "" {
		limits = noSandbox
	}
	return "<mode>" + strings.TrimSpace(text+" "+limits) + "</mode>"
}

// announceMode adds a change of mode to the end of the history. In the system
// prompt, which describes mode ask, it would void the provider's cache of all that follows.
func announceMode(turn *session.Turn) error {
	note := modeNote(turn.Config, turn.Mode())
	last := lastModeNote(turn.History())
	if note == last || last == "" && note == modeNote(turn.Config, state.ModeAsk) {
		return nil
	}
	return turn.Record(history.Message{Role: history.RoleUser, Text: note})
}

func lastModeNote(past []history.Message) string {
	if i := lastIndex(past, isModeNote); i >= 0 {
		return past[i].Text
	}
	return ""
}

func isModeNote(m *history.Message) bool {
	return m.Role == history.RoleUser && m.ItemID == "" && strings.HasPrefix(m.Text, "<mode>")
}
