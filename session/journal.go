package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/worktree"
	"agentls/session/writer"
)

// journal takes the lock.
func (s *Session) journal(files *workspace.Workspace) undo.Journal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return undo.Journal{Store: s.manager.store, SessionID: s.id, Files: files, Unlisted: slices.Collect(maps.Keys(s.applied))}
}

// foundIn returns what records the changes of a turn that agentls did not make itself. It does not keep the session in memory.
func (s *Session) foundIn(turnID string) func([]checkpoint.Change) error {
	journal := undo.Journal{Store: s.manager.store, SessionID: s.id}
	return func(changes []checkpoint.Change) error { return journal.Found(turnID, changes) }
}

// Apply makes an edit that ToolRun.Authorize has allowed, and counts it among the session's changes.
func (t *Turn) Apply(ctx context.Context, edit workspace.Edit) (workspace.Applied, error) {
	if err := t.CheckMasks(string(edit.Before), string(edit.After)); err != nil {
		return workspace.Applied{}, err
	}
	root := t.root()
	s := root.session
	job := writer.Job{SessionID: s.id, Files: t.Files, Cause: "before the agent's edit", Commit: func(writeID string, made []checkpoint.Change) error {
		return s.manager.store.Record(s.id, undo.Update{WriteID: writeID, Entries: undo.EntriesOf(root.ID, made)})
	}}
	applied, err := s.manager.writer.Edit(ctx, job, edit)
	if err != nil {
		return applied, err
	}
	if applied.Unsaved {
		t.setBufferEdit(applied.Path, BufferEdit{Digest: digest(applied.After)})
	} else {
		t.forgetBufferEdit(applied.Path)
	}
	return applied, nil
}

// Changed counts an edit that a hosted agent says it has made among the session's changes.
func (t *Turn) Changed(edit workspace.Edit) {
	root := t.root()
	_ = root.session.foundIn(root.ID)([]checkpoint.Change{checkpoint.FromEdit(edit, checkpoint.Reported)}) // The checkpoints find it too.
}

// write makes a chore's moves, wholly or not at all.
func (t *Turn) write(ctx context.Context, cause string, moves []writer.Move, commit func(writeID string, made []checkpoint.Change) error) error {
	s := t.session
	err := s.manager.writer.Write(ctx, writer.Job{SessionID: s.id, Files: t.Files, Cause: cause, Commit: commit}, moves)
	if err == nil {
		for _, move := range moves {
			t.forgetBufferEdit(move.Path)
		}
	}
	return err
}

// conversationChange is what happens to a conversation together with its files.
type conversationChange struct {
	removed, added []state.Item
	head           *int64
	applied        map[string][]worktree.Applied
	// note tells the model.
	note string
}

// commitFiles stores both in one transaction, so that a kill cannot part them, and then publishes. It takes the lock.
func (t *Turn) commitFiles(update undo.Update, change conversationChange) error {
	err := errStopped
	t.update(func(s *Session) {
		applied := map[string][]worktree.Applied{}
		maps.Copy(applied, s.applied)
		maps.Copy(applied, change.applied)
		batch := s.batch()
		batch.Durable, batch.Files, batch.Record.Applied = true, &update, applied
		batch.Items = append(batch.Items, change.added...)
		for _, item := range change.removed {
			batch.Removed = append(batch.Removed, item.ID)
		}
		if change.head != nil {
			batch.Record.Head = *change.head
		}
		if err = s.commit(batch); err != nil {
			return
		}
		s.applied = applied
		if change.head != nil {
			s.moveHead(*change.head)
		}
		if len(change.removed) > 0 {
			s.removeMany(change.removed)
		}
		for _, item := range change.added {
			s.put(item)
		}
		if change.note != "" {
			s.note(change.note)
		}
	})
	return err
}

// refusal explains why a chore could not change files.
func refusal(verb string, err error) error {
	fault, _ := errors.AsType[problem.Problem](err)
	_, stuck := errors.AsType[writer.Stuck](err)
	switch paths, tangled := errors.AsType[undo.Conflicts](err); {
	case tangled:
		return problem.Conflict.Errorf("cannot %s: that would lose later work in %s, so nothing was changed; take that work out or move it aside first",
			verb, strings.Join(firstOf(paths, 5), ", "))
	case stuck:
		return problem.Failed.Errorf("cannot %s: %v", verb, err)
	case errors.Is(err, context.Canceled), fault.Reason == problem.InvalidParams:
		return err
	case errors.Is(err, writer.ErrConflict):
		fault.Reason = problem.Conflict
	}
	return cmp.Or(fault.Reason, problem.Failed).Errorf("cannot %s: %v; nothing was changed", verb, err)
}
