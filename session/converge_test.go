package session_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
)

func TestClientsConvergeOnTheSnapshot(t *testing.T) {
	w := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		thought := turn.Stream(state.ItemReasoning)
		for range 3 {
			thought.Write("hm ")
		}
		if _, err := turn.Steer(); err != nil {
			return err
		}
		return askToRun(ctx, turn)
	})
	rapid.Check(t, func(t *rapid.T) {
		first := w.create()
		windows := []*window{first, w.attach(first.ID()), w.attach(first.ID())}
		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			i := rapid.IntRange(0, len(windows)-1).Draw(t, "client")
			v := windows[i]
			switch step := rapid.SampledFrom([]string{"type", "queue", "steer", "answer", "cancel", "takeBack", "read", "stall", "reconnect"}).Draw(t, "step"); step {
			case "type":
				v.write(rapid.String().Draw(t, "text"))
			case "queue", "steer":
				_, err := v.trySubmit(session.Prompt{Text: "make", Delivery: state.Delivery(step)})
				require.NoError(t, err)
			case "answer":
				for _, approval := range v.view.Approvals {
					if err := v.Respond(approval.ID, state.Answer{OptionID: state.OptionAllow}); err != nil {
						require.Equal(t, problem.ApprovalClosed, reason(err))
					}
				}
			case "cancel":
				v.Cancel()
			case "takeBack":
				v.TakeBack("")
			case "read":
				v.catchUp()
			case "stall":
				v.subscription.FallBehind()
			case "reconnect":
				windows[i] = w.attach(v.ID())
				v.subscription.Close()
			}
		}
		windows[0].Cancel()
		windows[0].awaitIdle()

		fresh := w.attach(first.ID())
		for _, v := range append(windows, fresh) {
			got := v.catchUp()
			require.Equal(t, transcript(fresh.view), transcript(got))
			require.Equal(t, fresh.view.Session, got.Session)
			require.Equal(t, fresh.view.Draft, got.Draft)
			require.Equal(t, fresh.view.Seq, got.Seq)
			require.Empty(t, got.Approvals)
			v.subscription.Close()
		}
		reopened := w.attach(first.ID())
		defer reopened.subscription.Close()
		require.Equal(t, transcript(fresh.view), transcript(reopened.view))
		require.Equal(t, fresh.view.Draft.Text, reopened.view.Draft.Text)
	})
}

func TestAClientThatLagsGetsASnapshot(t *testing.T) {
	w := newWorld(t, askToRun)
	busy := w.create()
	stalled := w.attach(busy.ID())
	busy.submit("make")
	approval := busy.awaitApproval()
	for i := range 10 {
		busy.write(strings.Repeat("x", 1<<20+i))
		busy.catchUp()
	}

	assert.Equal(t, []state.Approval{approval}, stalled.catchUp().Approvals)
	require.Len(t, stalled.changes, 1)
	assert.Equal(t, state.ChangeSnapshot, stalled.changes[0].Type)
	assert.Equal(t, busy.view.Draft.Version, stalled.view.Draft.Version)
}

func TestKeptAttachmentsDoNotTravelBackToTheWriter(t *testing.T) {
	w := newWorld(t, echo)
	writer := w.create()
	other := w.attach(writer.ID())
	attached := []state.Attachment{{Kind: state.AttachmentSelection, Text: "large"}}
	_, err := writer.UpdateDraft(writer.client, 1, state.Draft{Attachments: attached}, false)
	require.NoError(t, err)
	_, err = writer.UpdateDraft(writer.client, 2, state.Draft{Text: "a", Version: 1}, true)
	require.NoError(t, err)

	want := state.Draft{Text: "a", Attachments: attached, Version: 2}
	assert.Equal(t, want, writer.catchUp().Draft)
	assert.Empty(t, writer.changes[len(writer.changes)-1].Draft.Attachments)
	other.catchUp()
	assert.Equal(t, state.Change{Type: state.ChangeDraft, Draft: &want}, other.changes[len(other.changes)-1])
}

func TestDisplacedTextGoesIntoTheHistory(t *testing.T) {
	w := newWorld(t, echo)
	a := w.create()
	b := w.attach(a.ID())
	a.write("seen by b")
	b.catchUp()
	b.write("not seen by a")
	a.write("also unseen")
	a.write("a's own rewrite")
	b.submit("sent")

	history, err := a.PromptHistory("", false, 0)
	require.NoError(t, err)
	assert.Equal(t, []string{"sent", "a's own rewrite", "not seen by a"}, history)
}

func TestUpdatesResentWithASubmitDoNotBringItsTextBack(t *testing.T) {
	w := newWorld(t, echo)
	id := w.create().ID()
	for range 2 {
		v := w.attach(id)
		v.write("hell")
		_, err := v.trySubmit(session.Prompt{Text: "hello", MessageID: "m"})
		require.NoError(t, err)
		assert.Empty(t, v.awaitIdle().Draft.Text)
		assert.Len(t, v.view.Items, 2)
	}
}
