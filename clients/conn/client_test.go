package conn

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session/state"
)

func TestCallsKeepTheirOrderAndNeverBlock(t *testing.T) {
	f := newFake(t, Options{})
	for i := range 1000 {
		Go(f.client, api.TerminalRun, api.RunParams{Command: strconv.Itoa(i)}, nil)
	}
	f.accept()
	for i := range 1000 {
		params, _ := expect(f, api.TerminalRun)
		require.Equal(t, strconv.Itoa(i), params.Command)
	}
}

func TestAnswersAndUpdatesComeInWireOrder(t *testing.T) {
	f := newFake(t, Options{})
	f.attach()
	var got error
	Go(f.client, api.ChatCancel, api.SessionParams{}, func(_ state.Unsent, err error) { got = err })
	_, reply := expect(f, api.ChatCancel)
	problem := problem.Problem{Reason: problem.Busy, Message: "later"}
	f.update("s", 1)
	reply(state.Unsent{}, &problem)
	f.update("s", 2)

	assert.EqualValues(t, 1, next[Updated](t, f.client).Update.Seq)
	assert.NoError(t, got)
	assert.EqualValues(t, 2, next[Updated](t, f.client).Update.Seq)
	assert.Equal(t, problem, got)
}

func TestANoteThatItsApprovalClosedOnIsReturned(t *testing.T) {
	f := newFake(t, Options{})
	composer := f.attach()
	receive := func(change state.Change) { composer.Receive(state.Update{Changes: []state.Change{change}}) }
	receive(state.Change{Type: state.ChangeApproval, Approval: &state.Approval{ID: "a"}})
	review := composer.Review("a")
	review.SetNote("not")
	review.SetNote("not this")
	sent, reply := expect(f, api.ApprovalReview)
	require.Equal(t, "not", *sent.Note)

	receive(state.Change{Type: state.ChangeReview, ApprovalID: "a", Review: &state.Review{Note: "not"}, Own: true})
	require.Equal(t, "not this", review.Shown().Note, "the echo overwrites nothing")
	receive(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: "a"})
	require.Equal(t, []string{"not this"}, composer.Returned().Prompts)

	reply(nil, nil)
	next[Callback](t, f.client)()
	_, reply = expect(f, api.ApprovalReview)
	reply(nil, &problem.Problem{Reason: problem.ApprovalClosed})
}

func TestReconnectionResendsOnlyWhatIsSafe(t *testing.T) {
	f := newFake(t, Options{})
	composer := f.attach()
	var sent state.Sent
	var cutOff error
	composer.Submit(api.SendParams{Text: "hi"}, func(result state.Sent, _ state.Unsent, _ error) { sent = result })
	Go(f.client, api.TerminalRun, api.RunParams{Command: "deploy"}, func(_ api.RunResult, err error) { cutOff = err })
	composer.Edit(state.Draft{Text: "next"})
	first, _ := expect(f, api.ChatSend)
	expect(f, api.TerminalRun)
	expect(f, api.DraftUpdate)
	require.NotEmpty(t, first.MessageID)

	f.crash()
	assert.Equal(t, Disconnected{Err: errGone, Retrying: true}, next[Disconnected](t, f.client))
	assert.Equal(t, errGone, cutOff)
	f.dials <- nil
	assert.True(t, next[Disconnected](t, f.client).Retrying)

	f.accept()
	attach, replyAttach := expect(f, api.SessionOpen)
	assert.Equal(t, "s", attach.SessionID)
	stale := opened("s")
	stale.Snapshot.Draft = state.Draft{Text: "h", Version: 1}
	replyAttach(stale, nil)
	next[Reconnected](t, f.client)
	update := next[Updated](t, f.client).Update
	assert.Equal(t, state.ChangeSnapshot, update.Changes[0].Type)
	_, replace := composer.Receive(update)
	assert.False(t, replace)

	again, reply := expect(f, api.ChatSend)
	assert.Equal(t, first, again)
	draft, _ := expect(f, api.DraftUpdate)
	assert.Equal(t, "next", draft.Text)
	reply(state.Sent{ItemID: "i"}, nil)
	next[Callback](t, f.client)
	assert.Equal(t, "i", sent.ItemID)
}

func TestALostSessionGivesWayToANewOne(t *testing.T) {
	f := newFake(t, Options{Mode: state.ModePlan})
	f.attach()
	f.crash()
	next[Disconnected](t, f.client)
	f.accept()
	params, reply := expect(f, api.SessionOpen)
	assert.Equal(t, api.NewParams{Cwd: "/work", Mode: state.ModePlan}, params.NewParams)
	assert.Equal(t, []problem.Reason{problem.SessionNotFound}, params.NewIf)
	assert.False(t, params.Configure, "the flags must not undo a mode that was chosen since")
	reply(opened("fresh"), nil)
	next[Reconnected](t, f.client)
	assert.Equal(t, "fresh", next[Attached](t, f.client).Snapshot.Session.ID)
}

func TestSwitchingLeavesTheOldSession(t *testing.T) {
	f := newFake(t, Options{})
	f.attach().Edit(state.Draft{Text: "old"})
	old, _ := expect(f, api.DraftUpdate)
	f.client.Open(Target{SessionID: "other"}, func(err error) { t.Error(err) })
	params, reply := expect(f, api.SessionOpen)
	assert.True(t, params.Only)
	reply(opened("other"), nil)
	f.update("s", 1)
	f.update("other", 2)

	next[Attached](t, f.client).Composer.Edit(state.Draft{Text: "new"})
	assert.Equal(t, "other", next[Updated](t, f.client).Update.SessionID)
	draft, _ := expect(f, api.DraftUpdate)
	assert.Equal(t, "other", draft.SessionID)
	assert.Greater(t, draft.DraftSeq, old.DraftSeq)
}

func TestCloseFlushesTheDraft(t *testing.T) {
	f := newFake(t, Options{})
	composer := f.attach()
	composer.Edit(state.Draft{Text: "a"})
	composer.Edit(state.Draft{Text: "ab"})
	_, reply := expect(f, api.DraftUpdate)
	reply(api.DraftResult{Version: 1}, nil)
	go f.client.Close()
	last, reply := expect(f, api.DraftUpdate)
	assert.Equal(t, "ab", last.Text)
	reply(api.DraftResult{Version: 2}, nil)
	<-f.client.done
}

func TestAServerThatNeverStartedIsTriedAgainOnlyByACall(t *testing.T) {
	f := newFake(t, Options{})
	var failure error
	f.client.Open(Target{}, func(err error) { failure = err })
	f.dials <- nil
	assert.Equal(t, Disconnected{Err: errGone}, next[Disconnected](t, f.client))
	next[Callback](t, f.client)
	assert.Equal(t, errGone, failure)

	Go(f.client, api.SessionList, api.ListParams{}, nil)
	f.accept()
	expect(f, api.SessionList)
}

func TestAnOversizedCallIsRefusedUnsent(t *testing.T) {
	f := newFake(t, Options{})
	f.attach()
	_, err := Call(t.Context(), f.client, api.ChatSend, api.SendParams{Text: strings.Repeat("x", rpc.MaxFrame), MessageID: "m"})
	assert.ErrorContains(t, err, "over the limit of 64 MiB")
}

func TestAPanicCleansUpFirst(t *testing.T) {
	c := &Client{done: make(chan struct{}), dial: func(context.Context) (transport, error) { panic("bug") }}
	cleaned := false
	c.OnPanic(func() { cleaned = true })
	assert.PanicsWithValue(t, "bug", func() { c.run(t.Context()) })
	assert.True(t, cleaned)
}
