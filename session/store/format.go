package store

import (
	"cmp"
	_ "embed"
	"fmt"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
)

// format is the database's user_version.
const format = 2

var (
	//go:embed schema.sql
	sessionTables string
	//go:embed versions.sql
	versionTables string
)

// migrate makes the tables, or brings those of an older format up to date.
func (s *Store) migrate() error {
	var found int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return err
	}
	var err error
	switch {
	case found > format:
		return problem.Failed.Errorf("%s was written by a newer agentls (format %d, and this one reads %d); "+
			"upgrade agentls", s.path, found, format)
	case found == 1:
		err = s.write(true, (*script).fromFormat1)
	case found < 1:
		err = s.create()
	}
	if err == nil {
		s.makeShrinkable()
	}
	return err
}

func (s *Store) create() error {
	var tables int
	if err := s.db.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables > 0 {
		return cmp.Or(err, errForeign)
	}
	const setUp = "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN; %s %s PRAGMA user_version = %d; COMMIT"
	_, err := s.db.Exec(fmt.Sprintf(setUp, sessionTables, versionTables, format))
	return err
}

// makeShrinkable has a database from format 1 give space back as it is freed. That
// takes a copy of it, so on a full disk it is left for the next start.
func (s *Store) makeShrinkable() {
	var shrinks bool
	if err := s.db.QueryRow("PRAGMA auto_vacuum").Scan(&shrinks); err == nil && !shrinks {
		_, _ = s.db.Exec("PRAGMA auto_vacuum = FULL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
}

// fromFormat1 moves the versions of files, which each session had whole, into chunks, and lists them for /recover.
func (q *script) fromFormat1() {
	q.run(versionTables)
	for _, row := range column[int64](q, "SELECT rowid FROM contents ORDER BY used_at") {
		var id string
		var v checkpoint.Version
		var usedAt int64
		content := q.query("SELECT session, digest, used_at, content FROM contents WHERE rowid = ?", row)
		for range content.into(&id, &v.Digest, &usedAt, &v.Content) {
			break // There is one row, and the connection is needed again.
		}
		q.hold(id, "", v, usedAt)
		q.exec("DELETE FROM contents WHERE rowid = ?", row) // Its pages make room for the next one's chunks.
	}
	q.run(`INSERT INTO kept
		SELECT NULL, e.session, 'format 1', h.used_at,
			iif(e.change ->> 'origin' IN ('meanwhile', 'shared'),
				'before a command or a hosted agent ran', 'before an edit or an undo'),
			e.path, e.change ->> '$.before.kind', coalesce(e.change ->> '$.before.mode', 0), v.number
		FROM entries e
		JOIN versions v ON v.digest = e.change ->> '$.before.digest'
		JOIN holds h ON h.session = e.session AND h.version = v.number
		WHERE e.change ->> 'origin' != 'reported' ORDER BY e.position`)
	q.run(toolFields)
	q.run(fmt.Sprintf("DROP TABLE contents; PRAGMA user_version = %d", format))
}

// toolFields gives each call the fields for what only its summary said in format 1.
const toolFields = `UPDATE items SET item = CASE
		WHEN summary = 'denied' THEN json_set(item, '$.tool.denied', json('true'))
		WHEN summary GLOB '/*' THEN json_set(item, '$.tool.sessionId', substr(summary, instr(summary, ' ') + 1))
		ELSE json_set(item, '$.tool.remark', substr(summary, instr(summary, ', ') + 2))
	END
	FROM (SELECT position AS place, item ->> '$.tool.summary' AS summary FROM items)
	WHERE position = place AND (summary = 'denied' OR summary GLOB '/sessions *' OR summary GLOB '+[0-9]* -[0-9]*, *')`
