package diagnose

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// part ends the agent's work, and returns what the model and the person are told.
func (r *rig) part() (note string, notices []string, took time.Duration) {
	start := time.Now()
	note = r.Parting(r.t.Context(), func(text string) { notices = append(notices, text) })
	return note, notices, time.Since(start)
}

func TestTheEndOfATurn(t *testing.T) {
	const unchecked = "The agent's edits are not fully checked for errors: "
	late := func(t *testing.T) (_ *rig, resume func()) {
		r := newRig(t, "a.py", "")
		r.apply(r.plan("a.py", "use f\n"))
		resume = r.stall()
		require.Contains(t, r.next(), partial)
		return r, resume
	}
	inBubble(t, "waits for a server that is late", func(t *testing.T) {
		r, resume := late(t)
		time.AfterFunc(20*time.Second, resume)
		note, notices, took := r.part()
		assert.Equal(t, "New errors after your earlier edits:\na.py:1: error: no f", note)
		assert.Equal(t, []string{"After the agent's edits: 1 new error\na.py:1: no f"}, notices)
		assert.Equal(t, 20*time.Second, took)
	})
	inBubble(t, "keeps a person waiting briefly, and once", func(t *testing.T) {
		r, resume := late(t)
		defer resume()
		r.Attended = true
		note, notices, took := r.part()
		assert.Empty(t, note)
		assert.Equal(t, []string{unchecked + "the language server has not answered yet."}, notices)
		assert.Equal(t, attendedWait+confirmWait, took)
		_, notices, took = r.part()
		assert.Empty(t, notices)
		assert.Zero(t, took)
	})
	inBubble(t, "tells what one server has found while another lags", func(t *testing.T) {
		r := newRig(t, "a.py", "", "b.ts", "")
		r.lagging = ".ts"
		r.apply(r.plan("a.py", "use f\n"), r.plan("b.ts", "x"))
		r.pursue(r.Memory.take())
		note, _, _ := r.part()
		assert.Equal(t, "New errors after your earlier edits:\na.py:1: error: no f", note)
	})
	inBubble(t, "tells of a server that keeps crashing", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		r.crashed = true
		r.Reported(r.plan("a.py", "use f\n"))
		note, notices, _ := r.part()
		assert.Empty(t, note)
		assert.Equal(t, []string{unchecked + "it crashed."}, notices)
	})
	inBubble(t, "says nothing of clean edits", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		r.apply(r.plan("a.py", "def f\n"))
		note, notices, _ := r.part()
		assert.Empty(t, note)
		assert.Empty(t, notices)
	})
	inBubble(t, "does not send an agent back for ever", func(t *testing.T) {
		r := newRig(t, "a.py", "")
		for i := range maxReminders + 1 {
			r.apply(r.plan("a.py", fmt.Sprintf("use f%d\n", i)))
			note, notices, _ := r.part()
			assert.Equal(t, i < maxReminders, note != "")
			assert.Contains(t, notices[0], fmt.Sprintf("no f%d", i))
		}
	})
}
