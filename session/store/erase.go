package store

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agentls/internal/base/logs"
	"agentls/session"
)

// Delete implements session.Store.
func (s *Store) Delete(ids ...string) error { return s.erase(ids, true) }

// Children implements session.Store.
func (s *Store) Children(ownerID string) ([]string, error) {
	const query = `WITH RECURSIVE
		unlisted (id, owner) AS MATERIALIZED (
			SELECT id, record ->> ?2 FROM sessions WHERE title = '' AND NOT has_draft),
		family (id) AS (SELECT ?1 UNION SELECT unlisted.id FROM unlisted JOIN family ON owner = family.id)
		SELECT id FROM family WHERE id != ?1`
	return readAll(s, column[string], query, ownerID, string(session.OwnerKey))
}

// erase deletes sessions with all their text. It need not be thorough for those that never held any.
func (s *Store) erase(ids []string, thorough bool) error {
	deleteRows := func(q *script) {
		for _, id := range ids {
			q.leaveToForks(id)
			q.exec("DELETE FROM sessions WHERE id = ?", id)
		}
		q.collect()
	}
	err := s.write(false, func(q *script) {
		deleteRows(q)
		if thorough {
			// Until it is merged, the index only marks words as deleted.
			q.exec("INSERT INTO words (words) VALUES ('optimize')")
			q.clearGaps()
		}
	})
	if isFull(err) && thorough { // There may be room for this much, and deleting is how one frees the disk.
		slog.Warn("scraps of a deleted session may stay in the database until the next is deleted", "error", err)
		err = s.write(false, deleteRows)
	}
	if err != nil {
		return err
	}
	// The sessions are gone whatever becomes of the rest.
	s.emptyLog()
	for _, id := range ids {
		_ = os.Remove(s.lockPath(id))
		_ = os.RemoveAll(s.Folder(id))
		logs.Forget(id)
	}
	return nil
}

// emptyLog writes the WAL, which has the earlier states of pages, into the database. That also shrinks the file.
func (s *Store) emptyLog() {
	var busy bool
	err := s.read(func(q *script) {
		q.err = s.db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
	})
	if busy || err != nil {
		slog.Warn("a deleted session stays in the database's WAL for now", "busy", busy, "error", err)
	}
}

// clearGaps zeroes the unused middle of each page. secure_delete clears a row where it lies, but not the copies
// that stay behind when SQLite moves rows between pages. VACUUM would, but it rewrites the whole database.
func (q *script) clearGaps() {
	var number int
	var page []byte
	var stale [][]int
	// The first page holds the schema alone.
	pages := q.query(`SELECT pgno, data FROM dbstat CROSS JOIN sqlite_dbpage ON pgno = pageno
		WHERE pagetype IN ('leaf', 'internal') AND pageno > 1`)
	for range pages.into(&number, &page) {
		if start, end := gap(page); bytes.Count(page[start:end], []byte{0}) < end-start {
			stale = append(stale, []int{number, start, end})
		}
	}
	q.exec(`UPDATE sqlite_dbpage
		SET data = CAST(substr(data, 1, head) || zeroblob(tail - head) || substr(data, tail + 1) AS BLOB)
		FROM (SELECT value ->> 0 AS page, value ->> 1 AS head, value ->> 2 AS tail FROM json_each(?))
		WHERE pgno = page`, q.encode(stale))
}

// gap returns the space between a page's cell pointers and its cells. See "B-tree Pages" in SQLite's file format.
func gap(page []byte) (start, end int) {
	headers := [...]int{2: 12, 5: 12, 10: 8, 13: 8} // Their sizes, by the kind of page.
	if int(page[0]) >= len(headers) || headers[page[0]] == 0 {
		return 0, 0
	}
	start = headers[page[0]] + 2*int(binary.BigEndian.Uint16(page[3:]))
	end = int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return 0, 0
	}
	return start, end
}

// prune deletes the sessions that were opened long ago and never used.
func (s *Store) prune() error {
	var unused []string
	var id string
	var hadText, thorough bool
	err := s.read(func(q *script) {
		old := q.query(`SELECT id, EXISTS (SELECT 1 FROM drafts WHERE session = sessions.id)
				OR EXISTS (SELECT 1 FROM items WHERE session = sessions.id)
			FROM sessions WHERE title = '' AND NOT has_draft AND updated_at < ?
			AND NOT EXISTS (SELECT 1 FROM prompts WHERE session = sessions.id)`,
			time.Now().AddDate(0, 0, -7).UnixMilli())
		for range old.into(&id, &hadText) {
			unused = append(unused, id)
			thorough = thorough || hadText
		}
	})
	unused = slices.DeleteFunc(unused, s.isOpen)
	if err != nil || len(unused) == 0 {
		return err
	}
	return s.erase(unused, thorough)
}

func (s *Store) isOpen(id string) bool {
	unlock, err := s.Lock(id)
	if err == nil {
		unlock()
	}
	return err != nil
}

// Folder implements session.Store.
func (s *Store) Folder(id string) string { return filepath.Join(filepath.Dir(s.path), "output", id) }
