package undo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/checkpoint"
	"agentls/session/writer"
)

// overtaken is the error that names the files which a turn has changed since an undo.
type overtaken []string

func (o overtaken) Error() string { return "a later turn has changed " + strings.Join(o, ", ") }

// Redo takes back the last undo or revert.
func (u Undoer) Redo(ctx context.Context) (Result, error) {
	j := u.Journal
	undo, err := j.LastUndo()
	if err != nil {
		return Result{}, err
	}
	if undo.ID == "" {
		return Result{}, problem.InvalidParams.Errorf("there is nothing to redo")
	}
	moves, err := j.redo(undo)
	if _, late := errors.AsType[overtaken](err); late {
		dropErr := j.Store.Record(j.SessionID, Update{Drop: undo.ID}) // The one before it may still be redone.
		err = problem.Conflict.Errorf("%s can no longer be redone: %v; /recover has its files", undo.describe(), err)
		return Result{}, errors.Join(dropErr, err)
	}
	if err == nil {
		err = u.confirmRedo(ctx, undo, moves)
	}
	if err == nil {
		err = u.write(ctx, "before /redo", moves, func([]checkpoint.Change) (Commit, error) { return u.putBack(undo) })
	}
	if err != nil {
		return Result{}, Refusal("redo", err)
	}
	u.Worktree.ResetBase(ctx, undo.Base)
	notice := "Redid " + undo.describe() + "." + describeUndone(Moved(u.folderOf(undo), moves))
	return Result{Notice: notice, Outdated: undo.Prompt()}, nil
}

// putBack returns the commit that puts an undo's turns back where they were. If the conversation has gone on,
// they become one turn at its end, and the model is told of them instead of shown them.
func (u Undoer) putBack(undo Undo) (Commit, error) {
	commit := Commit{Update: Update{Pop: &undo}, Added: slices.Clone(undo.Items)}
	commit.Note = "The user brought back " + undo.describe() + ", so its changes are in the files again."
	if undo.Reverted != "" {
		return commit, nil
	}
	past, err := u.Conversation.Past()
	if err != nil {
		return commit, err
	}
	if undo.NewHead == past.Head && undo.LastTurn == lastOf(turnsOf(past.Items)) {
		commit.Head = &undo.Head
		if undo.Head != undo.NewHead { // The model sees the turns again.
			commit.Note = ""
		}
		return commit, nil
	}
	commit.RedoneAs = random.ID()
	for i := range commit.Added {
		commit.Added[i].TurnID = commit.RedoneAs
	}
	commit.Stored = u.Worktree.Renumber(undo.Turns, commit.RedoneAs)
	return commit, nil
}

// redo returns the moves that take back an undo or a revert.
func (j Journal) redo(undo Undo) ([]writer.Move, error) {
	entries, err := j.Store.Entries(j.SessionID)
	if err != nil {
		return nil, err
	}
	var own []Entry
	files := map[string]bool{}
	end := len(entries)
	for i, e := range entries {
		if e.TurnID == undo.ID {
			e.Revert = "" // Here it is the change to take back.
			own = append(own, e)
			end = i + 1
			files[e.Path] = e.ConcernsFile()
		}
	}
	var changed []string
	for _, e := range standing(entries[end:]) {
		if files[e.Path] {
			changed = append(changed, j.Files.Display(e.Path))
		}
	}
	if changed != nil {
		return nil, overtaken(ordered(changed))
	}
	return j.plan(own, mustGo)
}
