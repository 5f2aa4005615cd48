package e2e_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func awaitDraft(s *testbed.Session, text string) state.Draft {
	return s.Await("the draft "+text, func(now state.Snapshot) bool { return now.Draft.Text == text }).Draft
}

func TestADraftReachesEveryClient(t *testing.T) {
	w := newWorld(t)
	writer := w.session()
	reader := w.Editor().Attach(writer.ID)
	files := []state.Attachment{{Kind: state.AttachmentFile, Path: "a.go"}}
	result := testbed.Call(writer.Editor, api.DraftUpdate, api.DraftParams{
		SessionID: writer.ID, DraftSeq: 1, Text: "é漢字", Cursor: new(5), Attachments: files,
	})

	want := state.Draft{Text: "é漢字", Cursor: 5, Attachments: files, Version: result.Version}
	assert.Equal(t, want, awaitDraft(reader, "é漢字"))
	assert.Equal(t, []state.Change{{Type: state.ChangeDraft, Draft: &want}}, reader.Changes())
	assert.Equal(t, []state.Change{{Type: state.ChangeDraft, Draft: &want, Own: true}}, writer.Changes())
	assert.Equal(t, want, w.Editor().Attach(writer.ID).State().Draft)
}

func TestALateUpdateCannotBringSentTextBack(t *testing.T) {
	s := newWorld(t, say("ok")).session()
	draft(s, 1, "hel")
	sent := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "hello", DraftSeq: new(int64(3))})
	cleared := s.AwaitIdle(sent.ItemID).Draft
	require.Empty(t, cleared.Text)

	assert.Equal(t, cleared.Version, draft(s, 2, "hell"))
	assert.Equal(t, cleared.Version, draft(s, 3, "hello"))
	assert.Equal(t, cleared, s.State().Draft)
	assert.Greater(t, draft(s, 4, "next"), cleared.Version)
}

func TestDraftSeqCountsPerConnectionAndSession(t *testing.T) {
	w := newWorld(t)
	first := w.session()
	draft(first, 50, "first")
	sibling := first.Editor.NewSession(api.NewParams{})
	draft(sibling, 1, "sibling")
	draft(w.Editor().Attach(first.ID), 1, "second")
	awaitDraft(first, "second")
	assert.Equal(t, "sibling", sibling.State().Draft.Text)
}

func TestDisplacedTextGoesIntoTheHistory(t *testing.T) {
	w := newWorld(t)
	alice := w.session()
	bob := w.Editor().Attach(alice.ID)
	overwrite := func(seq int64, text string, base int64) {
		testbed.Call(bob.Editor, api.DraftUpdate, api.DraftParams{SessionID: bob.ID, DraftSeq: seq, Text: text, BaseVersion: &base})
	}
	seen := draft(alice, 1, "seen and replaced")
	overwrite(1, "bob's", seen)
	assert.Empty(t, history(bob))

	draft(alice, 2, "bob's, and never seen")
	overwrite(2, "bob's again", seen+1)
	awaitDraft(alice, "bob's again")
	assert.Equal(t, []string{"bob's, and never seen"}, history(bob))
}

func TestSendGuard(t *testing.T) {
	w := newWorld(t, say("one"), say("two"), say("three"))
	s := w.session()
	draft(s, 1, "half a thought")
	assert.Equal(t, problem.DraftNotEmpty, testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "x"}).Reason)
	assertFails(t, w.Run("send", "--session", s.ID, "x"), 1, "draft", "--force")
	assertFails(t, w.Run("run", "--session", s.ID, "x"), 1, "draft", "--force")
	assert.Empty(t, s.State().Items)

	forced := decode[state.Sent](t, w.Run("send", "--session", s.ID, "--force", "--json", "forced").Stdout)
	assert.Equal(t, "half a thought", s.AwaitIdle(forced.ItemID).Draft.Text)

	draft(s, 2, "")
	assert.Equal(t, testbed.Result{}, w.Pipe("from stdin\n", "send", "-c"))
	awaitText(t, s, "two")
	assert.Equal(t, "from stdin", w.told())
}

func TestAResentPromptAddsNothing(t *testing.T) {
	w := newWorld(t, say("once"))
	s := w.session()
	prompt := api.SendParams{SessionID: s.ID, Text: "hi", MessageID: "m1", DraftSeq: new(int64(1))}
	sent := testbed.Call(s.Editor, api.ChatSend, prompt)
	s.AwaitIdle(sent.ItemID)
	draft(s, 2, "typed since")
	assert.Equal(t, sent, testbed.Call(s.Editor, api.ChatSend, prompt))

	require.Zero(t, w.Run("daemon", "stop").Code)
	s = w.Editor().Attach(s.ID)
	assert.Equal(t, sent, testbed.Call(s.Editor, api.ChatSend, prompt))
	assert.Equal(t, []string{"user done: hi", "assistant done: once"}, outline(s.State()))
	assert.Equal(t, "typed since", s.State().Draft.Text)

	prompt.ReceiptOnly = true
	assert.Equal(t, sent, testbed.Call(s.Editor, api.ChatSend, prompt))
	prompt.Text, prompt.MessageID, prompt.DraftSeq = "/rename late", "m2", new(int64(2))
	assert.Equal(t, problem.Conflict, testbed.Refused(s.Editor, api.ChatSend, prompt).Reason)
	assert.Equal(t, "hi", s.State().Session.Title)

	prompt.ReceiptOnly, prompt.Force = false, true
	testbed.Call(s.Editor, api.ChatSend, prompt)
	assert.Equal(t, "late", s.State().Session.Title)
	assert.Equal(t, "typed since", s.State().Draft.Text)
}

func TestADraftReachesTheDiskUnasked(t *testing.T) {
	w := newWorld(t)
	s := w.session()
	draft(s, 1, "half a thought")
	require.Eventually(t, func() bool { return len(w.grep("half a thought")) > 0 }, testbed.Patience, 10*time.Millisecond)
	draft(s, 1, "ignored, but answered only once the write has ended")
	w.killDaemon()
	s.Editor.Exited()
	assert.Equal(t, "half a thought", w.Editor().Attach(s.ID).State().Draft.Text)
}

func TestTheGoClientCarriesOnAcrossAKilledDaemon(t *testing.T) {
	w := newWorld(t, say("answered"))
	s := w.session()
	client, err := conn.Start(conn.Options{Server: "'" + testbed.Binary(t) + "' serve", Cwd: w.Dir, Env: w.Env})
	require.NoError(t, err)
	defer client.Close()
	var view state.Snapshot
	var composer *conn.Composer
	until := func(holds func() bool) {
		for deadline := time.After(testbed.Patience); !holds(); {
			select {
			case event := <-client.Events():
				switch event := event.(type) {
				case conn.Callback:
					event()
				case conn.Attached:
					view, composer = event.Snapshot, event.Composer
				case conn.Updated:
					view.Reduce(event.Update)
					composer.Receive(event.Update)
				}
			case <-deadline:
				t.Fatalf("gave up in %+v", view)
			}
		}
	}
	client.Open(conn.Target{SessionID: s.ID}, func(err error) { t.Fatal(err) })
	until(func() bool { return composer != nil })

	w.killDaemon()
	composer.Submit(api.SendParams{Text: "into the void"}, func(_ state.Sent, _ state.Unsent, err error) { assert.NoError(t, err) })
	composer.Edit(state.Draft{Text: "and more"})
	until(func() bool { return len(view.Items) == 2 && !last(view).Open() && view.Draft.Text == "and more" })
	assert.Equal(t, []string{"user done: into the void", "assistant done: answered"}, outline(view))
}
