package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session"
	"agentls/session/commands"
	"agentls/session/state"
)

func send(ctx context.Context, c *connection, s *session.Session, p api.SendParams) (state.Sent, error) {
	if commands.IsCommand(p.Text) {
		c.yield(ctx)
	}
	prompt := session.Prompt{
		Text: p.Text, Attachments: p.Attachments, MessageID: p.MessageID,
		DraftSeq: p.DraftSeq, Force: p.Force, Delivery: p.Delivery, Unattended: p.Unattended, Budget: p.Budget,
		Confirm: p.Confirm,
	}
	if p.ReceiptOnly {
		return s.Receive(c.client, prompt, refuseLate)
	}
	return c.input.Send(s, c.client, prompt)
}

func refuseLate(*session.Incoming) (state.Sent, error) {
	return state.Sent{}, problem.Conflict.Errorf(
		"a prompt was not sent, since the session may have moved on while you were offline; look, and send it again")
}

func cancel(_ context.Context, _ *connection, s *session.Session, _ api.SessionParams) (state.Unsent, error) {
	return s.Stop(), nil
}

func takeBack(_ context.Context, _ *connection, s *session.Session, p api.TakeBackParams) (state.Unsent, error) {
	return s.TakeBack(p.ItemID), nil
}

func complete(ctx context.Context, c *connection, s *session.Session, p api.CompleteParams) (state.Completions, error) {
	jsonrpc2.Async(ctx) // A walk of the folder or a list of models may take a while.
	return c.input.Complete(ctx, s, c.client, p.Text), ctx.Err()
}

func promptHistory(
	_ context.Context, _ *connection, s *session.Session, p api.HistoryParams,
) (api.HistoryResult, error) {
	prompts, err := s.PromptHistory(p.Query, p.Own, p.Limit)
	return api.HistoryResult{Prompts: prompts}, err
}

func updateDraft(_ context.Context, c *connection, s *session.Session, p api.DraftParams) (api.DraftResult, error) {
	draft := state.Draft{Text: p.Text, Cursor: len(p.Text), Attachments: p.Attachments}
	if p.Cursor != nil {
		draft.Cursor = *p.Cursor
	}
	if p.BaseVersion != nil {
		draft.Version = *p.BaseVersion
	}
	version, err := s.UpdateDraft(c.client, p.DraftSeq, draft, p.KeepAttachments)
	return api.DraftResult{Version: version}, err
}

func review(_ context.Context, c *connection, s *session.Session, p api.ReviewParams) (api.Null, error) {
	return nil, s.Review(c.client, p.ApprovalID, p.ReviewChange)
}

func respond(_ context.Context, _ *connection, s *session.Session, p api.RespondParams) (api.Null, error) {
	return nil, s.Respond(p.ApprovalID, p.Answer)
}

func preview(_ context.Context, _ *connection, s *session.Session, p api.PreviewParams) (api.FilesResult, error) {
	behind, err := s.Preview(p.ApprovalID)
	if err != nil || p.Uncut == "" {
		return api.FilesResult{Files: behind.Files()}, err
	}
	diff, err := behind.Uncut(p.Uncut)
	return api.FilesResult{Files: []state.FileChange{{Diff: diff}}}, err
}

func runShell(_ context.Context, c *connection, s *session.Session, p api.RunParams) (api.RunResult, error) {
	itemID, err := s.RunShell(c.client, p.Command)
	return api.RunResult{ItemID: itemID}, err
}
