package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/checkpoint"
	"agentls/session/policy"
	"agentls/session/state"
)

// Undo is what was taken out of a conversation, kept for /redo.
type Undo struct {
	// ID is also the turn of the entries that tell what the undo did to files.
	ID    string       `json:"id"`
	Turns []string     `json:"turns"`
	Items []state.Item `json:"items"`
	// Head is where the history ended before, and NewHead where it ended afterwards.
	Head    int64 `json:"head"`
	NewHead int64 `json:"newHead"`
	// LastTurn is the one that the conversation ended with afterwards.
	LastTurn string `json:"lastTurn"`
}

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
		undo, undone, err := t.rewind(ctx, itemID)
		if err != nil {
			return outcome{}, err
		}
		draft := point{item: undo.Items[0]}.prompt()
		notice := "Undid " + undo.describe() + ". /redo brings it back." + describeUndone(undone)
		if slices.ContainsFunc(undo.Items, mayHaveWritten) {
			notice += notCovered
		}
		return outcome{
			notice: notice,
			unsent: state.Unsent{Prompts: []string{draft.Text}, Attachments: draft.Attachments},
		}, nil
	}
}

func mayHaveWritten(item state.Item) bool {
	return item.Tool != nil && item.Tool.Kind == state.ToolCommand && !policy.OnlyReads(item.Tool.Title)
}

func (u Undo) describe() string {
	text := `"` + headline(u.Items[0].Text) + `"`
	if later := len(u.Turns) - 1; later > 0 {
		text += " and " + english.Plural(later, "later turn", "")
	}
	return text
}

// rewind takes back the turn of a prompt and all later ones, or with no prompt the last.
func (t *Turn) rewind(ctx context.Context, itemID string) (undo Undo, undone state.Undone, err error) {
	s := t.session
	t.update(func(s *Session) { undo, err = s.cut(itemID) })
	if err != nil {
		return undo, undone, err
	}
	chosen, err := t.review(ctx, undo)
	if err != nil {
		return undo, undone, err
	}
	moves, err := s.planner(t.Files).Plan(chosen.changes)
	if err != nil {
		return undo, undone, refusal("undo", err)
	}
	// What /redo needs is stored before anything is overwritten.
	if err := s.manager.store.AddEntries(s.id, entriesOf(undo.ID, true, moves)); err != nil {
		return undo, undone, err
	}
	if err := t.restore(ctx, moves, func() error { return s.manager.store.PushUndo(s.id, undo) }); err != nil {
		return undo, undone, err
	}
	t.update(func(s *Session) {
		s.moveHead(undo.NewHead)
		s.removeMany(undo.Items)
	})
	undone = t.moved(moves)
	undone.Prompt, undone.Left = undo.Items[0].Text, chosen.left
	return undo, undone, nil
}

