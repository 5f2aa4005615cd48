package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"unicode/utf8"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// Edit makes all of a tool's edits or none, around what has changed in their files since the tool read them.
func (w *Writer) Edit(ctx context.Context, job Job, edits ...workspace.Edit) ([]workspace.Applied, error) {
	paths := make([]string, len(edits))
	for i, edit := range edits {
		paths[i] = edit.Path
	}
	unlock, err := w.locks.lock(ctx, paths)
	if err != nil {
		return nil, err
	}
	defer unlock()
	applied, moves := make([]workspace.Applied, len(edits)), make([]Move, len(edits))
	for i, edit := range edits {
		if applied[i], moves[i], err = moveFor(job.Files, edit); err != nil {
			return nil, job.Files.Explain("change", edit.Path, err)
		}
	}
	if err := w.write(ctx, job, moves); err != nil {
		return nil, err
	}
	return applied, nil
}

func moveFor(files *workspace.Workspace, edit workspace.Edit) (workspace.Applied, Move, error) {
	applied, buffer, err := files.Fit(edit)
	if err != nil {
		return applied, Move{}, err
	}
	disk, err := checkpoint.Read(edit.Path)
	if buffer != nil {
		return applied, InBuffer(*buffer, disk, applied.After), nil
	} else if err != nil {
		return applied, Move{}, err
	}
	move := Move{Change: checkpoint.Change{Path: edit.Path, Origin: checkpoint.Exact}}
	switch {
	case disk.Kind != checkpoint.Absent || !applied.Created:
		move.Before = checkpoint.NewVersion(disk.Mode, applied.Before)
	case edit.MovedFrom != "":
		disk.Mode = modeOf(edit.MovedFrom)
	default:
		move.Fresh = true
	}
	if !edit.Deleted {
		move.After = checkpoint.NewVersion(disk.Mode, applied.After)
	}
	return applied, move, nil
}

// InBuffer returns the move that gives a buffer a text. Its versions are as they would be on disk.
func InBuffer(b workspace.Buffer, disk checkpoint.Version, text []byte) Move {
	return Move{Buffer: &b, Change: checkpoint.Change{
		Path: b.Path, Origin: checkpoint.Unsaved,
		Before: checkpoint.NewVersion(disk.Mode, checkpoint.AsSaved([]byte(b.Text), disk)),
		After:  checkpoint.NewVersion(disk.Mode, checkpoint.AsSaved(text, disk)),
	}}
}

// Save saves the buffer of a file that agents read. It is the person's work, so it is among no session's changes.
func (w *Writer) Save(ctx context.Context, sessionID string, files *workspace.Workspace, path string) error {
	unlock, err := w.locks.lock(ctx, []string{path})
	if err != nil {
		return err
	}
	defer unlock()
	buffers := files.Buffers(path)
	if len(buffers) == 0 || !buffers[0].Unsaved {
		return nil
	}
	return files.Explain("save", path, w.save(ctx, sessionID, files, buffers[0]))
}

func (w *Writer) save(ctx context.Context, sessionID string, files *workspace.Workspace, b workspace.Buffer) error {
	disk, err := checkpoint.Read(b.Path)
	switch {
	case err != nil:
		return err
	case disk.Kind != checkpoint.Absent && b.Behind:
		return errors.New("it also changed on disk, and saving would lose that; settle it in the editor")
	case disk.Kind != checkpoint.Absent && disk.Mode&0o222 == 0:
		return errors.New("it is read-only")
	}
	job := Job{SessionID: sessionID, Files: files, Cause: "before it was saved for a command", Commit: w.End}
	if disk.Kind == checkpoint.File {
		replaced := Batch{ID: rand.Text(), SessionID: sessionID, Cause: job.Cause, Files: []File{{b.Path, disk}}}
		if err := w.store.Keep(replaced); err != nil {
			return err
		}
	}
	switch err := files.SaveBuffer(ctx, b); {
	case !errors.Is(err, errors.ErrUnsupported):
		return err
	case !utf8.Valid(disk.Content):
		return errors.New("it is not in UTF-8, so save it in the editor")
	}
	text := checkpoint.NewVersion(disk.Mode, checkpoint.AsSaved([]byte(b.Text), disk))
	move := Move{Change: checkpoint.Change{Path: b.Path, Before: disk, After: text}}
	move.Fresh = disk.Kind == checkpoint.Absent
	return w.write(ctx, job, []Move{move})
}

// End is the Commit of a job that records nothing.
func (w *Writer) End(writeID string, _ []checkpoint.Change) error { return w.store.EndWrite(writeID) }
