package conn

import "agentls/session/state"

// Event is one of Attached, Updated, Callback, Disconnected, Reconnected, TasksChanged and TaskNews.
// Events come in the order in which the server sent what caused them.
type Event interface{ event() }

// Attached starts a session's events, and ends those of the session before it.
// It follows Open, or a reconnection to a server that does not have the session.
type Attached struct {
	Snapshot state.Snapshot
	// Composer takes it that the client now shows Snapshot.Draft.
	Composer *Composer
}

// Updated carries changes to the attached session. After a reconnection the
// first one is a snapshot.
type Updated struct{ Update state.Update }

// Callback is work for the receiver's goroutine, such as the answer to a call.
// The receiver must run it.
type Callback func()

// Disconnected tells that the server is gone or would not start.
type Disconnected struct {
	Err error
	// Retrying is false once the client has given up, until its next call.
	Retrying bool
}

// Reconnected follows Disconnected once the server answers again.
type Reconnected struct{}

// TasksChanged is tasks/changed. It comes after a call of tasks/watch, which a reconnection needs again.
type TasksChanged struct{ Summary state.TaskSummary }

// TaskNews is tasks/event, and comes after tasks/watch too.
type TaskNews struct{ Event state.TaskEvent }

func (Attached) event()     {}
func (Updated) event()      {}
func (Callback) event()     {}
func (Disconnected) event() {}
func (Reconnected) event()  {}
func (TasksChanged) event() {}
func (TaskNews) event()     {}
