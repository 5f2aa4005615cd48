package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostedTurnIsUndoneThoughTheAgentReportsNothing(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path("a.txt"), "old")
	w := r.open()
	first := w.turn("id")
	w.turn("overwrite " + r.path("a.txt"))
	changes, err := w.Changes(w.client)
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, []string{"old", "new"}, []string{changes[0].Before, changes[0].After})

	wait, err := w.Undo(w.client)
	require.NoError(t, err)
	_, err = wait()
	require.NoError(t, err)
	assert.Equal(t, "old", r.read("a.txt"))
	assert.NotEqual(t, first, w.turn("id"), "the agent's own conversation remembers the turn")
}
