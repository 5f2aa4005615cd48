package store

import (
	"path/filepath"
	"strings"
	"time"

	"agentls/session/checkpoint"
	"agentls/session/recovery"
	"agentls/session/writer"
)

// Keep implements writer.Store.
func (s *Store) Keep(batch writer.Batch) error {
	return s.write(true, func(q *script) {
		q.exec("DELETE FROM kept WHERE batch = ?", batch.ID)
		q.keep(batch)
		q.trimIfDue()
	})
}

func (q *script) keep(batch writer.Batch) {
	for _, file := range batch.Files {
		number, _ := q.putVersion(file.Version)
		q.exec("INSERT INTO kept VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", batch.SessionID, batch.ID, now(), batch.Cause,
			[]byte(file.Path), string(file.Version.Kind), int64(file.Version.Mode), number)
	}
}

// leaveToForks passes the versions of a session that is to be deleted to a fork that has their turns.
func (q *script) leaveToForks(id string) {
	q.exec(`UPDATE kept SET session = heir FROM (
		SELECT theirs.session AS heir, ours.version AS shared FROM holds ours JOIN holds theirs USING (version, turn)
		WHERE ours.session = ?1 AND theirs.session != ?1 AND turn != ''
	) WHERE session = ?1 AND version = shared`, id)
}

// Kept implements recovery.Store.
func (s *Store) Kept(folder string, visit func(recovery.Version) bool) error {
	const separator = string(filepath.Separator)
	prefix := []byte(strings.TrimSuffix(folder, separator) + separator)
	return s.read(func(q *script) {
		var v recovery.Version
		var keptAt int64
		rows := q.query(`SELECT kept.number, kept_at, cause, path, kind, mode, digest, size,
				coalesce(record ->> '$.worktree.dir', ''), coalesce(record ->> '$.worktree.checkout', '')
			FROM kept CROSS JOIN sessions ON id = session CROSS JOIN versions ON versions.number = version
			WHERE (cwd = ?1 OR substr(path, 1, length(?2)) = ?2) AND kept_at >= ?3 ORDER BY kept.number DESC`,
			folder, prefix, time.Now().Add(-keptFor).UnixMilli())
		for range rows.into(&v.Number, &keptAt, &v.Cause, &v.Path, &v.Version.Kind, &v.Version.Mode,
			&v.Version.Digest, &v.Size, &v.Worktree.Dir, &v.Worktree.Checkout) {
			v.Time = time.UnixMilli(keptAt)
			if !visit(v) {
				break
			}
		}
	})
}

// BeginWrite implements writer.Store.
func (s *Store) BeginWrite(replaced writer.Batch, steps []checkpoint.Change) error {
	return s.write(true, func(q *script) {
		q.keep(replaced)
		for _, step := range steps {
			q.exec("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)",
				replaced.SessionID, replaced.ID, []byte(step.Path), q.encode(step))
		}
	})
}

// EndWrite implements writer.Store.
func (s *Store) EndWrite(id string) error {
	return s.write(true, func(q *script) { q.endWrite(id) })
}

func (q *script) endWrite(id string) { q.exec("DELETE FROM steps WHERE write = ?", id) }

// DropWrite implements writer.Store.
func (s *Store) DropWrite(id string) error {
	return s.write(true, func(q *script) {
		q.endWrite(id)
		q.exec("DELETE FROM kept WHERE batch = ?", id)
	})
}

// Unfinished implements writer.Store.
func (s *Store) Unfinished(sessionID string) (map[string][]checkpoint.Change, error) {
	writes := map[string][]checkpoint.Change{}
	return writes, s.read(func(q *script) {
		var id, path, change string
		rows := q.query("SELECT write, path, change FROM steps WHERE session = ? ORDER BY position", sessionID)
		for range rows.into(&id, &path, &change) {
			var step checkpoint.Change
			q.decode(change, &step)
			step.Path = path
			writes[id] = append(writes[id], step)
		}
	})
}

// Interrupted implements session.Store.
func (s *Store) Interrupted() ([]string, error) {
	return readAll(s, column[string], "SELECT DISTINCT session FROM steps")
}
