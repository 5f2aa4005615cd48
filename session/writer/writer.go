// Package writer is the one way to a person's files. Tool edits, undo, redo, revert, recover and a worktree's
// apply each plan moves and hand them to [Writer.Write]. That keeps what they replace, checks each against what
// is there now, makes all or none, also across a kill or a full disk, and has open buffers follow.
package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"agentls/internal/base/guarded"
	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// ErrConflict tells that a move would overwrite work that its plan did not know of.
var ErrConflict = errors.New("it has changed in the meantime")

// Move is a change that is yet to be made. Both of its versions have their content.
type Move struct {
	checkpoint.Change
	// Buffer is set for a move in one buffer with unsaved changes. The disk then stays as it is.
	Buffer *workspace.Buffer
	// Fresh gives a new file or folder the usual mode in place of After's.
	Fresh bool
}

// Job is a plan, and what it is for.
type Job struct {
	SessionID string
	Files     *workspace.Workspace
	// Cause tells /recover's list what a version is, as in "before /undo".
	Cause string
	// Commit records the changes that were made, and ends the write in the same transaction.
	// If it fails, they are taken back.
	Commit func(writeID string, made []checkpoint.Change) error
}

// Writer writes for all sessions of a process.
type Writer struct {
	store  Store
	keeper *checkpoint.Keeper
	locks  locks
	// stale are writes that were taken back while the store could not be told.
	stale guarded.Value[[]string]
}

// New returns a writer, which keeps its changes out of the keeper's checkpoints.
func New(store Store, keeper *checkpoint.Keeper) *Writer {
	return &Writer{store: store, keeper: keeper}
}

// Write makes all of the moves or none.
func (w *Writer) Write(ctx context.Context, job Job, moves []Move) error {
	paths := make([]string, len(moves))
	for i, move := range moves {
		paths[i] = move.Path
		if move.Buffer == nil {
			continue
		}
		if err := job.Files.Ping(ctx, *move.Buffer); err != nil {
			return pathError{job.Files.Display(move.Path), err}
		}
	}
	unlock, err := w.locks.lock(ctx, paths)
	if err != nil {
		return err
	}
	defer unlock()
	defer job.Files.TellEditorServers() // After an agent's edit, the check for new errors does that.
	return w.write(ctx, job, moves)
}

// write expects the locks of the moves' paths.
func (w *Writer) write(ctx context.Context, job Job, moves []Move) error {
	moves, err := withFolders(job.Files, moves)
	if err != nil {
		return err
	}
	r := &run{Writer: w, job: job, id: rand.Text()}
	steps := stepsOf(moves)
	if err := r.begin(moves, steps); err != nil {
		return err
	}
	defer job.Files.FilesChanged()
	err = r.takeAll(ctx, steps)
	if err == nil {
		err = job.Commit(r.id, asMade(moves))
	}
	if err != nil {
		return r.abandon(context.WithoutCancel(ctx), err)
	}
	return nil
}

// begin stores what the moves replace, and the steps for Resume, before any is taken.
func (r *run) begin(moves, steps []Move) error {
	if err := r.stale.Try(r.dropStale); err != nil {
		return err
	}
	replaced := Batch{ID: r.id, SessionID: r.job.SessionID, Cause: r.job.Cause}
	for _, move := range moves {
		if move.Before.Digest != "" && !move.Before.HoldsSame(move.After) {
			replaced.Files = append(replaced.Files, File{Path: move.Path, Version: move.Before})
		}
	}
	var onDisk []checkpoint.Change
	for _, step := range steps {
		if step.Buffer == nil {
			onDisk = append(onDisk, step.Change)
		}
	}
	if err := r.store.BeginWrite(replaced, onDisk); err != nil {
		return fmt.Errorf("what it replaces cannot be kept: %w", err)
	}
	return nil
}

// abandon takes back the steps that were taken, and returns the error to report.
func (r *run) abandon(ctx context.Context, cause error) error {
	stuck := r.takeBack(ctx)
	if stuck != nil {
		_ = r.store.EndWrite(r.id) // If it stays, Resume tries again.
		return Stuck{cause: cause, stuck: stuck}
	}
	if r.store.DropWrite(r.id) != nil {
		r.stale.With(func(stale *[]string) { *stale = append(*stale, r.id) })
	}
	return cause
}

// dropStale removes the stale writes from the store. Resume would otherwise take back a later write of the same files.
func (w *Writer) dropStale(stale *[]string) error {
	for len(*stale) > 0 {
		if err := w.store.DropWrite((*stale)[0]); err != nil {
			return err
		}
		*stale = (*stale)[1:]
	}
	return nil
}

// Stuck is the error of a write that failed, and could not all be taken back. After any other, nothing has changed.
type Stuck struct{ cause, stuck error }

func (s Stuck) Error() string {
	return fmt.Sprintf("%v; and not all that was written before could be put back (%v); "+
		"/recover has the earlier versions", s.cause, s.stuck)
}

// asMade returns the moves with the modes that new files got, and without the folders that had to stay.
func asMade(moves []Move) (made []checkpoint.Change) {
	for _, move := range moves {
		if move.Fresh {
			move.After.Mode = modeOf(move.Path)
		}
		if !move.removesFolder() || !exists(move.Path) {
			made = append(made, move.Change)
		}
	}
	return slices.Clip(made)
}
