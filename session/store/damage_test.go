package store

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

const pageSize = 4096

// closedDatabase returns the path of a database with one session, after it has run a statement.
func closedDatabase(t *testing.T, statement string) string {
	s, err := Open(t.TempDir())
	require.NoError(t, err)
	batch := record(state.Session{ID: "a", Title: "used"})
	batch.Items = []state.Item{{ID: "1", Status: state.ItemDone, Text: "a needle"}}
	require.NoError(t, s.Save(batch))
	_, err = s.db.Exec(statement)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	return s.path
}

func content(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func assertRefusedAndLeftAlone(t *testing.T, path, why string) {
	t.Helper()
	before := content(t, path)
	_, err := Open(filepath.Dir(path))
	assert.ErrorContains(t, err, why)
	assert.True(t, bytes.Equal(before, content(t, path)), "the file was changed")
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := closedDatabase(t, "PRAGMA user_version = 99")
	assertRefusedAndLeftAlone(t, path, path+" was written by a newer agentls")
}

func TestADamagedDatabaseIsLeftAlone(t *testing.T) {
	whole := content(t, closedDatabase(t, "SELECT 1"))
	for name, damaged := range map[string][]byte{
		"text":          []byte("this was once a database, and may be mended"),
		"cut short":     whole[:len(whole)/2],
		"no first page": append(make([]byte, pageSize), whole[pageSize:]...),
		"no other page": append(bytes.Clone(whole[:pageSize]), make([]byte, len(whole)-pageSize)...),
		"no format":     content(t, closedDatabase(t, "PRAGMA user_version = 0")),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "agentls.db")
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			assertRefusedAndLeftAlone(t, path, path+" is damaged")
		})
	}
}

func TestTheLogOfALostDatabaseIsLeftAlone(t *testing.T) {
	log := filepath.Join(t.TempDir(), "agentls.db-wal")
	require.NoError(t, os.WriteFile(log, []byte("the latest pages"), 0o600))
	assertRefusedAndLeftAlone(t, log, "is damaged")
}

func TestDamageThatShowsLaterEndsAllWriting(t *testing.T) {
	path := closedDatabase(t, "SELECT 1")
	damaged := content(t, path)
	page := bytes.Index(damaged, []byte("a needle")) / pageSize
	clear(damaged[page*pageSize:][:pageSize])
	require.NoError(t, os.WriteFile(path, damaged, 0o600))

	assert.ErrorContains(t, open(t, filepath.Dir(path)).Check(), "is damaged")
	s, err := Open(filepath.Dir(path))
	require.NoError(t, err)
	_, _, err = s.Items("a", "", 10)
	assert.ErrorContains(t, err, "is damaged")
	assert.ErrorContains(t, s.Save(record(state.Session{ID: "b"})), "is damaged")
	_, err = s.Load("a")
	assert.NoError(t, err, "what is whole can still be read")
	require.NoError(t, s.Close())
	assert.True(t, bytes.Equal(damaged, content(t, path)), "the file was changed")
}

func TestNoPromptIsAcceptedForADatabaseThatIsGone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed there")
	}
	s, prompt := open(t, t.TempDir()), record(state.Session{ID: "b"})
	prompt.Durable = true
	require.NoError(t, s.Save(prompt))
	require.NoError(t, s.Check())
	require.NoError(t, os.Rename(s.path, s.path+".old"))
	assert.ErrorContains(t, s.Save(prompt), "removed or replaced")
	require.NoError(t, os.Rename(closedDatabase(t, "SELECT 1"), s.path))
	assert.ErrorContains(t, s.Save(prompt), "removed or replaced")
}
