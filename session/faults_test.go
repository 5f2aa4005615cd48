package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
)

func TestASessionGoesOnIfItCannotBeDeleted(t *testing.T) {
	w := newWorld(t, echo)
	v := w.create()
	w.store.full.Store(true)
	require.ErrorContains(t, v.Delete(v.client), "the disk is full")
	w.store.full.Store(false)
	assert.Equal(t, "still here", v.turn("still here"))
}

func TestStopHandsPromptsBackOnAFullDisk(t *testing.T) {
	w := newWorld(t, askToRun)
	v := w.create()
	v.submit("make")
	v.awaitApproval()
	v.submit("queued")
	v.write("/stop")
	w.store.full.Store(true)
	v.submit("/stop")
	assert.Equal(t, "queued", v.awaitIdle().Draft.Text)
}

func TestACommandThatLostItsReceiptMakesNoSecondSession(t *testing.T) {
	for _, text := range []string{"/fork", "&task"} {
		w := newWorld(t, echo)
		v := w.create()
		v.turn("first")
		w.store.fullFor.Store(v.ID()) // To the store, that is a kill just before the receipt.
		_, err := v.trySubmit(session.Prompt{Text: text, MessageID: "m"})
		require.Error(t, err)
		w.store.fullFor.Store("")
		_, err = v.trySubmit(session.Prompt{Text: text, MessageID: "m"})
		require.NoError(t, err)

		listed, err := w.List(session.Filter{})
		require.NoError(t, err)
		require.Len(t, listed, 2, text)
		for _, info := range listed {
			if info.ID != v.ID() {
				assert.Len(t, w.attach(info.ID).awaitIdle().Items, 2, "%s has one prompt and its reply", text)
			}
		}
	}
}
