package api

import "agentls/session/state"

// The methods behind a composer.
const (
	// ChatSend submits a prompt or a slash command, and returns once it is on disk.
	// From a composer, text that starts with "!" is run as by terminal/run.
	ChatSend Request[SendParams, state.Sent] = "chat/send"
	// ChatCancel ends the turn with its approvals and processes, and empties the queue.
	// It ends a review or an aside only if nothing else runs.
	ChatCancel Request[SessionParams, state.Unsent] = "chat/cancel"
	// ChatTakeBack takes queued prompts back and lets the turn go on. It also ends a review or an aside that it names.
	ChatTakeBack Request[TakeBackParams, state.Unsent] = "chat/takeBack"
	// ChatComplete completes a slash command, its argument or an @ file.
	ChatComplete Request[CompleteParams, state.Completions] = "chat/complete"
	// ChatHistory lists the session's earlier prompts, and then those of the other sessions in its folder.
	ChatHistory Request[HistoryParams, HistoryResult] = "chat/history"
	// DraftUpdate publishes a composer's latest state.
	DraftUpdate Request[DraftParams, DraftResult] = "draft/update"
	// ApprovalReview publishes what the person has ticked, amended or noted on an open approval.
	ApprovalReview Request[ReviewParams, Null] = "approval/review"
	// ApprovalRespond answers an approval.
	ApprovalRespond Request[RespondParams, Null] = "approval/respond"
	// TerminalRun runs the user's own command into a tool item.
	TerminalRun Request[RunParams, RunResult] = "terminal/run"
)

// SendParams are the params of chat/send.
type SendParams struct {
	SessionID   string             `json:"sessionId"`
	Text        string             `json:"text"`
	Attachments []state.Attachment `json:"attachments,omitzero"`
	// MessageID makes a resend harmless: the same id again adds nothing.
	MessageID string `json:"messageId,omitzero"`
	// ReceiptOnly marks a resend that is too late to run. It is refused with conflict, unless its MessageID is known.
	ReceiptOnly bool `json:"receiptOnly,omitzero"`
	// DraftSeq marks a composer's submit, which clears the draft. Without it the
	// prompt is refused while the draft is not empty.
	DraftSeq *int64 `json:"draftSeq,omitzero"`
	// Force sends past a draft, and leaves it, also with DraftSeq.
	Force    bool           `json:"force,omitzero"`
	Delivery state.Delivery `json:"delivery,omitzero"`
	// Unattended denies whatever this prompt's turn would ask, and tells the model.
	Unattended bool `json:"unattended,omitzero"`
	// Budget limits this prompt's turn. At a limit the turn asks whether to go on, or fails if it is unattended.
	Budget state.Budget `json:"budget,omitzero"`
	// Confirm has /undo, /rewind and /redo show what they would do and ask first. It is for a button.
	Confirm bool `json:"confirm,omitzero"`
}

// TakeBackParams are the params of chat/takeBack.
type TakeBackParams struct {
	SessionID string `json:"sessionId"`
	// ItemID names one queued prompt. Without it, all are taken back.
	ItemID string `json:"itemId,omitzero"`
}

// CompleteParams are the params of chat/complete.
type CompleteParams struct {
	SessionID string `json:"sessionId"`
	// Text is the draft up to the caret.
	Text string `json:"text"`
}

// HistoryParams are the params of chat/history.
type HistoryParams struct {
	SessionID string `json:"sessionId"`
	// Query keeps the prompts that contain it, whatever their case.
	Query string `json:"query,omitzero"`
	// Own leaves out the other sessions' prompts.
	Own   bool `json:"own,omitzero"`
	Limit int  `json:"limit,omitzero"`
}

// HistoryResult lists distinct prompts, newest first.
type HistoryResult struct {
	Prompts []string `json:"prompts"`
}

// DraftParams are the params of draft/update.
type DraftParams struct {
	SessionID string `json:"sessionId"`
	// DraftSeq counts up per connection and session.
	DraftSeq int64  `json:"draftSeq"`
	Text     string `json:"text"`
	// Cursor defaults to the end of the text.
	Cursor      *int               `json:"cursor,omitzero"`
	Attachments []state.Attachment `json:"attachments,omitzero"`
	// KeepAttachments leaves the draft's attachments as they are, so that an image need not travel with each key.
	KeepAttachments bool `json:"keepAttachments,omitzero"`
	// BaseVersion is the version that the composer last showed. Text that the
	// writer had not seen goes into the prompt history.
	BaseVersion *int64 `json:"baseVersion,omitzero"`
}

// DraftResult is the result of draft/update.
type DraftResult struct {
	Version int64 `json:"version"`
}

// ReviewParams are the params of approval/review.
type ReviewParams struct {
	SessionID  string `json:"sessionId"`
	ApprovalID string `json:"approvalId"`
	state.ReviewChange
}

// RespondParams are the params of approval/respond.
type RespondParams struct {
	SessionID  string `json:"sessionId"`
	ApprovalID string `json:"approvalId"`
	state.Answer
}

// RunParams are the params of terminal/run.
type RunParams struct {
	SessionID string `json:"sessionId"`
	Command   string `json:"command"`
}

// RunResult is the result of terminal/run.
type RunResult struct {
	ItemID string `json:"itemId"`
}
