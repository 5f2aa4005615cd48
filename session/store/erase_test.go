package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/checkpoint"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/writer"
)

// markOf is in all that a session stores. Words end in it, since their index leaves out common beginnings.
func markOf(id int) string { return strings.Repeat(string(rune('a'+id)), 7) + "qz" }

// fill has sessions take turns at growing and shrinking their rows, so that these share pages and move between them.
func fill(t testing.TB, s *Store, sessions, steps int) {
	random := rand.New(rand.NewPCG(1, 2))
	for step := range steps {
		id := random.IntN(sessions)
		text := func() string {
			var words strings.Builder
			for range 1 + random.IntN(1<<random.IntN(10)) {
				fmt.Fprintf(&words, "%d%s ", random.IntN(5000), markOf(id))
			}
			return words.String()
		}
		batch := record(state.Session{ID: strconv.Itoa(id), Title: text()})
		batch.Record.Draft.Text, batch.DraftChanged = text(), true
		itemID := strconv.Itoa(random.IntN(steps / sessions))
		batch.Items = []state.Item{{ID: itemID, Kind: state.ItemUser, Status: state.ItemDone, Text: "common " + text()}}
		batch.Messages = []history.Message{{ID: int64(step + 1), Text: text()}}
		batch.Prompts = []session.PastPrompt{{Text: text()}}
		require.NoError(t, s.Save(batch))
		version := checkpoint.Version{Kind: checkpoint.File, Digest: strconv.Itoa(step), Content: []byte(text())}
		require.NoError(t, s.write(false, func(q *script) {
			q.keep(writer.Batch{SessionID: strconv.Itoa(id), Files: []writer.File{{Path: markOf(id), Version: version}}})
		}))
	}
}

func countIn(t *testing.T, dir, mark string) (count int) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		content, err := os.ReadFile(filepath.Join(dir, FileName+suffix))
		require.NoError(t, err)
		count += bytes.Count(content, []byte(mark))
	}
	return count
}

func TestADeletedSessionLeavesNoByteInABusyDatabase(t *testing.T) {
	const sessions = 8
	dir := t.TempDir()
	s := open(t, dir)
	open(t, dir) // Another process has it open too.
	fill(t, s, sessions, 600)
	last := strconv.Itoa(sessions - 1)
	kept, err := s.Messages(last)
	require.NoError(t, err)
	for id := range sessions {
		still, err := s.Messages(last)
		require.NoError(t, err)
		require.Equal(t, kept, still)
		found, err := s.List(session.Filter{Query: "common", Limit: sessions})
		require.NoError(t, err)
		require.Len(t, found, sessions-id)
		require.Positive(t, countIn(t, dir, markOf(id)))
		require.NoError(t, s.Delete(strconv.Itoa(id)))
		assert.Zero(t, countIn(t, dir, markOf(id)), "session %d", id)
		require.NoError(t, s.read(func(q *script) {
			require.Equal(t, []string{"ok"}, column[string](q, "PRAGMA integrity_check"))
		}))
	}
}

func TestAPrunedSessionLeavesNoByte(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	batch := record(state.Session{ID: "a"})
	batch.Record.Draft.Text, batch.DraftChanged = markOf(0), true
	require.NoError(t, s.Save(batch))
	batch.Record.Draft.Text = ""
	batch.Items = []state.Item{{ID: "1", Kind: state.ItemNotice, Text: markOf(0)}}
	require.NoError(t, s.Save(batch))
	require.Positive(t, countIn(t, dir, markOf(0)))
	open(t, dir)
	assert.Zero(t, countIn(t, dir, markOf(0)))
}

func BenchmarkSave(b *testing.B) {
	s, err := Open(b.TempDir())
	require.NoError(b, err)
	defer s.Close()
	fill(b, s, 1, b.N)
}

func BenchmarkDelete(b *testing.B) {
	s, err := Open(b.TempDir())
	require.NoError(b, err)
	defer s.Close()
	fill(b, s, 20, 10_000)
	for b.Loop() {
		batch := record(state.Session{ID: "gone"})
		batch.Items = []state.Item{{ID: "1", Kind: state.ItemUser, Status: state.ItemDone, Text: "a word"}}
		require.NoError(b, s.Save(batch))
		require.NoError(b, s.Delete("gone"))
	}
	info, err := os.Stat(s.path)
	require.NoError(b, err)
	b.ReportMetric(float64(info.Size()>>20), "MiB")
}
