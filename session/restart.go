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
		turnID := ""
		for _, item := range l.view.Items {
			turnID = cmp.Or(item.TurnID, turnID)
		}
		l.interrupt(turnID, errStopped)
		if s := l.session; s.worktree.Exists() && s.manager.Env != nil { // The turn has not counted what it left.
			s.Go(func(ctx context.Context) error {
				daemon := &client.Client{Env: s.manager.Env}
				err := attempts.Worktree{Work: s.Worktree(daemon), Keep: s.manager.store.Keep}.Tidy(ctx)
				s.incoming(daemon, Prompt{}).countUnlanded()
				return err
			})
		}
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
