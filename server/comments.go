package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/state"
)

func commentMethods() []method {
	return []method{
		onSession(api.SessionChanges, listChanges),
		onSession(api.CommentAdd, addComment),
		onSession(api.CommentKeep, keepComments),
		onSession(api.CommentEdit, editComment),
		onSession(api.CommentDrop, dropComments),
		onSession(api.CommentSend, sendComments),
	}
}

func listChanges(ctx context.Context, c *connection, s *session.Session, p api.ChangesParams) (api.FilesResult, error) {
	jsonrpc2.Async(ctx) // Git may take a while.
	scope := state.Scope{Kind: state.ScopeSession}
	if p.Scope != nil {
		scope = *p.Scope
	}
	book := s.Comments(c.client)
	book.List() // The comments are drawn on these texts, so they follow their lines first.
	changes, err := book.Source.Changes(ctx, scope)
	if p.DiffsOnly {
		for i := range changes.Files {
			changes.Files[i].Before, changes.Files[i].After = "", ""
		}
	}
	return api.FilesResult{Files: changes.Files, Remark: changes.Remark}, err
}

func addComment(ctx context.Context, c *connection, s *session.Session, p api.AddCommentParams) (state.Comment, error) {
	draft := state.Comment{ID: p.CommentID, Path: p.Path, Line: p.Line, EndLine: p.EndLine, Text: p.Text}
	return s.Comments(c.client).Add(ctx, draft, p.Before)
}

func keepComments(_ context.Context, c *connection, s *session.Session, p api.CommentsParams) (api.Null, error) {
	return nil, s.Comments(c.client).Keep(p.CommentIDs...)
}

func editComment(_ context.Context, c *connection, s *session.Session, p api.EditCommentParams) (api.Null, error) {
	return nil, s.Comments(c.client).Edit(p.CommentID, p.Text)
}

func dropComments(_ context.Context, c *connection, s *session.Session, p api.CommentsParams) (api.Null, error) {
	return nil, s.Comments(c.client).Drop(p.CommentIDs...)
}

func sendComments(_ context.Context, c *connection, s *session.Session, p api.SendCommentsParams) (state.Sent, error) {
	return c.input.SendComments(s, c.client, p.Agent)
}
