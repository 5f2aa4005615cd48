package tasks

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"agentls/session/client"
	"agentls/session/state"
)

func TestAWatcherThatFallsSilentCountsAsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, phone := newWorld(), &client.Client{}
		w.Watch(phone, Attention{AwayIn: time.Minute}, func() {})
		w.start("one", true).ask("Run make")
		assert.Empty(t, w.after(50*time.Second))
		w.Watch(phone, Attention{AwayIn: time.Minute}, func() {})
		assert.Empty(t, w.after(time.Minute), "it was renewed")
		assert.Equal(t, []string{"“one” needs your answer: Run make"}, w.after(absence))

		w.Watch(phone, Attention{AwayIn: time.Minute}, func() {})
		w.Watch(phone, Attention{}, func() {})
		w.start("two", true).ask("Run ls")
		assert.Empty(t, w.after(time.Hour), "a later call replaces the time too")
	})
}

func TestEveryWatcherHearsWhenATaskAsksItsNextQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, phone := newWorld(), &client.Client{}
		f := w.start("one", true)
		f.ask("Run make")
		f.ask("Run ls")
		w.Watch(phone, Attention{}, func() {})
		f.change(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: "Run make"})
		summary, _ := w.Take(phone)
		assert.Equal(t, &state.TaskSummary{Waiting: []string{"one"}}, summary)
		w.after(time.Minute)
	})
}
