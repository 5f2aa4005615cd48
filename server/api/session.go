package api

import (
	"agentls/internal/base/problem"
	"agentls/session/state"
)

// The methods that manage sessions.
const (
	// SessionOpen attaches the client to a session: the one named, the folder's latest, or a new one.
	SessionOpen Request[OpenParams, OpenResult] = "session/open"
	// SessionNew starts a session and attaches the client.
	SessionNew Request[NewParams, state.Snapshot] = "session/new"
	// SessionAttach subscribes to a session. Attaching again replaces the subscription.
	SessionAttach Request[AttachParams, state.Snapshot] = "session/attach"
	// SessionDetach ends the subscription. A turn goes on.
	SessionDetach Request[SessionParams, Null] = "session/detach"
	// SessionItems pages back through the transcript.
	SessionItems Request[ItemsParams, ItemsResult] = "session/items"
	// SessionList lists the sessions that hold anything or are open in a client, newest first.
	SessionList Request[ListParams, ListResult] = "session/list"
	// SessionConfigure sets a session's title, agent, model or mode.
	SessionConfigure Request[ConfigureParams, Null] = "session/configure"
	// SessionFork copies a session's conversation into a new one.
	SessionFork Request[SessionParams, state.Session] = "session/fork"
	// SessionUndo takes the last turn out of the conversation and restores its files, or changes nothing.
	SessionUndo Request[SessionParams, state.Undone] = "session/undo"
	// SessionRevert takes back what the session did to one file, or one hunk of that.
	SessionRevert Request[RevertParams, Null] = "session/revert"
	// SessionDelete stops a session's turn and deletes it. It fails for one whose worktree is in use or holds work.
	SessionDelete Request[SessionParams, Null] = "session/delete"
	// SessionExport returns the transcript as markdown, or its first part if it is too large for a frame.
	SessionExport Request[SessionParams, ExportResult] = "session/export"
	// SessionExportMore returns the next part of an export.
	SessionExportMore Request[ExportMoreParams, ExportResult] = "session/exportMore"

	// SessionUpdate carries the changes to an attached session.
	SessionUpdate ServerNotification[state.Update] = "session/update"
	// SessionListChanged tells a client that listed with watch to list again.
	SessionListChanged ServerNotification[struct{}] = "session/listChanged"
)

// OpenParams are the params of session/open. Without sessionId and latest, the session is a new one.
type OpenParams struct {
	SessionID string `json:"sessionId,omitzero"`
	// Latest picks the newest session of cwd, but no task or attempt that the person has not written in.
	Latest bool `json:"latest,omitzero"`
	// Used has latest pass over the sessions that are open but still empty.
	Used bool `json:"used,omitzero"`
	// NewIf lists the reasons for which a new session takes the place of the one asked for.
	NewIf []problem.Reason `json:"newIf,omitzero"`
	NewParams
	// Configure applies agent, model and mode to a session that exists, too.
	Configure bool `json:"configure,omitzero"`
	// Only detaches the client from its other sessions, once this one is open.
	Only bool `json:"only,omitzero"`
	// Limit is as for session/attach.
	Limit int `json:"limit,omitzero"`
}

// OpenResult is the result of session/open.
type OpenResult struct {
	Snapshot state.Snapshot `json:"snapshot"`
	// Cause tells why the session is a new one, and not the one asked for.
	Cause *problem.Problem `json:"cause,omitzero"`
}

// NewParams are the params of session/new. What is absent follows the settings.
type NewParams struct {
	// Cwd defaults to the first workspace folder.
	Cwd   string     `json:"cwd,omitzero"`
	Agent string     `json:"agent,omitzero"`
	Model string     `json:"model,omitzero"`
	Mode  state.Mode `json:"mode,omitzero"`
	// Worktree has the session work in a git worktree of its own.
	Worktree bool `json:"worktree,omitzero"`
}

// AttachParams are the params of session/attach.
type AttachParams struct {
	SessionID string `json:"sessionId"`
	// Limit is the number of items wanted: 200 by default, 5,000 at most.
	Limit int `json:"limit,omitzero"`
}

// RevertParams are the params of session/revert.
type RevertParams struct {
	SessionID string `json:"sessionId"`
	// Path is one that session/changes lists.
	Path string `json:"path"`
	// Line, from 1 in the file as it is now, picks the hunk there.
	Line int `json:"line,omitzero"`
}

// ItemsParams are the params of session/items.
type ItemsParams struct {
	SessionID string `json:"sessionId"`
	// Before is the id of the oldest item that the client has.
	Before string `json:"before"`
	Limit  int    `json:"limit,omitzero"`
}

// ItemsResult is a page of the transcript, oldest first.
type ItemsResult struct {
	Items   []state.Item `json:"items"`
	HasMore bool         `json:"hasMore"`
}

// ListParams are the params of session/list.
type ListParams struct {
	// Cwd keeps the sessions of one folder. A relative one starts at the server's folder.
	Cwd string `json:"cwd,omitzero"`
	// Query keeps the sessions whose title, prompts or replies hold each of its words.
	Query string `json:"query,omitzero"`
	// Limit is 200 by default.
	Limit int `json:"limit,omitzero"`
	// External adds delegates and the agents that report through hooks.
	External bool `json:"external,omitzero"`
	// Used leaves out the sessions that are open but still empty.
	Used bool `json:"used,omitzero"`
	// Watch asks for session/listChanged from now on.
	Watch bool `json:"watch,omitzero"`
}

// ListResult is the result of session/list.
type ListResult struct {
	Sessions []state.Session `json:"sessions"`
}

// ConfigureParams are the params of session/configure. What is absent stays.
type ConfigureParams struct {
	SessionID string     `json:"sessionId"`
	Title     string     `json:"title,omitzero"`
	Agent     string     `json:"agent,omitzero"`
	Model     string     `json:"model,omitzero"`
	Mode      state.Mode `json:"mode,omitzero"`
}

// ExportResult is the result of session/export.
type ExportResult struct {
	Markdown string `json:"markdown"`
	// Next is set when more follows. Pass it to session/exportMore, and join the parts as they are.
	Next string `json:"next,omitzero"`
}

// ExportMoreParams are the params of session/exportMore.
type ExportMoreParams struct {
	SessionID string `json:"sessionId"`
	// Cursor is the next of the part before.
	Cursor string `json:"cursor"`
}
