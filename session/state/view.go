package state

// View asks a client to show something beside the conversation.
type View struct {
	Kind ViewKind `json:"kind"`
	// Scope is set with the kind "changes".
	Scope *Scope `json:"scope,omitzero"`
}

// ViewKind tells what is to be shown.
type ViewKind string

// The kinds of view, each with the method that fills it.
const (
	ViewTasks    ViewKind = "tasks"    // tasks/list
	ViewAttempts ViewKind = "attempts" // attempts/list
	ViewChanges  ViewKind = "changes"  // session/changes, with the snapshot's comments
	ViewWeb      ViewKind = "web"      // web/link
)
