package api

import "agentls/session/state"

// The methods behind the view of changes.
const (
	// SessionChanges lists changes, one diff a file.
	SessionChanges Request[ChangesParams, FilesResult] = "session/changes"
	// CommentAdd comments on lines.
	CommentAdd Request[AddCommentParams, state.Comment] = "comment/add"
	// CommentKeep makes findings the person's own, so that they are sent.
	CommentKeep Request[CommentsParams, Null] = "comment/keep"
	// CommentEdit changes a comment's text, which keeps a finding too.
	CommentEdit Request[EditCommentParams, Null] = "comment/edit"
	// CommentDrop removes comments.
	CommentDrop Request[CommentsParams, Null] = "comment/drop"
	// CommentSend sends all but the proposed comments as one prompt, and removes them. It leaves the draft.
	CommentSend Request[SendCommentsParams, state.Sent] = "comment/send"
)

// ChangesParams are the params of session/changes.
type ChangesParams struct {
	SessionID string `json:"sessionId"`
	// Scope is the session's by default.
	Scope *state.Scope `json:"scope,omitzero"`
	// DiffsOnly leaves the whole texts empty.
	DiffsOnly bool `json:"diffsOnly,omitzero"`
}

// AddCommentParams are the params of comment/add.
type AddCommentParams struct {
	SessionID string `json:"sessionId"`
	// Path is as in Diff.
	Path string `json:"path"`
	// Line and EndLine count from 1 in the file as it is now, and include the end. EndLine defaults to Line.
	Line    int `json:"line"`
	EndLine int `json:"endLine,omitzero"`
	// Before has the lines count in the text before that scope's changes, which is a diff's left side.
	Before *state.Scope `json:"before,omitzero"`
	Text   string       `json:"text"`
	// CommentID makes a resend harmless. The comment gets this id, and one that has it already only gets the text.
	CommentID string `json:"commentId,omitzero"`
}

// CommentsParams name comments.
type CommentsParams struct {
	SessionID  string   `json:"sessionId"`
	CommentIDs []string `json:"commentIds"`
}

// EditCommentParams are the params of comment/edit.
type EditCommentParams struct {
	SessionID string `json:"sessionId"`
	CommentID string `json:"commentId"`
	Text      string `json:"text"`
}

// SendCommentsParams are the params of comment/send.
type SendCommentsParams struct {
	SessionID string `json:"sessionId"`
	// Agent is who gets them, as for /agent. By default it is the session's.
	Agent string `json:"agent,omitzero"`
}
