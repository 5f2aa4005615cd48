package store

import (
	"time"

	"agentls/session"
	"agentls/session/state"
)

// The contents of all sessions are kept within these bounds, the oldest going first.
const (
	maxContentBytes = 1 << 30
	maxContentDays  = 30
	// trimEvery is how many bytes are added between two looks at the bounds.
	trimEvery = 32 << 20
	maxUndos  = 100
)

// AddEntries implements session.Journal.
func (s *Store) AddEntries(id string, entries []session.Entry) error {
	return s.write(false, func(q *script) {
		for _, e := range entries {
			q.exec("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", id, e.TurnID, e.Undone, []byte(e.Path), q.encode(e.Change))
			for _, v := range e.Needs() {
				q.exec("INSERT INTO contents VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at",
					id, v.Digest, time.Now().UnixMilli(), len(v.Content), v.Content)
				s.untilTrim -= len(v.Content)
			}
		}
		if s.untilTrim < 0 {
			s.untilTrim = trimEvery
			q.trimJournal(maxContentBytes, time.Now().AddDate(0, 0, -maxContentDays))
		}
	})
}

// trimJournal also drops all else of the sessions that have rested since then, and leaves gaps in its place.
func (q *script) trimJournal(size int64, since time.Time) {
	const resting = " WHERE session IN (SELECT id FROM sessions WHERE updated_at < ?)"
	q.exec("REPLACE INTO gaps SELECT DISTINCT session, turn, 'it is no longer kept' FROM entries"+resting, since.UnixMilli())
	q.exec("DELETE FROM entries"+resting, since.UnixMilli())
	q.exec("DELETE FROM undos"+resting, since.UnixMilli())
	q.exec(`DELETE FROM contents WHERE rowid IN (
		SELECT rowid FROM (SELECT rowid, used_at, sum(size) OVER (ORDER BY used_at DESC ROWS UNBOUNDED PRECEDING) AS total FROM contents)
		WHERE total > ? OR used_at < ?)`, size, since.UnixMilli())
}

// Entries implements session.Journal.
func (s *Store) Entries(id string) (entries []session.Entry, err error) {
	err = s.read(func(q *script) {
		var row session.Entry
		var path, change string
		q.each("SELECT turn, undone, path, change FROM entries WHERE session = ? ORDER BY position",
			[]any{id}, []any{&row.TurnID, &row.Undone, &path, &change}, func() bool {
				entry := row
				q.decode(change, &entry.Change)
				entry.Path = path
				entries = append(entries, entry)
				return true
			})
	})
	return entries, err
}

// Content implements session.Journal.
func (s *Store) Content(id, digest string) (content []byte, err error) {
	err = s.read(func(q *script) {
		if found := column[[]byte](q, "SELECT content FROM contents WHERE session = ? AND digest = ?", id, digest); len(found) > 0 {
			content = found[0]
		} else if q.err == nil {
			q.err = state.ReasonNoCheckpoint.Errorf("its checkpoint is no longer kept")
		}
	})
	return content, err
}

// SetGap implements session.Journal.
func (s *Store) SetGap(id, turnID, cause string) error {
	return s.write(false, func(q *script) {
		if cause == "" {
			q.exec("DELETE FROM gaps WHERE session = ? AND turn = ?", id, turnID)
		} else {
			q.exec("REPLACE INTO gaps VALUES (?, ?, ?)", id, turnID, cause)
		}
	})
}

// Gaps implements session.Journal.
func (s *Store) Gaps(id string) (map[string]string, error) {
	gaps := map[string]string{}
	return gaps, s.read(func(q *script) {
		var turnID, cause string
		q.each("SELECT turn, cause FROM gaps WHERE session = ?", []any{id}, []any{&turnID, &cause}, func() bool {
			gaps[turnID] = cause
			return true
		})
	})
}

// PushUndo implements session.Journal.
func (s *Store) PushUndo(id string, undo session.Undo) error {
	return s.write(true, func(q *script) {
		q.exec("INSERT INTO undos VALUES (NULL, ?, ?)", id, q.encode(undo))
		q.exec("DELETE FROM undos WHERE position IN (SELECT position FROM undos WHERE session = ? ORDER BY position DESC LIMIT -1 OFFSET ?)", id, maxUndos)
		q.markUndone(id, undo.Turns, true)
	})
}

// PopUndo implements session.Journal.
func (s *Store) PopUndo(id string, undo session.Undo) error {
	return s.write(true, func(q *script) {
		q.exec("DELETE FROM undos WHERE session = ? AND undo ->> 'id' = ?", id, undo.ID)
		q.exec("DELETE FROM entries WHERE session = ? AND turn = ?", id, undo.ID)
		q.markUndone(id, undo.Turns, false)
	})
}

func (q *script) markUndone(id string, turns []string, undone bool) {
	for _, turnID := range turns {
		q.exec("UPDATE entries SET undone = ? WHERE session = ? AND turn = ?", undone, id, turnID)
	}
}

// LastUndo implements session.Journal.
func (s *Store) LastUndo(id string) (undo session.Undo, err error) {
	err = s.read(func(q *script) {
		for _, last := range documents[session.Undo](q, "SELECT undo FROM undos WHERE session = ? ORDER BY position DESC LIMIT 1", id) {
			undo = last
		}
	})
	return undo, err
}

// forkJournal lets a fork undo the turns that it shares with its origin.
func (q *script) forkJournal(from, to string) {
	q.exec("INSERT INTO entries SELECT NULL, ?, turn, undone, path, change FROM entries WHERE session = ? AND NOT undone ORDER BY position", to, from)
	q.exec("INSERT INTO contents SELECT ?, digest, used_at, size, content FROM contents WHERE session = ?", to, from)
	q.exec("INSERT INTO gaps SELECT ?, turn, cause FROM gaps WHERE session = ?", to, from)
	q.store.untilTrim = 0
}
