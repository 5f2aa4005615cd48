package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/checkpoint"
	"agentls/session/recovery"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/writer"
)

func withSessions(t *testing.T, dir string, ids ...string) *Store {
	s := open(t, dir)
	for _, id := range ids {
		require.NoError(t, s.Save(record(state.Session{ID: id, Cwd: "/work", UpdatedAt: now()})))
	}
	return s
}

func file(content []byte) checkpoint.Version { return checkpoint.NewVersion(0o644, content) }

// overwritten records that a command of a turn went over a file with this text.
func overwritten(t *testing.T, s *Store, id, turnID, text string) {
	change := checkpoint.Change{Path: "/work/" + text, Origin: checkpoint.Meanwhile, Before: file([]byte(text))}
	require.NoError(t, undo.Journal{Store: s, SessionID: id}.Found(turnID, []checkpoint.Change{change}))
	require.NoError(t, s.write(false, func(q *script) { q.exec("UPDATE holds SET used_at = used_at - 1000") }))
}

func recoverable(t *testing.T, s *Store) (texts []string) {
	var versions []recovery.Version
	require.NoError(t, s.Kept("/work", func(v recovery.Version) bool {
		versions = append(versions, v)
		return true
	}))
	for _, v := range versions {
		content, err := s.Content(v.Version.Digest)
		require.NoError(t, err)
		texts = append(texts, string(content))
	}
	return texts
}

func TestASessionPushesOutOnlyItsOwnOlderTurns(t *testing.T) {
	s := withSessions(t, t.TempDir(), "quiet", "busy")
	overwritten(t, s, "quiet", "q", "quiet's last")
	replaced := []writer.File{{Path: "/work/a", Version: file([]byte("by an undo"))}}
	require.NoError(t, s.Keep(writer.Batch{ID: "undo", SessionID: "busy", Files: replaced}))
	overwritten(t, s, "busy", "1", "busy's first")
	overwritten(t, s, "busy", "2", "busy's last")

	require.NoError(t, s.write(false, func(q *script) { q.trim(1, time.Now().Add(-time.Hour)) }))
	assert.Equal(t, []string{"busy's last", "by an undo", "quiet's last"}, recoverable(t, s))
	_, err := s.Content(file([]byte("busy's first")).Digest)
	assert.Equal(t, problem.NoCheckpoint, problem.From(err).Reason)
}

func TestVersionsGoAfterThirtyDays(t *testing.T) {
	s := withSessions(t, t.TempDir(), "s")
	overwritten(t, s, "s", "t", "text")
	age := func(days int) {
		require.NoError(t, s.write(false, func(q *script) { q.trim(maxSessionBytes, time.Now().AddDate(0, 0, days).Add(-keptFor)) }))
	}
	age(29)
	assert.Equal(t, []string{"text"}, recoverable(t, s))
	age(31)
	assert.Empty(t, recoverable(t, s))
	_, err := s.Content(file([]byte("text")).Digest)
	require.Error(t, err)
	gaps, err := s.Gaps("s")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"t": "it is no longer kept"}, gaps)
}

func sizeOf(t *testing.T, dir string) (size int64) {
	names, err := filepath.Glob(filepath.Join(dir, FileName+"*"))
	require.NoError(t, err)
	for _, name := range names {
		info, err := os.Stat(name)
		require.NoError(t, err)
		size += info.Size()
	}
	return size
}

// The benchmark does this with a file of 10 MB.
func TestTheStoreGrowsWithTheEditsAndShrinksAgain(t *testing.T) {
	dir := t.TempDir()
	s := withSessions(t, dir, "s")
	settled := func() int64 {
		_, err := s.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
		require.NoError(t, err)
		return sizeOf(t, dir)
	}
	empty, chance := settled(), rand.New(rand.NewPCG(1, 1))
	var text []byte
	for len(text) < 1<<20 {
		text = fmt.Appendf(text, "line %d\n", chance.Uint64())
	}
	var versions []checkpoint.Version
	for before := file(text); len(versions) < 20; before = versions[len(versions)-1] {
		after := file(slices.Insert(bytes.Clone(before.Content), chance.IntN(len(text)), []byte("an edit\n")...))
		require.NoError(t, s.Record("s", undo.Update{Entries: undo.EntriesOf("t", []checkpoint.Change{{Before: before, After: after}})}))
		versions = append(versions, after)
	}
	edited := settled()
	assert.Less(t, edited-empty, int64(5<<19), "20 whole copies would be 20 MiB")

	require.NoError(t, s.Fork("s", session.Record{Session: state.Session{ID: "fork", UpdatedAt: now()}}))
	assert.Less(t, settled()-edited, int64(32<<10))
	require.NoError(t, s.Delete("s"))
	for _, version := range versions {
		content, err := s.Content(version.Digest)
		require.NoError(t, err)
		require.True(t, bytes.Equal(version.Content, content), "the fork still has it")
	}
	require.NoError(t, s.Delete("fork"))
	assert.Less(t, sizeOf(t, dir)-empty, int64(64<<10))
}

func TestAnEmptyFileIsAVersionToo(t *testing.T) {
	s := withSessions(t, t.TempDir(), "s")
	overwritten(t, s, "s", "t", "")
	assert.Equal(t, []string{""}, recoverable(t, s))
}