// cut finds what goes with a prompt's turn and the later ones.
func (s *Session) cut(itemID string) (Undo, error) {
	items, err := s.allItems()
	if err != nil {
		return Undo{}, err
	}
	turns := turnsOf(items)
	from := len(turns) - 1
	if itemID != "" {
		i := slices.IndexFunc(items, func(item state.Item) bool { return item.ID == itemID && item.Kind == state.ItemUser })
		if i < 0 {
			return Undo{}, state.ReasonInvalidParams.Errorf("there is no prompt %q; pick one from the command's list", itemID)
		}
		from = slices.Index(turns, items[i].TurnID)
	}
	if from < 0 {
		return Undo{}, state.ReasonInvalidParams.Errorf("there is no turn to undo")
	}
	undo := Undo{ID: newID(), Turns: turns[from:], Head: s.head, NewHead: s.head, LastTurn: lastOf(turns[:from])}
	undo.Items = slices.DeleteFunc(items, func(item state.Item) bool { return !slices.Contains(undo.Turns, item.TurnID) })

	messages, err := s.manager.store.Messages(s.id)
	goes := func(m Message) bool { return slices.Contains(undo.Turns, m.TurnID) }
	// After /clear or /edit the model knows nothing of these turns, and the history stays.
	if slices.ContainsFunc(lineage(messages, s.head), goes) {
		first := messages[slices.IndexFunc(messages, goes)]
		undo.NewHead = cmp.Or(first.Replaces, first.Parent)
	}
	return undo, err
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

// redo is the chore of /redo.
func redo(ctx context.Context, t *Turn) (outcome, error) {
	s := t.session
	var undo Undo
	var err error
	t.update(func(s *Session) { undo, err = s.redoable() })
	if err != nil {
		return outcome{}, err
	}
	entries, err := s.manager.store.Entries(s.id)
	if err != nil {
		return outcome{}, err
	}
	moves, err := s.planner(t.Files).Plan(changesOf(entries, func(e Entry) bool { return e.TurnID == undo.ID }))
	if err != nil {
		return outcome{}, refusal("redo", err)
	}
	if err := t.restore(ctx, moves, func() error { return s.manager.store.PopUndo(s.id, undo) }); err != nil {
		return outcome{}, err
	}
	t.update(func(s *Session) {
		for _, item := range undo.Items {
			s.put(item)
		}
		s.moveHead(undo.Head)
	})
	return outcome{notice: "Redid " + undo.describe() + "." + describeUndone(t.moved(moves))}, nil
}

func (s *Session) redoable() (Undo, error) {
	undo, err := s.manager.store.LastUndo(s.id)
	if err != nil {
		return undo, err
	}
	items, err := s.allItems()
	switch {
	case err != nil:
	case undo.ID == "":
		err = state.ReasonInvalidParams.Errorf("there is nothing to redo")
	case undo.NewHead != s.head || undo.LastTurn != lastOf(turnsOf(items)):
		err = state.ReasonInvalidParams.Errorf("there is nothing to redo: the conversation has gone on since the last undo")
	}
	return undo, err
}

func changesOf(entries []Entry, keep func(Entry) bool) (changes []checkpoint.Change) {
	for _, e := range entries {
		if keep(e) {
			changes = append(changes, e.Change)
		}
	}
	return changes
}

// refusal explains why no plan could be made.
func refusal(verb string, err error) error {
	if paths, ok := errors.AsType[checkpoint.Conflicts](err); ok {
		return state.ReasonConflict.Errorf("cannot %s: that would lose later work in %s, so nothing was changed; take that work out or move it aside first",
			verb, strings.Join(firstOf(paths, 5), ", "))
	}
	problem, _ := errors.AsType[state.Problem](err)
	return cmp.Or(problem.Reason, state.ReasonFailed).Errorf("cannot %s: %v; nothing was changed", verb, err)
}

// moved sorts moves by what they do to files. Folders go without saying.
func (t *Turn) moved(moves []checkpoint.Change) (undone state.Undone) {
	for _, move := range moves {
		path := t.Files.Display(move.Path)
		switch {
		case !concernsFile(move):
		case move.Origin == checkpoint.Unsaved:
			undone.Unsaved = append(undone.Unsaved, path)
		case move.After.Digest == "":
			undone.Removed = append(undone.Removed, path)
		default:
			undone.Restored = append(undone.Restored, path)
		}
	}
	return undone
}

func concernsFile(c checkpoint.Change) bool { return c.Before.Digest != "" || c.After.Digest != "" }

func describeUndone(u state.Undone) string {
	return listed("Restored", u.Restored) + listed("Restored in the editor, which has unsaved changes", u.Unsaved) +
		listed("Removed", u.Removed) + listed("Not taken back", u.Left)
}

// listed returns a line that names paths, or "" if there are none.
func listed(heading string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return "\n" + heading + ": " + strings.Join(firstOf(paths, 20), ", ")
}

func firstOf(paths []string, limit int) []string {
	if len(paths) <= limit {
		return paths
	}
	return append(paths[:limit:limit], fmt.Sprintf("and %d more", len(paths)-limit))
}
