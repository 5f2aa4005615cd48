package undo

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/checkpoint"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/retry"
	"agentls/session/state"
)

// Rewind takes back the turn of a prompt and all later ones, or without a prompt the last turn.
func (u Undoer) Rewind(ctx context.Context, itemID string) (Result, error) {
	earlier, err := u.Journal.LastUndo()
	if err != nil {
		return Result{}, err
	}
	past, err := u.Conversation.Past()
	if err != nil {
		return Result{}, err
	}
	undo, err := cutAt(past, itemID)
	if err != nil {
		return Result{}, err
	}
	undone, err := u.rewind(ctx, undo)
	if err != nil {
		return Result{}, err
	}
	result := Result{Undone: undone, Outdated: earlier.Prompt()}
	result.Notice = "Undid " + undo.describe() + ". /redo brings it back." + describeUndone(undone)
	if slices.ContainsFunc(undo.Items, mayHaveWritten) {
		result.Notice += notCovered
	}
	if !slices.Contains(u.Journal.Unlisted, undo.Turns[0]) { // An apply or an update has no prompt to retype.
		result.Retyped = history.Retyped(undo.Items[0])
	}
	return result, nil
}

func (u Undoer) rewind(ctx context.Context, undo Undo) (state.Undone, error) {
	applied := u.Worktree.AppliedTo(undo.Turns) != nil
	if err := u.Worktree.Missing(); err != nil && !applied {
		return state.Undone{}, err
	}
	preview, err := u.Journal.Preview(undo.Turns)
	if err != nil {
		return state.Undone{}, err
	}
	picked, err := u.review(ctx, undo, preview)
	if err != nil {
		return state.Undone{}, err
	}
	if undo.Base, err = u.Worktree.Reopen(ctx, undo.Turns); err != nil {
		return state.Undone{}, Refusal("undo", err)
	}
	plan, err := preview.Plan(picked.leftOut, picked.added)
	if err == nil {
		err = u.write(ctx, "before /undo", plan.Moves, undo.commit)
	}
	if err != nil {
		u.Worktree.ResetBase(ctx, undo.Base)
		return state.Undone{}, Refusal("undo", err)
	}
	undone := Moved(u.folderOf(undo), plan.Moves)
	undone.Prompt = undo.Prompt()
	undone.Left = plan.Left
	undone.Consumed = plan.Consumed
	undone.Uncertain = plan.Uncertain
	return undone, nil
}

func (u Undo) commit(made []checkpoint.Change) (Commit, error) {
	entries := EntriesOf(u.ID, made)
	for i := range entries {
		entries[i].Undone = true
	}
	commit := Commit{Update: Update{Entries: entries, Push: &u}, Removed: u.Items, Head: &u.NewHead}
	if u.NewHead == u.Head && len(made) > 0 { // The model's history does not show it.
		commit.Note = "The user undid " + u.describe() + ", and what that did to files."
	}
	return commit, nil
}

// cutAt finds what goes with a prompt's turn and the later ones.
func cutAt(past history.Past, itemID string) (Undo, error) {
	turns := turnsOf(past.Items)
	from := len(turns) - 1
	if itemID != "" {
		isPrompt := func(item state.Item) bool { return item.ID == itemID && item.Kind == state.ItemUser }
		i := slices.IndexFunc(past.Items, isPrompt)
		if i < 0 {
			return Undo{}, problem.InvalidParams.Errorf(
				"there is no prompt %q; pick one from the command's list", itemID)
		}
		from = slices.Index(turns, past.Items[i].TurnID)
	}
	if from < 0 {
		return Undo{}, problem.InvalidParams.Errorf("there is no turn to undo")
	}
	from = slices.Index(turns, retry.FirstTurn(past.Items, turns[from])) // A retry goes with the prompt that it is for.
	u := Undo{ID: random.ID(), Turns: turns[from:], Head: past.Head, NewHead: past.Head, LastTurn: lastOf(turns[:from])}
	stays := func(item state.Item) bool { return !slices.Contains(u.Turns, item.TurnID) }
	u.Items = slices.DeleteFunc(past.Items, stays)

	goes := func(m history.Message) bool { return slices.Contains(u.Turns, m.TurnID) }
	// After /clear or /edit the model knows nothing of these turns, and the history stays.
	if slices.ContainsFunc(history.Lineage(past.Messages, past.Head), goes) {
		first := past.Messages[slices.IndexFunc(past.Messages, goes)]
		u.NewHead = cmp.Or(first.Replaces, first.Parent)
	}
	return u, nil
}

// turnsOf returns the turns that have a prompt, oldest first.
func turnsOf(items []state.Item) (turns []string) {
	for _, item := range items {
		if item.Kind == state.ItemUser && item.TurnID != "" && item.TurnID != lastOf(turns) {
			turns = append(turns, item.TurnID)
		}
	}
	return turns
}

func lastOf(turns []string) string {
	if len(turns) == 0 {
		return ""
	}
	return turns[len(turns)-1]
}

func mayHaveWritten(item state.Item) bool {
	return item.Tool != nil && item.Tool.Kind == state.ToolCommand && !policy.OnlyReads(item.Tool.Title)
}
