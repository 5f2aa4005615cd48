package session_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

func TestQueuedPromptsStandWhereTheModelSawThem(t *testing.T) {
	proceed := make(chan struct{})
	w := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		<-proceed
		for more := true; more; {
			require.NoError(t, echo(ctx, turn))
			more, _ = turn.Steer()
		}
		return nil
	})
	v := w.create()
	v.submit("first")
	v.submit("queued")
	_, err := v.trySubmit(session.Prompt{Text: "steering", Delivery: state.DeliverySteer})
	require.NoError(t, err)
	close(proceed)

	want := []string{
		"user done: first", "assistant done: first", "user done: steering", "assistant done: steering",
		"user done: queued", "assistant done: queued",
	}
	assert.Equal(t, want, transcript(v.awaitIdle()))
	w.Close()
	assert.Equal(t, want, transcript(openWorld(t, w.dir, w.cwd, echo).attach(v.ID()).view))
}

func TestAPromptAfterCancelGetsATurnOfItsOwn(t *testing.T) {
	proceed := make(chan struct{})
	v := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		<-proceed
		if steered, _ := turn.Steer(); steered || ctx.Err() != nil {
			return ctx.Err()
		}
		return echo(ctx, turn)
	}).create()
	v.submit("first")
	v.submit("queued")
	assert.Equal(t, []string{"queued"}, v.Cancel().Prompts)
	_, err := v.trySubmit(session.Prompt{Text: "instead", Delivery: state.DeliverySteer})
	require.NoError(t, err)
	close(proceed)

	assert.Equal(t, []string{"user done: first", "notice cancelled: Cancelled", "user done: instead", "assistant done: instead"},
		transcript(v.awaitIdle()))
}

func TestACrashLeavesAWholeSession(t *testing.T) {
	recorded := make(chan struct{})
	w := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		turn.StartTool(state.Tool{Name: "shell"})
		require.NoError(t, turn.Record(
			history.Message{Role: history.RoleAssistant, Calls: []history.Call{{ID: "a"}, {ID: "b"}}},
			history.Message{Role: history.RoleTool, CallID: "a"}))
		close(recorded)
		<-ctx.Done()
		return nil
	})
	v := w.create()
	v.submit("first")
	<-recorded
	v.submit("queued")
	w.store.full.Store(true) // From here on, the disk hears nothing.
	w.Close()

	after := openWorld(t, w.dir, w.cwd, func(_ context.Context, turn *session.Turn) error {
		var shape []string
		for _, message := range turn.History() {
			shape = append(shape, string(message.Role)+message.CallID)
		}
		return say(turn, strings.Join(shape, " "))
	})
	listed, err := after.List(session.Filter{})
	require.NoError(t, err)
	assert.Equal(t, state.SessionIdle, listed[0].Status)
	v = after.attach(v.ID())
	assert.Equal(t, []string{
		"user done: first", "tool failed: ",
		"notice failed: the turn was interrupted because the server stopped; /retry goes on from here",
	}, transcript(v.view))
	assert.Equal(t, "queued", v.view.Draft.Text, "the model never got it")
	assert.Equal(t, "user assistant toola toolb user", v.turn("go on"))
}

func TestAFullDiskRefusesThePromptAndKeepsTheDraft(t *testing.T) {
	w := newWorld(t, echo)
	v := w.create()
	v.write("precious")
	w.store.full.Store(true)
	_, err := v.trySubmit(session.Prompt{Text: "precious", MessageID: "m"})
	require.ErrorContains(t, err, "the disk is full")
	v.await(func(s state.Snapshot) bool { return len(s.Items) > 0 })
	assert.Equal(t, []string{"notice failed: the disk is full"}, transcript(v.view))
	assert.Equal(t, "precious", v.view.Draft.Text)

	w.store.full.Store(false)
	_, err = v.trySubmit(session.Prompt{Text: "precious", MessageID: "m"})
	require.NoError(t, err)
	assert.Contains(t, transcript(v.awaitIdle()), "assistant done: precious")
}

func TestAppendsAreCoalescedAndLiveOutputIsBounded(t *testing.T) {
	v := newWorld(t, func(_ context.Context, turn *session.Turn) error {
		reply := turn.Stream(state.ItemAssistant)
		for range 20_000 {
			reply.Write("é")
		}
		run := turn.StartTool(state.Tool{})
		run.Output(strings.Repeat("é", 100_000) + "end")
		return nil
	}).create()
	v.submit("go")
	items := v.awaitIdle().Items
	assert.Equal(t, strings.Repeat("é", 20_000), items[1].Text)
	assert.Less(t, len(v.changes), 2_000)
	assert.Equal(t, "…"+strings.Repeat("é", (32<<10-4)/2)+"end", items[2].Text)
}

