package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/attempts"
	"agentls/session/checkpoint"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/worktree"
	"agentls/session/writer"
)

// recoverFiles deals with the writes and the commands that a kill cut short.
func (m *Manager) recoverFiles() {
	// Opening a session takes back its half-made write. What fails here is reported when a client opens it.
	ids, _ := m.store.Interrupted()
	for _, id := range ids {
		if s, err := m.Acquire(id); err == nil {
			s.Release()
		}
	}
	checkpoint.Salvage(m.scratch(), m.keepSalvaged)
}

func (m taskManager) CountEarlierWork() {
	if m.Env == nil {
		return
	}
	daemon := &client.Client{Env: m.Env}
	for _, id := range worktree.MadeEarlier(m.Env) {
		if s, err := m.Acquire(id); err == nil {
			s.incoming(daemon, Prompt{}).countUnlanded()
			s.Worktree(daemon).Adopt(s.ctx)
			s.Release()
		}
	}
}

// scratch returns the folder for the copies that checkpoints make.
func (m *Manager) scratch() string { return m.store.Folder("") }

// keepSalvaged lists for /recover the files that a command overwrote before the kill.
func (m *Manager) keepSalvaged(id string, changes []checkpoint.Change) error {
	if _, err := m.store.Load(id); problem.Is(err, problem.SessionNotFound) {
		return nil
	}
	batch := writer.Batch{ID: random.ID(), SessionID: id, Cause: "before a command that a crash cut short"}
	for _, change := range changes {
		batch.Files = append(batch.Files, writer.File{Path: change.Path, Version: change.Before})
	}
	return m.store.Keep(batch)
}

// recover marks what a crash interrupted, as a session opens. Nothing is run or sent again.
func (l *locked) recover(resumed writer.Resumed) {
	if l.view.Session.Status != state.SessionIdle || slices.ContainsFunc(l.view.Items, state.Item.Open) {
		l.endCrashed()
		l.recount()
	}
	l.handBack(state.Unsent{Prompts: l.record.OpenNotes})
	if news := l.task.Opened(); news != "" {
		l.notice("", state.ItemDone, news)
		l.note(news)
	}
	files := cut.Listing("Put back as they were", resumed.Restored) +
		cut.Listing("Left as they are; /recover has their earlier versions", resumed.Left)
	if files != "" {
		l.notice("", state.ItemDone, "The server stopped in the midst of changing files."+files)
	}
}

// endCrashed closes the work that a crash has left open. Only a turn fails its task, and can be retried.
func (l *locked) endCrashed() {
	// Work that was accepted just before the crash has only its item on disk.
	justAccepted := l.view.Session.Status == state.SessionIdle && !slices.ContainsFunc(l.view.Items, state.Item.Queued)
	if l.record.NoTurn || justAccepted {
		l.returnQueue()
		l.closeItems(state.ItemFailed, state.Item.Open)
		l.notice("", state.ItemFailed, errOperationStopped.Error())
		l.announceStatus()
		return
	}
	turnID := ""
	for _, item := range l.view.Items {
		turnID = cmp.Or(item.TurnID, turnID)
	}
	l.interrupt(turnID, errStopped)
}

// recount finds what there is to land, since work that a crash has ended did not.
func (l *locked) recount() {
	switch s := l.session; {
	case !s.worktree.Exists():
		l.describe(func(info *state.Session) { info.Unlanded = state.Lines{} })
	case s.manager.Env != nil:
		s.Go(func(ctx context.Context) error {
			daemon := &client.Client{Env: s.manager.Env}
			err := attempts.Worktree{Work: s.Worktree(daemon), Keep: s.manager.store.Keep}.Tidy(ctx)
			s.incoming(daemon, Prompt{}).countUnlanded()
			return err
		})
	}
}
