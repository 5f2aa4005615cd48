// Package attempts is /try: several agents work on one prompt, each in a session with a worktree of its own.
// The project's check judges each, the person lands one, and the rest are discarded once they say so.
package attempts

import (
	"cmp"

	"agentls/session/state"
	"agentls/session/stored"
)

// The budget of each turn of an attempt, where the person has set none. There is no default
// for cost, since a cost limit refuses hosted agents and models without a price.
const (
	defaultSteps   = 200
	defaultSeconds = 30 * 60
)

const (
	// setKey is kept with the session that started a set, and with each of its attempts.
	setKey stored.Key[Set] = "attempts"
	// recordKey is kept with an attempt.
	recordKey stored.Key[record] = "attempt"
)

// Set is the attempts of one /try.
type Set struct {
	// Parent is the id of the session that started them.
	Parent string `json:"parent"`
	// Prompt is the start of what they were asked.
	Prompt  string   `json:"prompt"`
	Members []Member `json:"members"`
}

// Member is one attempt of a set.
type Member struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
}

// record is what has become of an attempt.
type record struct {
	Attempt state.Attempt `json:"attempt"`
	// CalledOff tells that the person has stopped or discarded it since its latest turn began.
	CalledOff bool `json:"calledOff,omitzero"`
	// Changed counts its work as that was landed or discarded.
	Changed state.Lines `json:"changed,omitzero"`
	// Tree is git's id for the files that the check was given.
	Tree string `json:"tree,omitzero"`

	// SettledAt is the session's UpdatedAt as of the fields below.
	SettledAt int64 `json:"settledAt,omitzero"`
	// Outdated tells that the files differ from Tree.
	Outdated bool `json:"outdated,omitzero"`
	// Failure is why the latest turn has ended early.
	Failure string `json:"failure,omitzero"`
}

// Holder is a session that may have a set.
type Holder interface {
	stored.Session
	ID() string
}

// Of returns the set that a session started last or belongs to. A fork has neither.
func Of(session Holder) (_ Set, found bool) {
	set := setKey.Get(session)
	if set.Parent != session.ID() && set.number(session.ID()) == 0 {
		return Set{}, false
	}
	return set, true
}

// number returns an attempt's place, counted from 1, or 0 for another session.
func (set Set) number(sessionID string) int {
	for i, member := range set.Members {
		if member.SessionID == sessionID {
			return i + 1
		}
	}
	return 0
}

// Keep makes this the set of its parent, or of one of its attempts.
func (set Set) Keep(session Holder) {
	setKey.Change(session, func(kept *Set) { *kept = set })
	if n := set.number(session.ID()); n > 0 {
		recordKey.Change(session, func(r *record) { r.Attempt.Name = set.Members[n-1].Name })
	}
}

// Is reports whether a session is an attempt.
func Is(session stored.Session) bool { return recordKey.Get(session).Attempt.Name != "" }

// Passed reports whether a session is an attempt whose latest check has passed.
func Passed(session stored.Session) bool {
	return recordKey.Get(session).Attempt.Check == state.CheckPassed
}

// Budget returns the limits of the settings as they hold for an attempt.
func Budget(ofSettings state.Budget) state.Budget {
	ofSettings.Steps = cmp.Or(ofSettings.Steps, defaultSteps)
	ofSettings.Seconds = cmp.Or(ofSettings.Seconds, defaultSeconds)
	return ofSettings
}
