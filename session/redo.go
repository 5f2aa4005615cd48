package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/worktree"
)

// redo is the chore of /redo.
func redo(ctx context.Context, t *Turn) (outcome, error) {
	s := t.session
	u, err := s.manager.store.LastUndo(s.id)
	if err != nil {
		return outcome{}, err
	} else if u.ID == "" {
		return outcome{}, problem.InvalidParams.Errorf("there is nothing to redo")
	}
	moves, err := s.journal(t.Files).Redo(u)
	if _, overtaken := errors.AsType[undo.Overtaken](err); overtaken {
		dropErr := s.manager.store.Record(s.id, undo.Update{Drop: u.ID}) // The one before it may still be redone.
		return outcome{}, errors.Join(dropErr,
			problem.Conflict.Errorf("%s can no longer be redone: %v; /recover has its files", describeUndo(u), err))
	}
	if err == nil {
		err = t.write(ctx, "before /redo", moves, func(writeID string, _ []checkpoint.Change) error { return t.commitRedo(u, writeID) })
	}
	if err != nil {
		return outcome{}, refusal("redo", err)
	}
	t.resetBase(ctx, u.Base)
	return outcome{notice: "Redid " + describeUndo(u) + "." + describeUndone(moved(t.shownFrom(u), moves)), retracted: promptOf(u)}, nil
}

// commitRedo puts turns back where they were. If the conversation has gone on, they
// become one turn at its end, and the model is told of them instead of shown them.
func (t *Turn) commitRedo(u undo.Undo, writeID string) error {
	update := undo.Update{WriteID: writeID, Pop: &u}
	told := conversationChange{note: "The user brought back " + describeUndo(u) + ", so its changes are in the files again."}
	if u.Reverted != "" {
		return t.commitFiles(update, told)
	}
	var items []state.Item
	var head int64
	var err error
	t.update(func(s *Session) {
		head = s.head
		items, err = s.allItems()
	})
	if err != nil {
		return err
	}
	if u.NewHead == head && u.LastTurn == lastOf(turnsOf(items)) {
		if u.Head != u.NewHead {
			told.note = ""
		}
		return t.commitFiles(update, conversationChange{added: u.Items, head: &u.Head, note: told.note})
	}
	update.RedoneAs, told.added = t.ID, slices.Clone(u.Items)
	for i := range told.added {
		told.added[i].TurnID = t.ID
	}
	if applied := t.appliedIn(u.Turns); applied != nil {
		told.applied = map[string][]worktree.Applied{t.ID: applied}
	}
	return t.commitFiles(update, told)
}

// withoutUndonePrompt returns a prompt's text, or the command alone if that was typed after
// the prompt which an undo put into the composer. Whoever types /redo there has not cleared it.
func (s *Session) withoutUndonePrompt(p *prompt) string {
	if p.DraftSeq == nil || !slices.ContainsFunc(commandsAfterUndo, func(name string) bool { return strings.Contains(p.Text, "/"+name) }) {
		return p.Text
	}
	u, _ := s.manager.store.LastUndo(s.id) // A store that fails is reported by whatever saves next.
	rest, follows := strings.CutPrefix(strings.TrimSpace(p.Text), strings.TrimSpace(promptOf(u)))
	rest = strings.TrimSpace(rest)
	if name, _, _ := parseCommand(rest); follows && promptOf(u) != "" && strings.HasPrefix(rest, "/") &&
		slices.Contains(commandsAfterUndo, name) {
		return rest
	}
	return p.Text
}

var commandsAfterUndo = []string{"redo", "undo", "rewind", "revert", "recover", "changes"}
