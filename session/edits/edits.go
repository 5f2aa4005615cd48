// Package edits makes an agent's edits, and records all that a turn changes in the journal, for /undo and /changes.
package edits

import (
	"context"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Turn is what a recorder needs of its turn.
type Turn interface {
	Notice(text string)
	NoticeOnce(topic, text string)
}

// Recorder is one turn's. Its commands, jobs and subagents share it.
type Recorder struct {
	TurnID string
	Turn   Turn
	// Context ends with the turn.
	Context context.Context
	Journal undo.Journal
	Session stored.Session
	Writer  *writer.Writer
	Keeper  *checkpoint.Keeper
	Env     environ.Env
	// Scratch is the folder for the copies that checkpoints make.
	Scratch string
	// Check refuses a new text that may not be written.
	Check func(old, text string) error
	// ShowBusy shows a call as running, until hide.
	ShowBusy func(tool state.Tool) (hide func())

	checkpoints guarded.Value[checkpoints]
}

// Apply makes an edit that has been authorized.
func (r *Recorder) Apply(ctx context.Context, edit workspace.Edit) (workspace.Applied, error) {
	applied, err := r.ApplyAll(ctx, []workspace.Edit{edit})
	if err != nil {
		return workspace.Applied{}, err
	}
	return applied[0], nil
}

// ApplyAll makes all of the edits or none. Each is for another file.
func (r *Recorder) ApplyAll(ctx context.Context, edits []workspace.Edit) ([]workspace.Applied, error) {
	for _, edit := range edits {
		if err := r.Check(string(edit.Before), string(edit.After)); err != nil {
			return nil, err
		}
	}
	j := r.Journal
	record := func(writeID string, made []checkpoint.Change) error {
		return j.Store.Record(j.SessionID, undo.Update{WriteID: writeID, Entries: undo.EntriesOf(r.TurnID, made)})
	}
	job := writer.Job{SessionID: j.SessionID, Files: j.Files, Cause: "before the agent's edit", Commit: record}
	all, err := r.Writer.Edit(ctx, job, edits...)
	for _, applied := range all {
		if applied.Unsaved {
			rememberBuffer(r.Session, applied.Path, bufferEdit{Digest: digest(applied.After)})
		} else {
			forgetBuffer(r.Session, applied.Path)
		}
	}
	return all, err
}

// Reported records an edit that a hosted agent says it has made.
func (r *Recorder) Reported(edit workspace.Edit) {
	changes := []checkpoint.Change{checkpoint.FromEdit(edit, checkpoint.Reported)}
	_ = r.Journal.Found(r.TurnID, changes) // The checkpoints find it too.
}
