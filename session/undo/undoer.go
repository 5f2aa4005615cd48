package undo

import (
	"cmp"
	"context"
	"errors"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Conversation is a session in which nothing else runs meanwhile.
type Conversation interface {
	Past() (history.Past, error)
	// Commit stores all of a commit in one transaction, so that a kill cannot part the files from the conversation.
	Commit(Commit) error
	// Ask opens an approval and waits for its answer. Editors show the edits side by side.
	Ask(ctx context.Context, question state.Approval, edits ...workspace.Edit) (state.Answer, error)
	// Show puts an item into the transcript, until hide.
	Show(item state.Item) (hide func())
}

// Commit is a step of the journal, and what happens to the conversation with it.
type Commit struct {
	Update
	Removed, Added []state.Item
	// Head is set if the history is to end elsewhere.
	Head *int64
	// Stored is set if a stored value changes too.
	Stored func(stored.Values) stored.Values
	// Note is for the model, with the next prompt.
	Note string
}

// Writer makes all of the moves or none.
type Writer interface {
	Write(ctx context.Context, job writer.Job, moves []writer.Move) error
}

// Worktree is the session's. Undoing the turn that applied its work gives that work back to it.
type Worktree interface {
	// Missing tells that the session works in a worktree which does not exist now, or returns nil.
	Missing() error
	// AppliedTo returns the folder to which some of these turns applied the work, or nil if none did.
	AppliedTo(turns []string) *workspace.Workspace
	// Reopen gives back what the turns applied, and takes their updates out of the base.
	// It returns what ResetBase needs to reverse that.
	Reopen(ctx context.Context, turns []string) (base string, _ error)
	ResetBase(ctx context.Context, base string)
	// Renumber returns the change that makes what the turns applied another turn's, or nil.
	Renumber(turns []string, as string) func(stored.Values) stored.Values
}

// Undoer takes changes back, and brings them back again.
type Undoer struct {
	Journal      Journal
	Writer       Writer
	Conversation Conversation
	Worktree     Worktree
	// Mask keeps secrets out of the diffs that are shown.
	Mask func(text string) string
	// Unattended is set for a program, which is asked nothing.
	Unattended bool
	// Confirm is set for a button, which may be pressed by mistake. The person is then always asked first.
	Confirm bool
}

// Result is what the person is left with.
type Result struct {
	Notice string
	// InEditorAlone tells that a revert reaches the disk only once the person saves.
	InEditorAlone bool
	// Undone tells a program what an undo did.
	Undone state.Undone
	// Retyped is the undone prompt, for the composer.
	Retyped state.Unsent
	// Outdated is a prompt that an earlier undo put into the composer, and that should leave it now.
	Outdated string
}

// describer returns the commit for the changes that a write has made.
type describer func(made []checkpoint.Change) (Commit, error)

// write makes the moves, and commits them.
func (u Undoer) write(ctx context.Context, cause string, moves []writer.Move, describe describer) error {
	job := writer.Job{SessionID: u.Journal.SessionID, Files: u.Journal.Files, Cause: cause}
	job.Commit = func(writeID string, made []checkpoint.Change) error {
		commit, err := describe(made)
		if err != nil {
			return err
		}
		commit.WriteID = writeID
		return u.Conversation.Commit(commit)
	}
	return u.Writer.Write(ctx, job, moves)
}

// folderOf returns the folder from which the files of an undo are named.
func (u Undoer) folderOf(undo Undo) *workspace.Workspace {
	return cmp.Or(u.Worktree.AppliedTo(undo.Turns), u.Journal.Files)
}

// Refusal explains why files could not be changed.
func Refusal(verb string, err error) error {
	if paths, found := errors.AsType[Conflicts](err); found {
		return problem.Conflict.Errorf("cannot %s: that would lose later work in %s, so nothing was changed; "+
			"take that work out or move it aside first", verb, cut.Names(paths, 5))
	}
	if _, stuck := errors.AsType[writer.Stuck](err); stuck {
		return problem.Failed.Errorf("cannot %s: %v", verb, err)
	}
	reason := problem.From(err).Reason
	if errors.Is(err, context.Canceled) || reason == problem.InvalidParams {
		return err
	}
	if errors.Is(err, writer.ErrConflict) {
		reason = problem.Conflict
	}
	return reason.Errorf("cannot %s: %v; nothing was changed", verb, err)
}
