package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/checkpoint"
	"agentls/session/state"
)

func TestTheJournalStaysWithinItsBounds(t *testing.T) {
	s, err := Open(t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Save(session.Batch{Record: session.Record{Session: state.Session{ID: "s", UpdatedAt: time.Now().UnixMilli()}}}))
	file := checkpoint.Version{Kind: checkpoint.File}
	old, recent := file.With([]byte("old...")), file.With([]byte("recent"))
	require.NoError(t, s.AddEntries("s", []session.Entry{
		{TurnID: "t", Change: checkpoint.Change{Before: old}}, {TurnID: "t", Change: checkpoint.Change{Before: recent}},
	}))

	require.NoError(t, s.write(false, func(q *script) {
		q.exec("UPDATE contents SET used_at = used_at - 1000 WHERE digest = ?", old.Digest)
		q.trimJournal(10, time.Now().Add(-time.Hour))
	}))
	_, err = s.Content("s", old.Digest)
	assert.Equal(t, state.ReasonNoCheckpoint.Errorf("its checkpoint is no longer kept"), err)
	content, err := s.Content("s", recent.Digest)
	require.NoError(t, err)
	assert.Equal(t, "recent", string(content))

	require.NoError(t, s.write(false, func(q *script) { q.trimJournal(10, time.Now().Add(time.Hour)) }))
	_, err = s.Content("s", recent.Digest)
	require.Error(t, err)
	gaps, err := s.Gaps("s")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"t": "it is no longer kept"}, gaps)
}
