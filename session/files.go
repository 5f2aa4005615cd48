package session

import (
	"context"

	"agentls/session/client"
	"agentls/session/edits"
	"agentls/session/recovery"
	"agentls/session/state"
	"agentls/session/undo"
)

// Journal returns what the session has done to files, as a client's editor has those now.
func (s *Session) Journal(c *client.Client) undo.Journal {
	return undo.Journal{
		Store: s.manager.store, SessionID: s.id, Files: s.manager.hub.Open(s.cwd, c.Editor),
		Unlisted: s.Worktree(c).CarryingTurns(),
	}
}

// Changes compares each file that the session has changed with what it would be otherwise.
func (s *Session) Changes(c *client.Client) ([]state.FileChange, error) {
	if !s.hasFolder() { // Its files would look deleted.
		return nil, nil
	}
	return s.Journal(c).Changes()
}

// Undo starts to take the last turn out of the conversation and to restore its files, for a program.
func (s *Session) Undo(c *client.Client) (wait func() (undo.Result, error), _ error) {
	return operate(s, c, "undo in", func(ctx context.Context, op *Operation) (undo.Result, error) {
		return op.Undoer().Rewind(ctx, "")
	})
}

// Revert starts to take back what the session did to a file, or with a line only the hunk there, for a program.
func (s *Session) Revert(c *client.Client, path string, line int) (wait func() (undo.Result, error), _ error) {
	return operate(s, c, "revert in", func(ctx context.Context, op *Operation) (undo.Result, error) {
		return op.Undoer().Revert(ctx, path, line)
	})
}

// Shelf returns the versions that /recover can bring back.
func (s *Session) Shelf(c *client.Client) recovery.Shelf {
	m := s.manager
	return recovery.Shelf{Store: m.store, Writer: m.writer, SessionID: s.id, Files: m.hub.Open(s.origin, c.Editor)}
}

// Undoer returns the means to undo, redo and revert.
func (op *Operation) Undoer() undo.Undoer {
	s, in := op.work.session, op.work.prompt
	return undo.Undoer{
		Conversation: op, Journal: s.Journal(in.Client), Worktree: s.Worktree(in.Client),
		Writer: op.writer(), Mask: op.mask(), Unattended: in.Unattended, Confirm: in.Confirm,
	}
}

func (op *Operation) writer() edits.Writer {
	return edits.Writer{Writer: op.work.session.manager.writer, Session: op.work.session}
}

func (op *Operation) mask() func(string) string { return op.work.session.Mask(op.work.prompt.Client) }
