package store

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

func open(t *testing.T, dir string) *Store {
	s, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func record(info state.Session) session.Batch {
	return session.Batch{Record: session.Record{Session: info}}
}

func TestFilesArePrivateInAnyFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes or names")
	}
	dir := filepath.Join(t.TempDir(), "a ?b#c%20")
	require.NoError(t, open(t, dir).Save(record(state.Session{ID: "a"})))
	for _, name := range []string{"", "agentls.db", "agentls.db-wal"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestABatchThatFailsWritesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	batch := record(state.Session{ID: "a"})
	batch.Messages = []history.Message{{ID: 1}, {ID: 1}}
	require.Error(t, s.Save(batch))
	_, err := s.Load("a")
	assert.ErrorContains(t, err, "no session")
	require.NoError(t, s.Save(record(state.Session{ID: "a"})))
}

func TestASessionIsOpenInOnePlace(t *testing.T) {
	dir := t.TempDir()
	one, other := open(t, dir), open(t, dir)
	require.NoError(t, one.Save(record(state.Session{ID: "a", Title: "used"})))
	unlock, err := one.Lock("a")
	require.NoError(t, err)
	_, err = other.Lock("a")
	assert.ErrorContains(t, err, "open in another")
	unlock()
	unlock, err = other.Lock("a")
	require.NoError(t, err)
	unlock()

	_, err = one.Lock("../escape")
	assert.ErrorContains(t, err, "no session")
	assert.NoFileExists(t, filepath.Join(dir, "escape.lock"))
}

func TestTheNewestPageHoldsEveryOpenItem(t *testing.T) {
	s := open(t, t.TempDir())
	batch := record(state.Session{ID: "a"})
	batch.Items = []state.Item{
		{ID: "1", Status: state.ItemDone}, {ID: "2", Status: state.ItemRunning}, {ID: "3", Status: state.ItemDone}, {ID: "4", Status: state.ItemDone},
	}
	require.NoError(t, s.Save(batch))
	items, hasMore, err := s.Items("a", "", 1)
	require.NoError(t, err)
	assert.Equal(t, batch.Items[1:], items)
	assert.True(t, hasMore)
}

func TestOnlyOldUnusedSessionsArePruned(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	drafted := record(state.Session{ID: "drafted"})
	drafted.Record.Draft.Text, drafted.DraftChanged = "half", true
	for _, batch := range []session.Batch{
		drafted, record(state.Session{ID: "unused"}), record(state.Session{ID: "titled", Title: "t"}),
		record(state.Session{ID: "recent", UpdatedAt: time.Now().UnixMilli()}),
	} {
		require.NoError(t, s.Save(batch))
	}
	require.NoError(t, open(t, dir).read(func(q *script) {
		assert.Equal(t, []string{"drafted", "recent", "titled"}, column[string](q, "SELECT id FROM sessions ORDER BY id"))
	}))
}
