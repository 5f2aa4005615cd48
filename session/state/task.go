package state

// Task is a session that runs, waits or has work to land.
type Task struct {
	// Session has its title, folder, agent, cost and ports.
	Session Session   `json:"session"`
	State   TaskState `json:"state"`
	// Doing says in a few words what it does now, what it waits for, or why it failed.
	Doing string `json:"doing,omitzero"`
	// Changed counts what it has changed so far.
	Changed Lines `json:"changed,omitzero"`
	// Jobs is the number of its commands that run beside the conversation.
	Jobs int `json:"jobs,omitzero"`
	// Approval is the oldest that waits. Answer it with approval/respond, which needs no attaching.
	Approval *Approval `json:"approval,omitzero"`
	// CanStop and CanLand tell whether to offer tasks/stop and tasks/land.
	CanStop bool `json:"canStop,omitzero"`
	CanLand bool `json:"canLand,omitzero"`
	// Attempt is set in the result of attempts/list.
	Attempt *Attempt `json:"attempt,omitzero"`
}

// TaskState tells why a task is listed.
type TaskState string

// The states of a task, in the order in which tasks are listed.
const (
	TaskWaiting TaskState = "waiting" // It needs the person's answer.
	TaskFailed  TaskState = "failed"  // Its work ended early.
	TaskReady   TaskState = "ready"   // Its worktree has work to land.
	TaskRunning TaskState = "running"
	TaskServing TaskState = "serving" // Only its jobs run.
	TaskDone    TaskState = "done"    // Of an attempt alone: it has nothing to land.
)

// Lines counts the changes to files.
type Lines struct {
	Files   int `json:"files,omitzero"`
	Added   int `json:"added,omitzero"`
	Removed int `json:"removed,omitzero"`
}

// TaskSummary is what a status line needs of all tasks.
type TaskSummary struct {
	// Waiting has the ids of the sessions that need an answer. A status line counts those that are not its own.
	Waiting []string `json:"waiting"`
	// LastEnd is the EndedAt of the latest news that has one.
	LastEnd int64 `json:"lastEnd,omitzero"`
}

// TaskEvent is news of a task. notify.command reads the same JSON.
type TaskEvent struct {
	Kind      TaskEventKind `json:"kind"`
	SessionID string        `json:"sessionId"`
	Title     string        `json:"title"`
	Folder    string        `json:"folder"`
	Agent     string        `json:"agent"`
	// Text is a whole sentence for a notification, with the title in it.
	Text string `json:"text"`
	// External is as in Session.
	External bool `json:"external,omitzero"`
	// EndedAt is set, for clients, on the news of an end. Each has a later one than the one before.
	EndedAt int64 `json:"endedAt,omitzero"`
}

// TaskEventKind tells what has happened to a task.
type TaskEventKind string

// The kinds of news.
const (
	EventWaiting TaskEventKind = "waiting"
	EventDone    TaskEventKind = "done"
	EventFailed  TaskEventKind = "failed"
)
