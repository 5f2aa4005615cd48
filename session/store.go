package session

import (
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/recovery"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/tasks"
	"agentls/session/undo"
	"agentls/session/worktree"
	"agentls/session/writer"
)

// Store keeps sessions, and what the user has decided about folders.
type Store interface {
	// Lock claims a stored session for this process. It fails with reason
	// sessionNotFound or sessionLocked.
	Lock(id string) (unlock func(), err error)
	Load(id string) (Record, error)
	// Save writes all of a batch or nothing.
	Save(batch Batch) error
	// Items returns up to limit items before the named one, oldest first. With no
	// name it returns the newest, and as many more as it takes to hold every open one.
	Items(id, before string, limit int) (items []state.Item, hasMore bool, err error)
	// Messages returns every message of a session, by id.
	Messages(id string) ([]history.Message, error)
	// List returns the sessions that have a title or a draft, newest first.
	List(filter Filter) ([]state.Session, error)
	// Fork stores a new session with the items and messages of another.
	Fork(from string, to Record) error
	// Delete leaves none of the sessions' text in the database, in their folders or in the logs.
	Delete(ids ...string) error
	// Children returns the sessions that OwnerKey leads to one, at any depth, but for those that List has.
	Children(ownerID string) ([]string, error)
	// Folder names a folder that is deleted with the session. It may not exist yet.
	Folder(id string) string

	config.Store
	undo.Store
	writer.Store
	recovery.Store
	tasks.Store
	// Interrupted returns the sessions that have a write which has not ended.
	Interrupted() ([]string, error)

	// Prompts returns the distinct prompts that contain query, newest first: a session's, then its folder's unless own.
	Prompts(id, cwd, query string, own bool, limit int) ([]string, error)
	// Receipt finds the item that was made for a message id.
	Receipt(id, messageID string) (itemID string, found bool, err error)
}

// Record is all of a session but its items and messages.
type Record struct {
	Session  state.Session `json:"session"`
	Draft    state.Draft   `json:"-"`
	Chosen   config.Chosen `json:"chosen,omitzero"`
	Link     config.Link   `json:"link,omitzero"`
	Worktree worktree.Tree `json:"worktree,omitzero"`
	// Grants are the rules allowed for this session.
	Grants []string `json:"grants,omitzero"`
	// Notes tell the model, with the next prompt, what has happened outside its turns.
	Notes []string `json:"notes,omitzero"`
	// OpenNotes are the person's, being typed on approvals. After a crash they go to the composer.
	OpenNotes []string `json:"openNotes,omitzero"`
	// NoTurn tells that the work in progress is an Operation, a "!command" or a Side. A crash fails no turn then.
	NoTurn bool `json:"noTurn,omitzero"`
	// Head is the id of the message that ends the history, or 0.
	Head int64 `json:"head,omitzero"`
	// UsageBefore is the usage at the start of the latest turn.
	UsageBefore state.Usage `json:"usageBefore,omitzero"`
	// Values belong to features. In JSON they stand beside the fields above.
	Values stored.Values `json:",embed"` //nolint:staticcheck // It does not know this option of JSON v2.
}

// Batch is what has changed in a session since it was last saved.
type Batch struct {
	Record Record
	// DraftChanged spares a large draft from being written with each step.
	DraftChanged bool
	// Removed is applied before Items, so an item in both moves to the end.
	Removed  []string
	Items    []state.Item
	Messages []history.Message
	Prompts  []PastPrompt
	// Files is set when the conversation changes together with files, as in an undo.
	Files *undo.Update
	// Durable asks that the batch outlive a power cut, and not only the process.
	Durable bool
}

// PastPrompt is an entry of the prompt history.
type PastPrompt struct {
	Text, MessageID, ItemID string
}

// Filter narrows a list of sessions.
type Filter struct {
	Cwd, Query string
	Limit      int
	// Unused has Manager.List add the empty sessions that a client has open.
	Unused bool
}
