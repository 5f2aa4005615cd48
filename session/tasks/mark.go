package tasks

import (
	"maps"

	"agentls/session/state"
	"agentls/session/stored"
)

// MarkKey names the value that a session has only while the board has business with it.
const MarkKey = "task"

const marks stored.Key[mark] = MarkKey

// mark is what must outlive the session's closing, and a crash.
type mark struct {
	// Start is set until the work that the session was started for has ended.
	Start Start `json:"start,omitzero"`
	// Untold is how that work ended, until the parent has been told.
	Untold report `json:"untold,omitzero"`
	// Failed is why the latest turn ended early, until the person has seen that.
	Failed  string      `json:"failed,omitzero"`
	Changed state.Lines `json:"changed,omitzero"`
	// Serving names the jobs that run, so that their end is told also when the server is killed.
	Serving string `json:"serving,omitzero"`
	// Delegates has the quoted titles of those that are at work, by id. Only this server can follow them.
	Delegates map[string]string `json:"delegates,omitempty"`
}

// Start tells who reports the end of the work that another session has started.
type Start string

const (
	// InBackground has the board tell the watchers and the parent.
	InBackground Start = "background"
	// InSet leaves it to the starter, which waits for several. Only its questions are announced.
	InSet Start = "set"
)

// leftAlone is set on a session that another has started, until the person gives it a prompt of their own.
const leftAlone stored.Key[bool] = "leftAlone"

// LeftAlone reports whether the session with these values has had no prompt but those of its starter.
func LeftAlone(values stored.Values) bool { return leftAlone.In(values) }

// Begin is Mark for a session that has had no prompt yet.
func (start Start) Begin(session stored.Session) {
	start.Mark(session)
	leftAlone.Change(session, func(alone *bool) { *alone = true })
}

// Mark notes why a session's next turn was started.
func (start Start) Mark(session stored.Session) {
	changeMark(session, func(m *mark) { m.Start = start })
}

// changeMark keeps no empty mark, since the store looks for the key.
func changeMark(session stored.Session, change func(*mark)) {
	session.ChangeStored(func(values stored.Values) stored.Values {
		values = marks.Changing(change)(values)
		if string(values[MarkKey]) == "{}" {
			delete(values, MarkKey)
		}
		return values
	})
}

// Unmarked returns a session's values for a fork, which is no task.
func Unmarked(values stored.Values) stored.Values {
	values = maps.Clone(values)
	delete(values, MarkKey)
	return values
}
