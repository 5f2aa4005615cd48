package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/random"
	"agentls/session/checkpoint"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Apply carries the work over to the checkout, and removes the worktree if nothing would be lost.
// At a conflict it changes nothing, and asks how to go on if someone can answer.
func (r Review) Apply(ctx context.Context) (state.Item, error) {
	return r.withFiles(ctx, func(ctx context.Context, result Result) (state.Item, error) {
		return r.apply(ctx, result, nil)
	})
}

// apply overwrites as plan does.
func (r Review) apply(ctx context.Context, result Result, overwrite []string) (state.Item, error) {
	if err := cmp.Or(r.requireSettled(ctx, result), r.requireResolved(ctx, result)); err != nil {
		return state.Item{}, fmt.Errorf("nothing was applied: %w", err)
	}
	checkout := r.Open(r.Checkout)
	undeletable, takenBack := r.undeletable(ctx, result), r.takenBack(ctx, result)
	moves, err := r.plan(ctx, result, overwrite)
	if conflicts, found := errors.AsType[undo.Conflicts](err); found {
		return r.atConflict(ctx, result, conflicts, overwrite)
	}
	if err == nil {
		err = r.writeAsTurn(ctx, "/worktree apply", checkout, moves, Applied{Base: result.base, Result: result.tree})
	}
	if _, stuck := errors.AsType[writer.Stuck](err); stuck {
		return state.Item{}, err
	}
	if err != nil {
		return state.Item{}, fmt.Errorf("nothing was applied: %w; the work stays in %s", err, r.Dir)
	}
	rest, err := r.removeLanded(context.WithoutCancel(ctx), result, "applied")
	if err != nil {
		return state.Item{}, fmt.Errorf("the changes were applied, but the worktree stays: %w", err)
	}
	text := fmt.Sprintf("Applied the changes in %s to %s. /undo takes that back.", result.count(), r.Checkout) +
		cut.Listing("The work took back your uncommitted changes in", takenBack) +
		cut.Listing("Applied in the editor, which has unsaved changes", undo.Moved(checkout, moves).Unsaved) +
		cut.Listing("Outside your sparse checkout, so left for you to `git rm --sparse`", undeletable)
	return notice.Text(text + rest), nil
}

func (r Review) atConflict(ctx context.Context, result Result, conflicts, overwritten []string) (state.Item, error) {
	next := "/worktree update brings those into the worktree, to be resolved there"
	if unsaved := r.unsaved(conflicts); len(unsaved) > 0 {
		next = "save " + cut.Names(unsaved, 5) + " in your editor, and apply again"
	} else if r.Resolve != nil && !slices.Equal(conflicts, overwritten) {
		return r.askAtConflict(ctx, result, conflicts)
	} else if !r.behind(ctx, result) {
		next = "git does not see those, so no update brings them: move your version aside, and apply again"
	}
	const format = "nothing was applied: it conflicts with changes made since in %s; %s"
	return state.Item{}, fmt.Errorf(format, cut.Names(conflicts, 20), next)
}

// writeAsTurn makes the moves of a step, as a turn of its own that /undo can take back.
func (r Review) writeAsTurn(
	ctx context.Context, command string, files *workspace.Workspace, moves []writer.Move, step Applied,
) error {
	turnID := random.ID()
	prompt := state.Item{ID: random.ID(), Kind: state.ItemUser, Text: command, Status: state.ItemDone, TurnID: turnID}
	job := writer.Job{SessionID: r.id(), Files: files, Cause: "before " + command}
	job.Commit = func(writeID string, made []checkpoint.Change) error {
		return r.Conversation.Commit(undo.Commit{
			Update: undo.Update{WriteID: writeID, Entries: undo.EntriesOf(turnID, made)},
			Added:  []state.Item{prompt},
			Stored: noteApplied(turnID, []Applied{step}),
		})
	}
	return r.Writer.Write(ctx, job, moves)
}
