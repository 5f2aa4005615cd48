package keymap

import (
	"time"

	"agentls/session/state"
)

// AllowPause is how long a card is in view before a key allows it at once.
// It is longer than the usual wait before a held key repeats.
const AllowPause = 750 * time.Millisecond

var answering = map[state.AnswerKey]Action{state.KeyAllow: Allow, state.KeyAllowEdits: AllowEdits, state.KeyDeny: Deny}

// Answering returns the action that gives an answer at once, or "".
func Answering(key state.AnswerKey) Action { return answering[key] }
