package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/session/history"
	"agentls/session/state"
)

// Compactor is an Agent that can shorten the history when the person asks. Any
// other agent gets "/compact" as a prompt, since it keeps a history of its own.
type Compactor interface {
	// Compact is a whole turn, whose prompt is not in the history. focus tells
	// what matters most, and may be empty.
	Compact(ctx context.Context, turn *Turn, focus string) error
}

// compaction returns the work of a turn whose prompt is /compact, or nil.
func (t *Turn) compaction(agent Agent) func(context.Context) error {
	compactor, able := agent.(Compactor)
	name, focus, isCommand := parseCommand(t.prompt.Text)
	if !able || !isCommand || name != "compact" {
		return nil
	}
	return func(ctx context.Context) error { return compactor.Compact(ctx, t, focus) }
}

// Compactions counts the times that the turn has replaced the history. What the model
// was told before one may be gone.
func (t *Turn) Compactions() (count int) {
	t.update(func(*Session) { count = t.compactions })
	return count
}

// ReplaceHistory makes these messages the history, which then takes about this many
// tokens. A message that was changed must have an ID of 0. The old history stays
// in the store, as a branch that /edit and /fork can go back to.
func (t *Turn) ReplaceHistory(messages []history.Message, tokens int64) (err error) {
	t.update(func(s *Session) {
		t.compactions++
		same, replaced := 0, s.head
		for s.head = 0; same < min(len(messages), len(s.history)) && messages[same].ID == s.history[same].ID; same++ {
			s.head = messages[same].ID
		}
		s.history = slices.Clone(s.history[:same])
		for _, message := range messages[same:] {
			message.Replaces = replaced
			s.record(cmp.Or(message.TurnID, t.ID), message)
		}
		s.describe(func(info *state.Session) { info.Usage.ContextTokens = tokens })
		s.saveSoon()
		err = s.save()
	})
	return err
}
