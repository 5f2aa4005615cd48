package session

import (
	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/writer"
)

// resumeWrites opens the sessions in which a kill cut a write short, so that their files do not stay half changed.
func (m *Manager) resumeWrites() {
	ids, _ := m.store.Interrupted() // What fails here is met again, and reported, when a client opens the session.
	for _, id := range ids {
		if s, err := m.Acquire(id); err == nil {
			s.Release()
		}
	}
}

// scratch returns the folder for the copies that checkpoints make.
func (m *Manager) scratch() string { return m.store.Folder("") }

// keepSalvaged lists for /recover what a session's command went over before a kill, and so with no second checkpoint.
func (m *Manager) keepSalvaged(id string, changes []checkpoint.Change) error {
	batch := writer.Batch{ID: newID(), SessionID: id, Cause: "before a command that a crash cut short"}
	for _, change := range changes {
		batch.Files = append(batch.Files, writer.File{Path: change.Path, Version: change.Before})
	}
	if _, err := m.store.Load(id); err != nil && problem.From(err).Reason == problem.SessionNotFound {
		return nil
	}
	return m.store.Keep(batch)
}
