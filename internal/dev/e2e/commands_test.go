package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func command(s *testbed.Session, text string) state.Sent {
	return testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text})
}

func TestCommandsThatAnswerInPlace(t *testing.T) {
	w := newWorld(t, say("first answer"), say("second answer"))
	s := w.session()
	s.Turn("remember this")
	help := last(s.Turn("/help")).Text
	for _, name := range []string{"/new", "/clear", "/sessions", "/rename", "/fork", "/model", "/mode", "/permissions", "/export", "/stop"} {
		assert.Contains(t, help, name)
	}
	assert.Equal(t, "A name", s.Turn("/rename A name").Session.Title)
	assert.Equal(t, state.ModePlan, s.Turn("/mode plan").Session.Mode)
	assert.Equal(t, "/mode ", command(s, "/mode").Pick)
	s.Turn("/export out.md")
	assert.Contains(t, w.Read("out.md"), "first answer")
	s.Turn("/clear")
	assert.Len(t, w.model.Requests(), 1, "no command asks the model")

	s.Turn("/usr/bin is a path")
	assert.NotContains(t, string(w.model.Requests()[1].Body), "remember this")
}

func TestAFailedCommandLeavesTheDraft(t *testing.T) {
	s := newWorld(t).session()
	draft(s, 1, "/hlep")
	fault := testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "/hlep", DraftSeq: new(int64(2))})
	assert.Equal(t, problem.UnknownCommand, fault.Reason)
	assert.Equal(t, "/hlep", s.State().Draft.Text)
}

func TestCommandsThatSwitchSessions(t *testing.T) {
	w := newWorld(t, say("shared"), say("forked"))
	s := w.session()
	s.Turn("one")
	assert.Empty(t, s.Editor.Attach(command(s, "/new").SwitchTo).State().Items)

	fork := s.Editor.Attach(command(s, "/fork").SwitchTo)
	assert.Equal(t, []string{"user done: one", "assistant done: shared", "user done: two", "assistant done: forked"}, outline(fork.Turn("two")))
	assert.Len(t, w.model.Requests()[1].Messages, 3)
	assert.Len(t, s.State().Items, 2)

	pick := command(s, "/sessions").Pick
	choices := testbed.Call(s.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: pick + "forked"}).Choices
	require.Len(t, choices, 1)
	assert.Equal(t, fork.ID, command(s, pick+choices[0].Text).SwitchTo)
}

func TestStopHandsTheQueueToTheDraft(t *testing.T) {
	reply, gate := held("working")
	s := newWorld(t, reply).session()
	prompt := s.Send("one")
	await(t, gate.Reached())
	s.Send("two")
	command(s, "/stop")
	assert.Equal(t, "two", s.AwaitIdle(prompt).Draft.Text)
}
