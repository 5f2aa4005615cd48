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

func TestAWatcherThatComesBackHearsWhatHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, done := newWorld(), Ending{Status: state.ItemDone}
		missed := func(since *int64) (ids []string) {
			phone := &client.Client{}
			for range 2 {
				w.Watch(phone, Attention{Since: since}, func() {})
			}
			_, events := w.Take(phone)
			for _, event := range events {
				ids = append(ids, event.SessionID+" "+string(event.Kind))
			}
			return ids
		}
		w.start("known", true).end(done)
		since := w.Watch(&client.Client{}, Attention{}, func() {}).LastEnd
		for _, title := range []string{"twice", "busy", "once"} {
			w.start(title, true).end(done)
		}
		w.start("twice", true).end(Ending{Status: state.ItemFailed, Why: "no key"})
		w.start("busy", true).ask("Run make")
		assert.Equal(t, []string{"once done", "twice failed"}, missed(&since))
		assert.Empty(t, missed(nil))
		w.after(time.Minute)
	})
}

func TestAFailureIsListedUnlessSomebodyLooksAtItsSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for away, want := range map[bool]state.TaskState{true: state.TaskFailed, false: state.TaskDone} {
			w, editor := newWorld(), &client.Client{}
			w.Watch(&client.Client{Browser: true}, Attention{Rows: true}, func() {})
			w.Watch(editor, Attention{Away: away}, func() {})
			f := w.start("one", true)
			f.viewers = []*client.Client{editor}
			f.end(Ending{Status: state.ItemFailed, Why: "no key"})
			task, _ := w.Find("one")
			assert.Equal(t, want, task.State)
			w.after(time.Minute)
		}
	})
}
