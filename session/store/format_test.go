package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func TestCallsFromFormat1GetTheFieldsThatClientsRead(t *testing.T) {
	want := []state.Tool{
		{Summary: "denied", Denied: true},
		{Summary: "/sessions abc", SessionID: "abc"},
		{Summary: "+3 -1, revised, not saved", Remark: "revised, not saved"},
		{Summary: "+3 -1"},
		{Summary: "2 files, 3 matches"},
	}
	s := open(t, t.TempDir())
	batch := record(state.Session{ID: "s"})
	for _, tool := range want {
		batch.Items = append(batch.Items, state.Item{ID: tool.Summary, Tool: &state.Tool{Summary: tool.Summary}})
	}
	require.NoError(t, s.Save(batch))
	require.NoError(t, s.write(false, func(q *script) { q.run(toolFields) }))

	items, _, err := s.Items("s", "", 10)
	require.NoError(t, err)
	var got []state.Tool
	for _, item := range items {
		got = append(got, *item.Tool)
	}
	assert.Equal(t, want, got)
}
