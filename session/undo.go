package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/undo"
)

// Undo starts to take the last turn out of the conversation and to restore its files.
func (s *Session) Undo(client *Client) (wait func() (state.Undone, error), err error) {
	var undone state.Undone
	ended, err := s.startChore(client, "undo in", func(ctx context.Context, t *Turn) (_ outcome, err error) {
		_, undone, err = t.rewind(ctx, "")
		return outcome{}, err
	})
	return func() (state.Undone, error) {
		err := ended()
		return undone, err
	}, err
}

// rewindTo is the chore of /undo and /rewind.
func rewindTo(itemID string) chore {
	return func(ctx context.Context, t *Turn) (outcome, error) {
		earlier, err := t.session.manager.store.LastUndo(t.session.id)
		if err != nil {
			return outcome{}, err
		}
		u, undone, err := t.rewind(ctx, itemID)
		if err != nil {
			return outcome{}, err
		}
		result := outcome{notice: "Undid " + describeUndo(u) + ". /redo brings it back." + describeUndone(undone), retracted: promptOf(earlier)}
		if slices.ContainsFunc(u.Items, mayHaveWritten) {
			result.notice += notCovered
		}
		if t.appliedIn(u.Turns[:1]) == nil {
			draft := point{item: u.Items[0]}.prompt()
			result.unsent = state.Unsent{Prompts: []string{draft.Text}, Attachments: draft.Attachments}
		}
		return result, nil
	}
}

func mayHaveWritten(item state.Item) bool {
	return item.Tool != nil && item.Tool.Kind == state.ToolCommand && !policy.OnlyReads(item.Tool.Title)
}

// rewind takes back the turn of a prompt and all later ones, or with no prompt the last.
func (t *Turn) rewind(ctx context.Context, itemID string) (u undo.Undo, undone state.Undone, err error) {
	t.update(func(s *Session) { u, err = s.cut(itemID) })
	if err != nil {
		return u, undone, err
	}
	applied := t.appliedIn(u.Turns)
	if t.session.lacksFolder() && applied == nil {
		return u, undone, errNoWorktree
	}
	preview, leftOut, added, err := t.review(ctx, u)
	if err != nil {
		return u, undone, err
	}
	if applied != nil {
		u.Base = t.reopenWorktree(ctx, applied)
	}
	plan, err := preview.Plan(leftOut, added)
	if err == nil {
		err = t.write(ctx, "before /undo", plan.Moves, func(writeID string, made []checkpoint.Change) error { return t.commitUndo(u, writeID, made) })
	}
	if err != nil {
		t.resetBase(ctx, u.Base)
		return u, undone, refusal("undo", err)
	}
	undone = moved(t.shownFrom(u), plan.Moves)
	undone.Prompt, undone.Left, undone.Consumed, undone.Uncertain = promptOf(u), plan.Left, plan.Consumed, plan.Uncertain
	return u, undone, nil
}

func (t *Turn) commitUndo(u undo.Undo, writeID string, made []checkpoint.Change) error {
	entries := undo.EntriesOf(u.ID, made)
	for i := range entries {
		entries[i].Undone = true
	}
	change := conversationChange{removed: u.Items, head: &u.NewHead}
	if u.NewHead == u.Head && len(made) > 0 { // The model's history does not show it.
		change.note = "The user undid " + describeUndo(u) + ", and what that did to files."
	}
	return t.commitFiles(undo.Update{WriteID: writeID, Entries: entries, Push: &u}, change)
}

// cut finds what goes with a prompt's turn and the later ones.
func (s *Session) cut(itemID string) (undo.Undo, error) {
	items, err := s.allItems()
	if err != nil {
		return undo.Undo{}, err
	}
	turns := turnsOf(items)
	from := len(turns) - 1
	if itemID != "" {
		i := slices.IndexFunc(items, func(item state.Item) bool { return item.ID == itemID && item.Kind == state.ItemUser })
		if i < 0 {
			return undo.Undo{}, problem.InvalidParams.Errorf("there is no prompt %q; pick one from the command's list", itemID)
		}
		from = slices.Index(turns, items[i].TurnID)
	}
	if from < 0 {
		return undo.Undo{}, problem.InvalidParams.Errorf("there is no turn to undo")
	}
	u := undo.Undo{ID: newID(), Turns: turns[from:], Head: s.head, NewHead: s.head, LastTurn: lastOf(turns[:from])}
	u.Items = slices.DeleteFunc(items, func(item state.Item) bool { return !slices.Contains(u.Turns, item.TurnID) })

	messages, err := s.manager.store.Messages(s.id)
	goes := func(m history.Message) bool { return slices.Contains(u.Turns, m.TurnID) }
	// After /clear or /edit the model knows nothing of these turns, and the history stays.
	if slices.ContainsFunc(lineage(messages, s.head), goes) {
		first := messages[slices.IndexFunc(messages, goes)]
		u.NewHead = cmp.Or(first.Replaces, first.Parent)
	}
	return u, err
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

// moveHead is goBack that keeps what waits to be told to the model.
func (s *Session) moveHead(head int64) {
	notes := s.notes
	s.goBack(point{head: head})
	s.notes = notes
}
