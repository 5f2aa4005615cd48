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

func TestPromptsQueueBehindATurn(t *testing.T) {
	reply, gate := held("first")
	w := newWorld(t, reply, say("second"))
	s := w.session()
	s.Send("one")
	awaitText(t, s, "first")
	queued, regretted := s.Send("two"), s.Send("three")
	assert.Equal(t, []string{"user done: one", "assistant running: first", "user pending: two", "user pending: three"}, outline(s.State()))
	taken := testbed.Call(s.Editor, api.ChatTakeBack, api.TakeBackParams{SessionID: s.ID, ItemID: regretted})
	assert.Equal(t, []string{"three"}, taken.Prompts)

	gate.Release()
	assert.Equal(t, []string{"user done: one", "assistant done: first", "user done: two", "assistant done: second"}, outline(s.AwaitIdle(queued)))
}

func TestSteeringJoinsTheTurnAtItsNextStep(t *testing.T) {
	reply, gate := held("")
	reply.Calls = shell("true").Calls
	w := newWorld(t, reply, say("steered"))
	s := w.session("--mode", "auto")
	prompt := s.Send("one")
	await(t, gate.Reached())
	require.Zero(t, w.Run("send", "--session", s.ID, "--steer", "use tabs").Code)
	gate.Release()

	end := s.AwaitIdle(prompt)
	assert.Equal(t, []string{"user done: one", "tool done: true", "user done: use tabs", "assistant done: steered"}, outline(end))
	assert.Equal(t, end.Items[0].TurnID, last(end).TurnID)
	assert.Equal(t, "use tabs", w.told())
}

func TestCancelEndsProcessesAndReturnsTheQueue(t *testing.T) {
	w := newWorld(t, shell("sleep 600 & echo started; wait"), say("again"))
	s := w.session("--mode", "auto")
	prompt := s.Send("one")
	awaitText(t, s, "started")
	s.Send("two")
	s.Send("three")

	assert.Equal(t, []string{"two", "three"}, testbed.Call(s.Editor, api.ChatCancel, params(s)).Prompts)
	assert.Equal(t, []string{"user done: one", "tool cancelled: sleep 600 & echo started; wait", "notice cancelled: Cancelled"}, outline(s.AwaitIdle(prompt)))
	w.awaitGone("sleep 600")
	assert.Equal(t, []string{"three", "two", "one"}, history(s))
	assert.Equal(t, "again", last(s.Turn("go on")).Text, "the model refuses a call without a result")
	assert.JSONEq(t, `{"unsent": []}`, string(s.Editor.Request("chat/cancel", params(s)).Result))
}

func TestATurnOutlivesItsClient(t *testing.T) {
	w := newWorld(t, shell("touch made"), say("done"))
	s := w.session()
	prompt := s.Send("go")
	approval := s.AwaitApproval()
	draft(s, 1, "half-typed")
	s.Editor.Close()

	s = w.Editor().Attach(s.ID)
	assert.Equal(t, []state.Approval{approval}, s.State().Approvals)
	assert.Equal(t, state.SessionWaiting, s.State().Session.Status)
	s.Respond(approval, allow)
	assert.Equal(t, "half-typed", s.AwaitIdle(prompt).Draft.Text)
	assert.FileExists(t, w.Path("made"))
}

func TestAKilledDaemonLosesNoPromptAndRepeatsNothing(t *testing.T) {
	const command = "echo run >> runs; sleep 601 & echo started; wait"
	w := newWorld(t, shell(command), say("recovered"))
	s := w.session("--mode", "auto")
	s.Send("one")
	awaitText(t, s, "started")
	s.Send("queued")
	w.killDaemon()
	assert.NotZero(t, s.Editor.Exited().Code)
	w.awaitGone("sleep 601")

	s = w.Editor().Attach(s.ID)
	found := s.State()
	assert.Equal(t, state.SessionIdle, found.Session.Status)
	assert.Equal(t, []string{"user done: one", "tool failed: " + command}, outline(found)[:2])
	assert.Equal(t, "queued", found.Draft.Text)
	assert.Equal(t, state.ItemFailed, last(found).Status)
	assert.Contains(t, last(found).Text, "interrupted")
	assert.Equal(t, found.Items[0].TurnID, last(found).TurnID)
	assert.Len(t, w.model.Requests(), 1)

	draft(s, 1, "")
	assert.Equal(t, "recovered", last(s.Turn("go on")).Text)
	assert.Equal(t, "run\n", w.Read("runs"))
}

func TestASessionIsOpenInOneProcessAtATime(t *testing.T) {
	w := newWorld(t, say("by the daemon"), say("standalone"))
	s := w.session()
	s.Turn("one")
	alone := w.Editor("--standalone")
	assert.Equal(t, problem.SessionLocked, testbed.Refused(alone, api.SessionAttach, api.AttachParams{SessionID: s.ID}).Reason)
	assertFails(t, w.Run("run", "--standalone", "-c", "two"), 1, "--standalone")

	testbed.Call(s.Editor, api.SessionDetach, params(s))
	require.Zero(t, w.Run("daemon", "stop").Code)
	assert.Len(t, alone.Attach(s.ID).Turn("two").Items, 4)
	assert.Len(t, w.model.Requests()[1].Messages, 3, "the model's history came from the disk")
}

func TestATurnHasItsOwnClientsEnvironment(t *testing.T) {
	w := newWorld(t, shell("echo $FLAVOUR"), say("ok"))
	w.Setenv("FLAVOUR", "of-the-daemon")
	s := w.session("--mode", "auto")
	w.Setenv("FLAVOUR", "of-the-prompter")
	w.Editor().Attach(s.ID).Turn("go")
	assert.Contains(t, w.told(), "of-the-prompter")
}

func TestTheUsersOwnCommand(t *testing.T) {
	w := newWorld(t, say("seen"))
	s := w.session("--mode", "plan")
	ran := testbed.Call(s.Editor, api.TerminalRun, api.RunParams{SessionID: s.ID, Command: "echo $((6*7)); exit 3"})
	item := last(s.AwaitIdle(ran.ItemID))
	assert.Contains(t, item.Text, "42")
	assert.Equal(t, new(3), item.Tool.ExitCode)
	assert.Empty(t, w.model.Requests())

	sent := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "!touch typed", DraftSeq: new(int64(1))})
	s.AwaitIdle(sent.ItemID)
	assert.FileExists(t, w.Path("typed"))

	s.Turn("!touch from-a-program")
	assert.NoFileExists(t, w.Path("from-a-program"))
	assert.Contains(t, string(w.model.Requests()[0].Body), `42`)
}
