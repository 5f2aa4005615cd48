package worktree

import (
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
	"agentls/session/writer"
)

func (r Review) apply(ctx context.Context, result Result) (state.Item, error) {
	unsaved, err := r.carryOver(ctx, result)
	if _, stuck := errors.AsType[writer.Stuck](err); stuck {
		return state.Item{}, err
	}
	if conflicts, found := errors.AsType[undo.Conflicts](err); found {
		err = fmt.Errorf("it conflicts with changes made since in %s", cut.Names(conflicts, 20))
	}
	if err != nil {
		return state.Item{}, fmt.Errorf("nothing was applied: %w; the work stays in %s", err, r.Dir)
	}
	rest, err := r.removeApplied(context.WithoutCancel(ctx), result)
	if err != nil {
		return state.Item{}, fmt.Errorf("the changes were applied, but the worktree stays: %w", err)
	}
	text := fmt.Sprintf("Applied the changes in %s to %s. /undo takes that back.", result.count(), r.Checkout)
	return notice.Text(text + cut.Listing("Applied in the editor, which has unsaved changes", unsaved) + rest), nil
}

// carryOver changes the checkout, as a turn of its own that /undo can take back.
// It returns the files that got their change in an editor alone.
func (r Review) carryOver(ctx context.Context, result Result) (unsaved []string, _ error) {
	base, err := r.BaseTree(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := r.Changes(ctx, result)
	if err != nil {
		return nil, err
	}
	checkout := r.Open(r.Checkout)
	moves, err := undo.Carry(checkout, changes)
	if err != nil {
		return nil, err
	}
	turnID := random.ID()
	prompt := state.Item{
		ID: random.ID(), Kind: state.ItemUser, Text: "/worktree apply", Status: state.ItemDone, TurnID: turnID,
	}
	job := writer.Job{SessionID: r.id(), Files: checkout, Cause: "before /worktree apply"}
	job.Commit = func(writeID string, made []checkpoint.Change) error {
		return r.Conversation.Commit(undo.Commit{
			Update: undo.Update{WriteID: writeID, Entries: undo.EntriesOf(turnID, made)},
			Added:  []state.Item{prompt},
			Stored: noteApplied(turnID, []Applied{{Base: base, Result: result.Tree()}}),
		})
	}
	return undo.Moved(checkout, moves).Unsaved, r.Writer.Write(ctx, job, moves)
}

// removeApplied returns what is to be said of the files that did not come along.
func (r Review) removeApplied(ctx context.Context, result Result) (string, error) {
	if err := r.SetBase(ctx, result.Tree()); err != nil {
		return "", err
	}
	r.Conversation.StopJobs()
	rest, err := r.Result(ctx)
	if err != nil {
		return "", err
	}
	result.Ignored = rest.Ignored
	leftovers := r.Leftovers(result)
	if len(rest.Files)+len(rest.Repositories)+len(leftovers.TooMuch) > 0 {
		return "\nThe worktree stays, since it holds more; /worktree discard removes it." + r.describeRest(rest), nil
	}
	ignored := cut.Listing("Ignored by git, so not applied; /recover has them", rest.Ignored)
	return ignored, r.keepAndRemove(ctx, leftovers, "applied")
}

// Discard removes the worktree, and keeps its files for /recover.
func (r Review) Discard(ctx context.Context) (state.Item, error) {
	r.Conversation.StopJobs()
	result, err := r.read(ctx)
	if err != nil {
		return state.Item{}, err
	}
	leftovers := r.Leftovers(result)
	text := "Discarded the worktree"
	if len(leftovers.Files) > 0 {
		text += "; /recover has its files"
	}
	text += cut.Listing("Too much to keep", slices.Concat(leftovers.TooMuch, result.Repositories))
	return notice.Text(text), r.keepAndRemove(ctx, leftovers, "discarded")
}

// keepAndRemove removes the worktree once its leftovers are kept. The fate is "applied" or "discarded".
func (r Review) keepAndRemove(ctx context.Context, leftovers Leftovers, fate string) error {
	cause := "when its worktree was " + fate
	batch := writer.Batch{ID: random.ID(), SessionID: r.id(), Cause: cause, Files: leftovers.Files}
	if err := r.Keep(batch); err != nil {
		return err
	}
	if err := r.remove(ctx); err != nil {
		return err
	}
	r.Conversation.Note("The user " + fate + " your changes. " +
		"The folder is now a fresh copy of theirs, without ignored files.")
	return nil
}

func (r Review) remove(ctx context.Context) error {
	r.Conversation.StopJobs()
	r.Conversation.StopAgent()
	return r.Remove(context.WithoutCancel(ctx))
}
