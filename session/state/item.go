package state

import (
	"cmp"
	"strings"
)

// Item is one entry of the transcript.
//
// A user item that is pending is a queued prompt. When its time comes it is
// removed and added again, so that it stands where the model saw it.
type Item struct {
	ID   string   `json:"id"`
	Kind ItemKind `json:"kind"`
	// Text is markdown for assistant, reasoning and aside items, a tool's output for
	// tool items, and plain text for the rest.
	Text   string     `json:"text"`
	Status ItemStatus `json:"status"`
	TurnID string     `json:"turnId,omitzero"`
	// Delivery is set on a queued prompt.
	Delivery    Delivery     `json:"delivery,omitzero"`
	Attachments []Attachment `json:"attachments,omitzero"`
	Tool        *Tool        `json:"tool,omitzero"`
	Plan        []PlanStep   `json:"plan,omitzero"`
	// Question is what an aside answers.
	Question string `json:"question,omitzero"`
	// Notice is set on a notice that is more than plain text. Draw it in place of Text, which says the same.
	Notice *Notice `json:"notice,omitzero"`
	// Retryable marks the notice that ends a turn from which /retry can go on. Offer that until a prompt follows.
	Retryable bool `json:"retryable,omitzero"`
	// Redoable marks the notice of an undo, a revert or a redo after which /redo has something to bring back.
	Redoable bool `json:"redoable,omitzero"`
}

// Notice holds the parts of a notice, in the order in which to draw them.
type Notice struct {
	Diffs []Diff     `json:"diffs,omitzero"`
	Rows  []TableRow `json:"rows,omitzero"`
	Text  string     `json:"text,omitzero"`
	// SessionID names another session that the text is about.
	SessionID string `json:"sessionId,omitzero"`
}

// TableRow is one line of a table. Only its last cell may be long.
type TableRow struct {
	Cells []string `json:"cells"`
}

// Open reports whether the item can still change. A closed one never does.
func (i Item) Open() bool { return i.Status == ItemPending || i.Status == ItemRunning }

// Queued reports whether the item is a prompt that the agent has not yet seen.
func (i Item) Queued() bool { return i.Kind == ItemUser && i.Status == ItemPending }

// ItemKind tells who or what an item comes from.
type ItemKind string

// The kinds of item.
const (
	ItemUser      ItemKind = "user"
	ItemAssistant ItemKind = "assistant"
	ItemReasoning ItemKind = "reasoning"
	ItemTool      ItemKind = "tool"
	ItemPlan      ItemKind = "plan"
	ItemNotice    ItemKind = "notice"
	// ItemAside is the answer to /btw. It streams beside a turn, and the agent never sees it.
	ItemAside ItemKind = "aside"
)

// ItemStatus tells how far an item has come. A tool is pending while its
// approval waits, and cancelled when that was denied.
type ItemStatus string

// The statuses of an item.
const (
	ItemPending   ItemStatus = "pending"
	ItemRunning   ItemStatus = "running"
	ItemDone      ItemStatus = "done"
	ItemFailed    ItemStatus = "failed"
	ItemCancelled ItemStatus = "cancelled"
)

// Delivery tells when a prompt that is sent during a turn reaches the agent.
type Delivery string

// A queued prompt starts the next turn; a steering one joins this turn at its next step.
const (
	DeliveryQueue Delivery = "queue"
	DeliverySteer Delivery = "steer"
)

// Tool describes a tool call.
type Tool struct {
	Name string   `json:"name"`
	Kind ToolKind `json:"kind"`
	// Label names the call for people, such as "Read" or "github: create issue". Without one, show Name.
	Label string `json:"label,omitzero"`
	// Title is what the call acts on: a path, a pattern or a command.
	Title string `json:"title"`
	// Summary is the outcome in a few words, such as "12 matches".
	Summary   string     `json:"summary,omitzero"`
	Diffs     []Diff     `json:"diffs,omitzero"`
	Locations []Location `json:"locations,omitzero"`
	ExitCode  *int       `json:"exitCode,omitzero"`
	// Outside marks an agent's command that ran outside the sandbox, where there is one.
	Outside bool `json:"outside,omitzero"`
	// Remark is what Summary says beyond the counts of Diffs, such as "not saved".
	Remark string `json:"remark,omitzero"`
	// Errors are the first of those that language servers found after an edit, and not before. Remark counts all.
	Errors []EditError `json:"errors,omitzero"`
	// Denied marks a call that was cancelled because a rule or the person refused it.
	Denied bool `json:"denied,omitzero"`
	// SessionID names the session of the subagent that the call ran.
	SessionID string `json:"sessionId,omitzero"`
}

// Called returns the words that stand before the call's title.
func (t Tool) Called() string { return cmp.Or(t.Label, t.Name) }

// Heading returns the call as people read it, such as "Read main.go".
func (t Tool) Heading() string { return strings.TrimSpace(t.Called() + " " + t.Title) }

// ToolKind tells a client how to draw a call.
type ToolKind string

// The kinds of tool.
const (
	ToolRead     ToolKind = "read"
	ToolSearch   ToolKind = "search"
	ToolEdit     ToolKind = "edit"
	ToolCommand  ToolKind = "command"
	ToolQuestion ToolKind = "question"
	ToolOther    ToolKind = "other"
	// ToolWait is no call. It names a model that is silent, and is removed when the wait ends.
	ToolWait ToolKind = "wait"
)

// Diff is a change to one file.
type Diff struct {
	// Path starts at the session's folder, or is absolute when it lies outside.
	Path string `json:"path"`
	// Patch is a unified diff without the file header, so it starts with "@@".
	// Its hunks are numbered from 0. It is for reading: of a long line it shows only the parts around the changes.
	Patch string `json:"patch"`
	// Added and Removed count all changed lines, also those that Patch lacks.
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Created bool `json:"created,omitzero"`
	Deleted bool `json:"deleted,omitzero"`
	// Cut tells that Patch lacks some of the change. A mark in it says so. Hunks that it lacks keep their numbers.
	Cut bool `json:"cut,omitzero"`
	// Remark goes beside the path. It may say, for one, that the change is uncertain or the file renamed.
	Remark string `json:"remark,omitzero"`
}

// AddRemark adds words to the remark, unless they are empty.
func (d *Diff) AddRemark(words string) {
	if d.Remark != "" && words != "" {
		d.Remark += "; "
	}
	d.Remark += words
}

// FileChange is a Diff with both whole texts, for an editor's own diff view.
type FileChange struct {
	Diff   Diff   `json:"diff"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Uncertain marks, among a session's changes, one that may be the person's own or another program's.
	Uncertain bool `json:"uncertain,omitzero"`
}

// Location is a place in a file, with its path as in Diff.
type Location struct {
	Path string `json:"path"`
	// Line counts from 1.
	Line int `json:"line,omitzero"`
}

// PlanStep is one line of an agent's plan.
type PlanStep struct {
	Text   string     `json:"text"`
	Status ItemStatus `json:"status"`
}
