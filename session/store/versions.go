package store

import (
	"crypto/sha256"
	"time"

	"github.com/restic/chunker"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
)

// Chunks are some 24 KiB, which is what a small edit adds. Other values would
// cut the same content elsewhere, and share nothing with what is stored.
const (
	polynomial          = chunker.Pol(0x3DA3358B4DC173)
	minChunk, maxChunk  = 8 << 10, 128 << 10
	chunkBoundaryInBits = 14
)

const (
	// keptFor is how long a version is kept.
	keptFor = 30 * 24 * time.Hour
	// maxSessionBytes is what one session's turns may add. Past it, its older turns can no longer be undone.
	maxSessionBytes = 1 << 30
	// These bounds are checked after so many bytes have been added, or so much time has passed.
	trimAfterBytes = 32 << 20
	trimAfter      = 24 * time.Hour
)

func now() int64 { return time.Now().UnixMilli() }

// putVersion stores a version's content unless it is there. It returns its number, and the bytes that it added.
func (q *script) putVersion(v checkpoint.Version) (number int64, added int) {
	if number, found := value[int64](q, "SELECT number FROM versions WHERE digest = ?", v.Digest); found {
		return number, 0
	}
	number, _ = value[int64](q, "INSERT INTO versions VALUES (NULL, ?, ?) RETURNING number", v.Digest, len(v.Content))
	cutter := chunker.NewBase(polynomial,
		chunker.WithBaseBoundaries(minChunk, maxChunk), chunker.WithBaseAverageBits(chunkBoundaryInBits))
	for position, rest := 0, v.Content; len(rest) > 0; position++ {
		end := cutter.NextSplitPoint(rest)
		if end < 0 {
			end = len(rest)
		}
		digest := sha256.Sum256(rest[:end])
		chunk, found := value[int64](q, "SELECT number FROM chunks WHERE digest = ?", digest[:])
		if !found {
			chunk, _ = value[int64](q, "INSERT INTO chunks VALUES (NULL, ?, ?) RETURNING number", digest[:], rest[:end])
			added += end
		}
		q.exec("INSERT INTO parts VALUES (?, ?, ?)", number, position, chunk)
		rest = rest[end:]
	}
	q.store.untilTrim -= added
	return number, added
}

// hold keeps a version for a session's entries.
func (q *script) hold(id, turnID string, v checkpoint.Version, usedAt int64) {
	number, added := q.putVersion(v)
	q.exec(`INSERT INTO holds VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET turn = excluded.turn, used_at = excluded.used_at`,
		id, number, turnID, usedAt, added)
}

// Content implements undo.Store.
func (s *Store) Content(digest string) (content []byte, err error) {
	err = s.read(func(q *script) {
		// One statement, so that another process cannot drop the version halfway.
		var size int
		var chunk []byte
		chunks := q.query(`SELECT size, bytes FROM versions
			LEFT JOIN parts ON version = versions.number LEFT JOIN chunks ON chunk = chunks.number
			WHERE versions.digest = ? ORDER BY position`, digest)
		for range chunks.into(&size, &chunk) {
			if content == nil {
				content = make([]byte, 0, size)
			}
			content = append(content, chunk...)
		}
		if content == nil && q.err == nil {
			q.err = problem.NoCheckpoint.Errorf("its earlier version is no longer kept")
		}
	})
	return content, err
}

func (q *script) trimIfDue() {
	if s := q.store; s.untilTrim < 0 || time.Since(s.trimmedAt) > trimAfter {
		s.untilTrim = trimAfterBytes
		s.trimmedAt = time.Now()
		q.trim(maxSessionBytes, time.Now().Add(-keptFor))
	}
}

// trim drops the versions from before a time. Sessions that were not used since lose their journals, and get gaps in
// their place. A session that has added more than size loses its oldest turns' versions, but never its last turn's.
// What agentls itself replaced stays in the list of /recover whatever the size.
func (q *script) trim(size int64, since time.Time) {
	const unused = " WHERE session IN (SELECT id FROM sessions WHERE updated_at < ?)"
	limit := since.UnixMilli()
	q.exec("REPLACE INTO gaps SELECT DISTINCT session, turn, 'it is no longer kept' FROM entries"+unused, limit)
	q.exec("DELETE FROM entries"+unused, limit)
	q.exec("DELETE FROM undos"+unused, limit)
	q.exec("DELETE FROM holds WHERE used_at < ?", limit)
	q.exec("DELETE FROM kept WHERE kept_at < ?", limit)

	const surplus = `(SELECT session, turn FROM (
		SELECT session, turn, sum(sum(added)) OVER newest AS total, row_number() OVER newest AS age
		FROM holds GROUP BY session, turn
		WINDOW newest AS (PARTITION BY session ORDER BY max(used_at) DESC ROWS UNBOUNDED PRECEDING)
	) WHERE total > ? AND age > 1)`
	q.exec("DELETE FROM kept WHERE (session, batch) IN "+surplus, size)
	q.exec("DELETE FROM holds WHERE (session, turn) IN "+surplus, size)
	q.collect()
}

// collect drops the versions and chunks that nothing names.
func (q *script) collect() {
	q.exec(`DELETE FROM versions WHERE NOT EXISTS (SELECT 1 FROM holds WHERE version = versions.number)
		AND NOT EXISTS (SELECT 1 FROM kept WHERE version = versions.number)`)
	q.exec("DELETE FROM chunks WHERE number IN (SELECT number FROM chunks EXCEPT SELECT chunk FROM parts)")
}
