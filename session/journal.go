package session

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Journal is the part of a Store that remembers what sessions did to files.
type Journal interface {
	// AddEntries keeps entries, with the contents that it takes to undo them.
	AddEntries(id string, entries []Entry) error
	// Entries returns them without contents, oldest first.
	Entries(id string) ([]Entry, error)
	// Content fails with reason noCheckpoint once a content has expired.
	Content(id, digest string) ([]byte, error)
	// SetGap tells why a turn's entries may be incomplete, or with "" that they are not.
	SetGap(id, turnID, cause string) error
	// Gaps returns the causes by turn.
	Gaps(id string) (map[string]string, error)
	// PushUndo keeps an undo, and marks the entries of its turns as undone. PopUndo does the reverse.
	PushUndo(id string, undo Undo) error
	PopUndo(id string, undo Undo) error
	// LastUndo returns the zero Undo if there is none.
	LastUndo(id string) (Undo, error)
}

// Entry is a change that belongs to a turn.
type Entry struct {
	checkpoint.Change
	TurnID string
	Undone bool
}

func entriesOf(turnID string, undone bool, changes []checkpoint.Change) []Entry {
	entries := make([]Entry, len(changes))
	for i, change := range changes {
		entries[i] = Entry{Change: change, TurnID: turnID, Undone: undone}
	}
	return entries
}

// Apply makes an edit that ToolRun.Authorize has allowed, and counts it among the session's changes.
func (t *Turn) Apply(ctx context.Context, edit workspace.Edit) (workspace.Applied, error) {
	applied, changes, err := t.session.manager.checkpoints.Edit(ctx, t.Files, edit)
	if err != nil {
		return applied, err
	}
	if applied.Unsaved {
		t.setBufferEdit(applied.Path, BufferEdit{Digest: digest(applied.After)})
	} else if _, held := t.bufferEdits()[applied.Path]; held {
		t.setBufferEdit(applied.Path, BufferEdit{})
	}
	root := t.root()
	if err := root.journal(changes); err != nil {
		root.watch.mu.Lock()
		defer root.watch.mu.Unlock()
		root.leaveGap(fmt.Errorf("the edit of %s could not be stored: %w", t.Files.Display(edit.Path), err))
	}
	return applied, nil
}

// Changed counts an edit that a hosted agent says it has made among the session's changes.
func (t *Turn) Changed(edit workspace.Edit) {
	_ = t.root().journal([]checkpoint.Change{checkpoint.FromEdit(edit, checkpoint.Reported)}) // The checkpoints find it too.
}

func (t *Turn) journal(changes []checkpoint.Change) error {
	return t.session.manager.store.AddEntries(t.session.id, entriesOf(t.ID, false, changes))
}

// watch is a turn's one span, which its commands, jobs and subagents share.
type watch struct {
	mu         sync.Mutex
	users      int
	span       *checkpoint.Span
	gap, ended bool
}

// Watch counts what changes in the folder among the turn's changes, until done is called or the turn ends.
// If the turn is cancelled before the first checkpoint is taken, nothing is counted.
func (t *Turn) Watch() (done func()) {
	t = t.root()
	w := &t.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users++; w.span == nil && !w.ended {
		t.beginSpan()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.users--; w.users == 0 {
			t.endSpan()
		}
	}
}

// endWatch leaves out what jobs change after the turn, which cannot be told from the person's work.
func (t *Turn) endWatch() {
	t.watch.mu.Lock()
	defer t.watch.mu.Unlock()
	t.watch.ended = true
	t.endSpan()
}

func (t *Turn) beginSpan() {
	defer t.showIfSlow()()
	s := t.session
	span, err := s.manager.checkpoints.Begin(t.ctx, t.scope(), t.journal)
	if t.watch.span = span; err == nil && !t.watch.gap {
		// It stands if the server dies before the span ends.
		err = s.manager.store.SetGap(s.id, t.ID, "the server stopped before the second checkpoint")
	}
	if err != nil && t.ctx.Err() == nil {
		t.leaveGap(err)
	}
}