func TestALongTranscriptPagesBackWhole(t *testing.T) {
	const replies = 700
	w := newWorld(t, func(_ context.Context, turn *session.Turn) error {
		for i := range replies {
			require.NoError(t, say(turn, fmt.Sprint(i)))
		}
		return nil
	})
	first := w.create()
	first.turn("go")

	v := w.attach(first.ID())
	assert.Len(t, v.view.Items, 200)
	for items, more := v.view.Items, v.view.HasMore; more; {
		var err error
		items, more, err = v.Items(items[0].ID, 150)
		require.NoError(t, err)
		v.view.Items = append(items, v.view.Items...)
	}
	assert.Len(t, v.view.Items, replies+1)
	assert.Equal(t, first.view.Items, v.view.Items)

	_, all, err := v.Attach(v.client, 5000, func() {})
	require.NoError(t, err)
	assert.Equal(t, first.view.Items, all.Items)
	assert.False(t, all.HasMore)
}

func TestAttachmentsReachTheModel(t *testing.T) {
	w := newWorld(t, echo)
	outside := t.TempDir() + "/outside.txt"
	for path, content := range map[string]string{
		w.cwd + "/a b.txt": "\uFEFFone\r\ntwo\r\n", w.cwd + "/.env": "SECRET", w.cwd + "/lines": "1\n2\n3\n", outside: "far",
		w.dir + "/.config/agentls/config.toml": "[permissions]\ndeny = ['read(**/.env)']",
	} {
		require.NoError(t, os.MkdirAll(path[:strings.LastIndex(path, "/")], 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	v := w.create()

	assert.Equal(t, "Attached a b.txt:\n```\none\ntwo\n```\n\nsee @\"a b.txt\", @nobody", v.turn(`see @"a b.txt", @nobody`))
	assert.NotContains(t, v.turn("see @.env."), "SECRET")
	assert.Contains(t, v.turn("see @"+outside), "far")

	_, err := v.Send(v.client, session.Prompt{Text: "piped @" + outside, Attachments: []state.Attachment{
		{Kind: state.AttachmentSelection, Path: "lines", StartLine: 2, EndLine: 9},
	}})
	require.NoError(t, err)
	items := v.awaitIdle().Items
	assert.Equal(t, "Attached lines, lines 2-3:\n```\n2\n3\n```\n\npiped @"+outside, items[len(items)-1].Text)
}

func TestAPromptThatBrokenSettingsStoppedStaysInTheHistory(t *testing.T) {
	v := newWorld(t, func(_ context.Context, turn *session.Turn) error { return say(turn, turn.History()[0].Text) }).create()
	working := v.client.Env
	v.reconnect(append(environ.Env{"AGENTLS_MODE=yolo"}, working...))
	assert.Contains(t, v.turn("fix the tests"), "yolo")
	v.reconnect(working)
	assert.Equal(t, "fix the tests", v.turn("try again"))
}

func TestDiscardTakesBackWhatWasClosedToo(t *testing.T) {
	v := newWorld(t, func(_ context.Context, turn *session.Turn) error {
		thought := turn.Stream(state.ItemReasoning)
		thought.Write("first")
		thought.Close()
		thought.Write("more")
		thought.Discard()
		thought.Write("second")
		return nil
	}).create()
	v.turn("go")
	assert.Equal(t, []string{"user done: go", "reasoning done: second"}, transcript(v.view))
}

func TestABlankCommandIsRefused(t *testing.T) {
	v := newWorld(t, echo).create()
	_, err := v.RunShell(v.client, " \n")
	assert.Equal(t, problem.InvalidParams, reason(err))
}

func TestTheQueueHasLimits(t *testing.T) {
	w := newWorld(t, askToRun)
	v := w.create()
	v.submit("make")
	v.submit("queued")
	largest := session.Prompt{Text: strings.Repeat("x", 8<<20), Attachments: []state.Attachment{{Text: strings.Repeat("x", 24<<20)}}}
	_, err := v.trySubmit(largest)
	assert.ErrorContains(t, err, "over 32 MiB")
	for range 99 {
		v.submit("queued")
	}
	_, err = v.trySubmit(session.Prompt{Text: "one more"})
	assert.ErrorContains(t, err, "100 prompts are queued")
	assert.Len(t, v.Cancel().Prompts, 100)
}

func TestOnlyThePersonsCancelHasItsCause(t *testing.T) {
	started, causes := make(chan struct{}), make(chan error, 1)
	w := newWorld(t, func(ctx context.Context, _ *session.Turn) error {
		started <- struct{}{}
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return ctx.Err()
	})
	v := w.create()
	v.submit("go")
	<-started
	v.Cancel()
	assert.ErrorIs(t, <-causes, session.ErrCancelled)

	v.submit("go")
	<-started
	w.Close()
	assert.NotErrorIs(t, <-causes, session.ErrCancelled)
}
