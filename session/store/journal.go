package store

import (
	"cmp"

	"agentls/session/undo"
)

const maxUndos = 100

// Record implements undo.Store.
func (s *Store) Record(id string, update undo.Update) error {
	// After a power cut, a write whose end was not flushed would be taken back.
	return s.write(update.WriteID != "", func(q *script) { q.record(id, update) })
}

func (q *script) record(id string, update undo.Update) {
	for _, e := range update.Entries {
		q.exec("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", id, e.TurnID, e.Undone, []byte(e.Path), q.encode(e))
		for _, v := range e.Needs() {
			q.hold(id, e.TurnID, v, now())
		}
	}
	q.keep(update.Replaced)
	if update.Push != nil {
		q.pushUndo(id, *update.Push)
	}
	if update.Pop != nil {
		q.popUndo(id, *update.Pop, update.RedoneAs)
	}
	if update.Drop != "" {
		q.exec("DELETE FROM undos WHERE session = ? AND undo ->> 'id' = ?", id, update.Drop)
	}
	if update.WriteID != "" {
		q.endWrite(update.WriteID)
	}
	q.trimIfDue()
}

// Entries implements undo.Store.
func (s *Store) Entries(id string) (entries []undo.Entry, err error) {
	err = s.read(func(q *script) {
		var row undo.Entry
		var path, change string
		rows := q.query("SELECT turn, undone, path, change FROM entries WHERE session = ? ORDER BY position", id)
		for range rows.into(&row.TurnID, &row.Undone, &path, &change) {
			entry := row
			q.decode(change, &entry)
			entry.Path = path
			entries = append(entries, entry)
		}
	})
	return entries, err
}

// SetGap implements undo.Store.
func (s *Store) SetGap(id, turnID, cause string) error {
	return s.write(false, func(q *script) {
		if cause == "" {
			q.exec("DELETE FROM gaps WHERE session = ? AND turn = ?", id, turnID)
		} else {
			q.exec("REPLACE INTO gaps VALUES (?, ?, ?)", id, turnID, cause)
		}
	})
}

// Gaps implements undo.Store.
func (s *Store) Gaps(id string) (map[string]string, error) {
	gaps := map[string]string{}
	return gaps, s.read(func(q *script) {
		var turnID, cause string
		for range q.query("SELECT turn, cause FROM gaps WHERE session = ?", id).into(&turnID, &cause) {
			gaps[turnID] = cause
		}
	})
}

func (q *script) pushUndo(id string, u undo.Undo) {
	q.exec("INSERT INTO undos VALUES (NULL, ?, ?)", id, q.encode(u))
	q.exec(`DELETE FROM undos WHERE position IN
		(SELECT position FROM undos WHERE session = ? ORDER BY position DESC LIMIT -1 OFFSET ?)`, id, maxUndos)
	for _, turnID := range u.Turns {
		q.exec("UPDATE entries SET undone = TRUE WHERE session = ? AND turn = ?", id, turnID)
	}
}

func (q *script) popUndo(id string, u undo.Undo, redoneAs string) {
	q.exec("DELETE FROM undos WHERE session = ? AND undo ->> 'id' = ?", id, u.ID)
	q.exec("DELETE FROM entries WHERE session = ? AND turn = ?", id, u.ID)
	for _, turnID := range u.Turns {
		redone := cmp.Or(redoneAs, turnID)
		q.exec("UPDATE entries SET undone = FALSE, turn = ? WHERE session = ? AND turn = ?", redone, id, turnID)
		q.exec("UPDATE OR REPLACE gaps SET turn = ? WHERE session = ? AND turn = ?", redone, id, turnID)
	}
}

// LastUndo implements undo.Store.
func (s *Store) LastUndo(id string) (found undo.Undo, err error) {
	err = s.read(func(q *script) {
		found, _ = document[undo.Undo](q, "SELECT undo FROM undos WHERE session = ? ORDER BY position DESC LIMIT 1", id)
	})
	return found, err
}

// forkJournal lets a fork undo the turns that it shares with its origin.
func (q *script) forkJournal(from, to string) {
	q.exec(`INSERT INTO entries SELECT NULL, ?, turn, undone, path, change FROM entries
		WHERE session = ? AND NOT undone ORDER BY position`, to, from)
	q.exec("INSERT INTO holds SELECT ?, version, turn, used_at, 0 FROM holds WHERE session = ?", to, from)
	q.exec("INSERT INTO gaps SELECT ?, turn, cause FROM gaps WHERE session = ?", to, from)
}