func (t *Turn) endSpan() {
	span := t.watch.span
	if span == nil {
		return
	}
	t.watch.span = nil
	defer t.showIfSlow()()
	err := span.End()
	if err == nil && !t.watch.gap {
		err = t.session.manager.store.SetGap(t.session.id, t.ID, "")
	}
	if err != nil {
		t.leaveGap(err)
	}
}

// slowCheckpoint is how long a checkpoint may hold up a turn unexplained.
const slowCheckpoint = 500 * time.Millisecond

// showIfSlow shows a checkpoint as a running call, from when it has become slow until hide. It takes the lock.
func (t *Turn) showIfSlow() (hide func()) {
	var shown string // Guarded by the session's lock, like over.
	over := false
	timer := t.session.after(slowCheckpoint, func() {
		t.update(func(s *Session) {
			if !over {
				shown = newID()
				tool := &state.Tool{Name: "checkpoint", Kind: state.ToolOther, Title: "copying the folder's files for /undo"}
				s.put(state.Item{ID: shown, Kind: state.ItemTool, Status: state.ItemRunning, TurnID: t.ID, Tool: tool})
			}
		})
	})
	return func() {
		timer.Stop()
		t.update(func(s *Session) {
			if over = true; shown != "" {
				s.remove(shown)
			}
		})
	}
}

// leaveGap notes that the turn's changes are not all known. It expects the watch's lock.
func (t *Turn) leaveGap(cause error) {
	if t.watch.gap {
		return
	}
	t.watch.gap = true
	_ = t.session.manager.store.SetGap(t.session.id, t.ID, cause.Error()) // The notice is all that is left then.
	if errors.Is(cause, checkpoint.ErrOff) {
		t.NoticeOnce("checkpoints", "Undo will not cover what commands and hosted agents change, because "+cause.Error()+
			". Start in a project's folder, or list large folders in its .gitignore.")
	} else {
		t.Notice("Undo will not cover all of this turn: " + cause.Error())
	}
}

func (t *Turn) scope() checkpoint.Scope {
	s := t.session
	scope := checkpoint.Scope{Root: t.Files.Root(), Scratch: filepath.Dir(s.manager.store.Folder(s.id))}
	for _, own := range []string{t.Env.DataDir(), t.Env.StateDir(), t.Env.RuntimeDir(), filepath.Dir(scope.Scratch)} {
		scope.Excluded = append(scope.Excluded, workspace.RealPath(own))
	}
	_, scope.Home = workspace.Within(scope.Root, workspace.RealPath(t.Env.Home()))
	return scope
}

// planner takes no lock.
func (s *Session) planner(files *workspace.Workspace) checkpoint.Planner {
	return checkpoint.Planner{Files: files, Load: func(digest string) ([]byte, error) { return s.manager.store.Content(s.id, digest) }}
}

// standing returns the entries that are not undone. It takes no lock.
func (s *Session) standing() ([]Entry, error) {
	entries, err := s.manager.store.Entries(s.id)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Undone })
	type place struct{ turnID, path string }
	reported, seen := map[place]bool{}, map[place]bool{}
	for _, e := range entries {
		if e.Origin == checkpoint.Reported {
			reported[place{e.TurnID, e.Path}] = true
		} else if e.Origin != checkpoint.Uncovered {
			seen[place{e.TurnID, e.Path}] = true
		}
	}
	// An agent's report settles whose a change is, and the checkpoint what it was.
	for i, e := range entries {
		if e.Origin == checkpoint.Shared && reported[place{e.TurnID, e.Path}] {
			entries[i].Origin = checkpoint.Meanwhile
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Origin == checkpoint.Reported && seen[place{e.TurnID, e.Path}] }), err
}

// restore makes moves wholly or not at all.
func (t *Turn) restore(ctx context.Context, moves []checkpoint.Change, commit func() error) error {
	err := t.session.manager.checkpoints.Restore(ctx, t.Files, moves, commit)
	if errors.Is(err, checkpoint.ErrConflict) {
		return state.ReasonConflict.Errorf("%v", err)
	} else if err != nil {
		return err
	}
	edits := t.bufferEdits()
	for _, move := range moves {
		if _, held := edits[move.Path]; held {
			t.setBufferEdit(move.Path, BufferEdit{})
		}
	}
	return nil
}
