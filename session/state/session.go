// Package state defines the plain data that travels between the server and its
// clients, and the reducer that both sides run over it. The JSON Schema, the
// TypeScript types and the Lua annotations are generated from these types.
//
// Values are shared between goroutines without copying, so nothing that has been
// published is changed in place.
package state

import (
	"cmp"

	"agentls/internal/base/problem"
)

// Snapshot is all that a client needs to draw a session.
type Snapshot struct {
	Session Session `json:"session"`
	// Items are the newest of the transcript, oldest first, and hold every open one.
	Items []Item `json:"items"`
	// HasMore tells that session/items has older items.
	HasMore bool  `json:"hasMore"`
	Draft   Draft `json:"draft"`
	// Approvals are those that wait, oldest first.
	Approvals []Approval `json:"approvals"`
	// Comments are those that wait to be sent, by path and line.
	Comments []Comment `json:"comments,omitzero"`
	Seq      int64     `json:"seq"`
}

// Session describes one conversation.
type Session struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	Cwd    string        `json:"cwd"`
	Agent  string        `json:"agent"`
	Model  string        `json:"model"`
	Mode   Mode          `json:"mode"`
	Status SessionStatus `json:"status"`
	Usage  Usage         `json:"usage,omitzero"`
	// Effort is how hard the native agent's model is asked to reason. It is absent where that is left to the provider.
	Effort string `json:"effort,omitzero"`
	// Origin is set for a session in a worktree: the folder of which Cwd is a copy.
	// Cwd exists only while there is work.
	Origin string `json:"origin,omitzero"`
	// Unlanded counts the work in the worktree that is yet to land, as of the end of the latest turn.
	Unlanded Lines `json:"unlanded,omitzero"`
	// StartedBy is the id of the session that started this one as a task or an attempt.
	StartedBy string `json:"startedBy,omitzero"`
	// Project is set for a delegate that works in another folder than its parent: the one with which it is listed.
	Project string `json:"project,omitzero"`
	// NoSandbox tells why a hosted agent, or in mode edit a command, cannot be confined.
	// The status line says "no sandbox".
	NoSandbox string `json:"noSandbox,omitzero"`
	// Ports are the servers in the sandbox that the person can reach, for the status line.
	Ports []Port `json:"ports,omitzero"`
	// Warnings are standing problems, such as untrusted settings, for the client to show.
	Warnings []problem.Problem `json:"warnings,omitzero"`
	// Failure lights the indicator that offers /fix.
	Failure *Failure `json:"failure,omitzero"`
	// External marks, in a list, an agent that runs as a program of its own. It cannot be attached to.
	External bool `json:"external,omitzero"`
	// CreatedAt is in Unix milliseconds, like every time on the wire.
	CreatedAt int64 `json:"createdAt,omitzero"`
	UpdatedAt int64 `json:"updatedAt,omitzero"`
	// TurnStartedAt is set while a turn runs or waits. Without it, a session that waits has only a script's card open.
	TurnStartedAt int64 `json:"turnStartedAt,omitzero"`
	// ResumesAt is set while a running turn waits for a vendor's limit to end. It goes on by itself then.
	ResumesAt int64 `json:"resumesAt,omitzero"`
}

// Working reports whether a turn or a command of the person's runs or waits.
func (s Session) Working() bool { return s.TurnStartedAt != 0 }

// Folder returns the person's folder that the session belongs to.
func (s Session) Folder() string { return cmp.Or(s.Origin, s.Cwd) }

// ListedIn returns the folder whose list has the session.
func (s Session) ListedIn() string { return cmp.Or(s.Project, s.Folder()) }

// Port is a port in the sandbox that is forwarded to the person's localhost.
type Port struct {
	// Inside is the port that the server listens on.
	Inside int `json:"inside"`
	// Local is the port on the person's localhost. It differs from Inside when that one was taken.
	Local int `json:"local"`
}

// SessionStatus tells whether a turn runs, and whether it needs a person.
type SessionStatus string

// The statuses of a session.
const (
	SessionIdle    SessionStatus = "idle"
	SessionRunning SessionStatus = "running"
	SessionWaiting SessionStatus = "waiting"
	SessionEnded   SessionStatus = "ended" // Of an external one alone.
)

// Mode sets what an agent may do without asking.
type Mode string

// The modes, strictest first.
const (
	ModePlan Mode = "plan"
	ModeAsk  Mode = "ask"
	ModeEdit Mode = "edit"
	ModeAuto Mode = "auto"
)

// Modes lists every mode, strictest first.
func Modes() []Mode { return []Mode{ModePlan, ModeAsk, ModeEdit, ModeAuto} }

// Usage is what a session has consumed.
type Usage struct {
	// InputTokens is the sum over all requests, and includes CachedTokens.
	InputTokens  int64 `json:"inputTokens,omitzero"`
	CachedTokens int64 `json:"cachedTokens,omitzero"`
	OutputTokens int64 `json:"outputTokens,omitzero"`
	// Cost is in US dollars, and absent when the model's prices are unknown.
	Cost float64 `json:"cost,omitzero"`
	// ContextTokens is the size of the latest request with its reply.
	ContextTokens int64 `json:"contextTokens,omitzero"`
	// ContextWindow is the model's limit, when it is known.
	ContextWindow int64 `json:"contextWindow,omitzero"`
}

// Add counts a request's tokens and cost. The context figures stay as they are.
func (u *Usage) Add(request Usage) {
	u.InputTokens += request.InputTokens
	u.CachedTokens += request.CachedTokens
	u.OutputTokens += request.OutputTokens
	u.Cost += request.Cost
}

// Draft is the prompt that is being typed, shared by a session's clients.
type Draft struct {
	// Text holds pastes in full, never a label for them.
	Text string `json:"text"`
	// Cursor counts UTF-8 bytes.
	Cursor      int          `json:"cursor"`
	Attachments []Attachment `json:"attachments"`
	Version     int64        `json:"version"`
}

// Empty reports whether there is nothing to send.
func (d Draft) Empty() bool { return d.Text == "" && len(d.Attachments) == 0 }

// Attachment is a file, a selection or an image that goes with a prompt.
type Attachment struct {
	Kind AttachmentKind `json:"kind"`
	// Path is absolute or starts at the session's folder. The server reads it,
	// unless Text or Data is given.
	Path string `json:"path,omitzero"`
	// StartLine and EndLine bound a selection. They count from 1 and include the end.
	StartLine int    `json:"startLine,omitzero"`
	EndLine   int    `json:"endLine,omitzero"`
	Text      string `json:"text,omitzero"`
	// Data is an image in base64. A prompt that has started no longer carries it.
	Data     string `json:"data,omitzero"`
	MimeType string `json:"mimeType,omitzero"`
}

// AttachmentKind tells what is attached.
type AttachmentKind string

// The kinds of attachment.
const (
	AttachmentFile      AttachmentKind = "file"
	AttachmentSelection AttachmentKind = "selection"
	AttachmentImage     AttachmentKind = "image"
)
