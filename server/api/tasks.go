package api

import "agentls/session/state"

// The methods behind the view of all tasks.
const (
	// TasksList lists all that runs, waits or has work to land, in every folder.
	TasksList Request[struct{}, TasksResult] = "tasks/list"
	// TasksWatch asks for tasks/changed and tasks/event from now on. Calling it again replaces the params.
	TasksWatch Request[WatchParams, state.TaskSummary] = "tasks/watch"
	// TasksStop ends a task's turn and its jobs. Its worktree stays.
	TasksStop Request[SessionParams, TaskResult] = "tasks/stop"
	// TasksLand applies a task's worktree. It returns when that is done, or when the task asks something.
	TasksLand Request[SessionParams, TaskResult] = "tasks/land"

	// TasksChanged tells that what waits has changed or, with rows, that tasks/list and attempts/list may have.
	TasksChanged ServerNotification[state.TaskSummary] = "tasks/changed"
	// TasksEvent tells that a task needs an answer, is done or has failed. Notify unless that session is in sight.
	TasksEvent ServerNotification[state.TaskEvent] = "tasks/event"
)

// WatchParams are the params of tasks/watch.
type WatchParams struct {
	// Rows tells that the view is open. tasks/changed then follows each row too, a few times a second at most.
	Rows bool `json:"rows,omitzero"`
	// Away tells that the client's window has lost the focus. While every watcher is away, notify.command runs.
	Away bool `json:"away,omitzero"`
	// AwayInMs has the client count as away after that time, unless it calls again. It is for one that may fall asleep.
	AwayInMs int `json:"awayInMs,omitzero"`
	// Since is the latest end that a client knows of. With a connection's first call, it gets the news of later ones.
	Since *int64 `json:"since,omitzero"`
}

// TasksResult is the result of tasks/list.
type TasksResult struct {
	Tasks []state.Task `json:"tasks"`
}

// TaskResult tells what became of a task.
type TaskResult struct {
	// Text is for the person.
	Text string `json:"text"`
	// Asks tells that the task waits for an answer before it lands. Its row has the approval.
	Asks bool `json:"asks,omitzero"`
}
