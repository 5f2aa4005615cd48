package web_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"agentls/internal/dev/suite"
)

func BenchmarkInChromium(b *testing.B) {
	bed := newBed(b)
	bed.Node("out/turn.js")
	require.Zero(b, bed.Run("daemon", "stop").Code)
	bed.Setenv("BED_SESSION", lengthen(b, bed, 24_000))
	bed.Node("out/bench.js")
}

// lengthen repeats the items of the only stored session until it has that many, and returns its id.
func lengthen(b *testing.B, bed suite.Bed, items int) (id string) {
	db, err := sql.Open("sqlite", filepath.Join(bed.Root, "data", "agentls", "agentls.db"))
	require.NoError(b, err)
	defer db.Close()
	const count = "SELECT session, count(*) FROM items"
	var stored int
	require.NoError(b, db.QueryRow(count).Scan(&id, &stored))
	_, err = db.Exec(`WITH RECURSIVE copies(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ?2 / ?1)
		INSERT INTO items (position, session, id, open, searchable, item)
		SELECT position + n * ?1, session, id || '-' || n, open, searchable, json_set(item, '$.id', id || '-' || n)
		FROM items CROSS JOIN copies`, stored, items)
	require.NoError(b, err)
	require.NoError(b, db.QueryRow(count).Scan(&id, &stored))
	require.Equal(b, items, stored)
	return id
}
