// Package undo is /undo, /rewind, /redo, /revert and /changes. A [Journal] remembers what a session did to
// files, and plans how to take that back. An [Undoer] asks the person where needed, has package writer
// make the moves, and changes the conversation with them.
package undo

import (
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Store keeps the journals of all sessions.
type Store interface {
	// Record makes all of an update or nothing.
	Record(sessionID string, update Update) error
	// Entries returns them without contents, oldest first.
	Entries(sessionID string) ([]Entry, error)
	// Content fails with reason noCheckpoint once a content has expired.
	Content(digest string) ([]byte, error)
	// SetGap tells why a turn's entries may be incomplete, or with "" that they are not.
	SetGap(sessionID, turnID, cause string) error
	// Gaps returns the causes by turn.
	Gaps(sessionID string) (map[string]string, error)
	// LastUndo returns the zero Undo if there is none.
	LastUndo(sessionID string) (Undo, error)
}

// Entry is a change that belongs to a turn, or to an Undo.
type Entry struct {
	checkpoint.Change
	TurnID string `json:"-"`
	// Undone marks the entries of an undone turn, and those of the undo itself.
	Undone bool `json:"-"`
	// Revert is set on what a revert did.
	Revert Extent `json:"revert,omitzero"`
}

// Extent tells how much of a file's changes a revert took back.
type Extent string

// The extents.
const (
	// InPart is one hunk, or all in a buffer that may yet be closed unsaved.
	InPart    Extent = "part"
	WholeFile Extent = "file"
)

// Undo is an undo or a revert, kept for /redo.
type Undo struct {
	// ID is also the turn of the entries that tell what it did to files.
	ID string `json:"id"`
	// Reverted describes what a revert took back. The other fields are those of an undo.
	Reverted string       `json:"reverted,omitzero"`
	Turns    []string     `json:"turns"`
	Items    []state.Item `json:"items"`
	// Head is where the history ended before, and NewHead where it ended afterwards.
	Head    int64 `json:"head"`
	NewHead int64 `json:"newHead"`
	// LastTurn is the one that the conversation ended with afterwards.
	LastTurn string `json:"lastTurn"`
	// Base is what a worktree's work started from before the undo, if that took back its applying.
	Base string `json:"base,omitzero"`
}

// Update is one step of a journal.
type Update struct {
	// WriteID names the write that this update ends.
	WriteID string
	// Entries are kept with the contents that it takes to undo them.
	Entries []Entry
	// Replaced are the versions that commands went over. The batch has their turn's id.
	Replaced writer.Batch
	// Push keeps an undo and marks the entries of its turns as undone. Pop does the reverse.
	Push, Pop *Undo
	// RedoneAs is the turn that Pop's turns become, if they have lost their place.
	RedoneAs string
	// Drop is the id of an undo that can no longer be redone.
	Drop string
}

// Journal is one session's.
type Journal struct {
	Store     Store
	SessionID string
	Files     *workspace.Workspace
	// Unlisted are turns that can be undone, and whose changes are not listed with the rest.
	Unlisted []string
}

// LastUndo returns the one that /redo would take back, or the zero Undo.
func (j Journal) LastUndo() (Undo, error) { return j.Store.LastUndo(j.SessionID) }

// EntriesOf makes changes those of a turn.
func EntriesOf(turnID string, changes []checkpoint.Change) []Entry {
	entries := make([]Entry, len(changes))
	for i, change := range changes {
		entries[i] = Entry{Change: change, TurnID: turnID}
	}
	return entries
}

// Found records changes that agentls did not make itself, and keeps what they replaced for /recover.
func (j Journal) Found(turnID string, changes []checkpoint.Change) error {
	replaced := writer.Batch{ID: turnID, SessionID: j.SessionID, Cause: "before a command or a hosted agent ran"}
	for _, change := range changes {
		overwritten := change.Before.Digest != "" && !change.Before.HoldsSame(change.After)
		if overwritten && change.Origin != checkpoint.Disowned {
			replaced.Files = append(replaced.Files, writer.File{Path: change.Path, Version: change.Before})
		}
	}
	unloaded := func(e Entry) bool { return e.Origin == checkpoint.Unloaded }
	entries := slices.DeleteFunc(EntriesOf(turnID, changes), unloaded)
	return j.Store.Record(j.SessionID, Update{Entries: entries, Replaced: replaced})
}

// standing returns the entries that count now, oldest first.
func (j Journal) standing() ([]Entry, error) {
	entries, err := j.Store.Entries(j.SessionID)
	return standing(entries), err
}

func standing(entries []Entry) []Entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Undone })
	return withoutReverted(withReports(withoutSaves(entries)))
}

// withoutSaves removes the person's saves in an editor, which a checkpoint mistook for a command's changes.
func withoutSaves(entries []Entry) []Entry {
	latest := map[string]int{}
	for i, e := range entries {
		if e.Origin != checkpoint.Disowned {
			latest[e.Path] = i
		} else if n, found := latest[e.Path]; found && entries[n].After.HoldsSame(e.After) {
			entries[n].After = e.Before
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return e.Origin == checkpoint.Disowned || e.Origin != checkpoint.Uncovered && e.Before.Same(e.After)
	})
}

// withReports compares a hosted agent's reports of its edits with what the checkpoints found. If the two agree,
// the change is certainly the agent's. A report counts by itself only where no checkpoint saw the file.
func withReports(entries []Entry) []Entry {
	type place struct{ turnID, path string }
	reports, seen := map[place][]Entry{}, map[place]bool{}
	for _, e := range entries {
		at := place{e.TurnID, e.Path}
		if e.Origin == checkpoint.Reported {
			reports[at] = append(reports[at], e)
		} else if e.Origin != checkpoint.Uncovered {
			seen[at] = true
		}
	}
	for i, e := range entries {
		reported := joined(reports[place{e.TurnID, e.Path}])
		if !e.uncertain() || reported == nil {
			continue
		}
		entries[i].Origin = checkpoint.Meanwhile
		entries[i].Consumed, entries[i].Given = "", nil
		if len(reported) == 1 && reported[0].Before.HoldsSame(e.Before) && reported[0].After.HoldsSame(e.After) {
			entries[i].Origin = checkpoint.Exact
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return e.Origin == checkpoint.Reported && seen[place{e.TurnID, e.Path}]
	})
}

// withoutReverted drops what has been reverted whole, so that no undo can bring part of it back.
func withoutReverted(entries []Entry) (kept []Entry) {
	reverted := map[string]bool{}
	for _, e := range slices.Backward(entries) {
		if e.Revert == WholeFile {
			reverted[e.Path] = true
		}
		if !reverted[e.Path] || e.Origin == checkpoint.Shared {
			kept = append(kept, e)
		}
	}
	slices.Reverse(kept)
	return kept
}

func byPath(entries []Entry) map[string][]Entry {
	histories := map[string][]Entry{}
	for _, e := range entries {
		histories[e.Path] = append(histories[e.Path], e)
	}
	return histories
}

// uncertain reports whether a change may be the person's own, or another program's.
func (e Entry) uncertain() bool {
	return e.Origin == checkpoint.Meanwhile || e.Origin == checkpoint.Shared
}

// reportsEdit reports whether a change is known only from a hosted agent's report, which has the earlier text.
func (e Entry) reportsEdit() bool {
	return e.Origin == checkpoint.Reported && e.Before.Kind == checkpoint.File
}
