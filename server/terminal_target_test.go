package server_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestOutputThatAHostMissedIsNeverToldAsNone(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("confirm.input = 'auto'")
	model := bed.Model(scripted.List(proposal("true"), proposal("ls"), proposal("mak"), scripted.Say("Done."), scripted.Say("No fix.")))
	w := openWindow(bed, "")
	prompt := w.Send("go")
	for _, ended := range []api.CommandFinishedParams{
		{}, {OutputMissed: true, Output: "the end"}, {OutputMissed: true, ExitCode: 127},
	} {
		ended.TerminalID, ended.Command = "1", (<-w.typed).Text
		w.Editor.Notify(string(api.TerminalCommandFinished), ended)
	}
	w.AwaitIdle(prompt)
	w.Turn("/fix @terminal")

	told := func(i int) string { return model.Requests()[i].Last().Text }
	assert.Contains(t, told(1), "Exit code: 0. It printed nothing.")
	assert.Regexp(t, `(?s)the end.*may have missed the start`, told(2))
	assert.Contains(t, told(3), "Exit code: 127. The terminal did not capture its output")
	assert.Regexp(t, `(?s)exit code 127.*did not capture.*\$ mak\n\[The terminal did not capture`, told(4))
}

func TestATerminalThatReportsNothingIsNotWaitedForOrToldAsEmpty(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("confirm.input = 'auto'")
	model := bed.Model(scripted.List(proposal("make"), scripted.Use("read_terminal", scripted.Args{}), scripted.Say("Done.")))
	w := openWindow(bed, "")
	testbed.Call(w.Editor, api.TerminalRegister, api.RegisterParams{TerminalID: "1", SessionID: w.ID, Shell: "bash", Silent: true})
	w.Turn("build @terminal")
	for i, want := range []string{"No text was captured", "neither the exit code nor the output", "No text was captured"} {
		assert.Contains(t, model.Requests()[i].Last().Text, want)
	}
}

func TestRunReachesAShellThatHasOutlivedItsWindow(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	model := bed.Model(scripted.List(proposal("make"), proposal("make test"), scripted.Say("Done.")))
	before := openWindow(bed, "")
	prompt := before.Send("build")
	card := before.AwaitApproval()
	after := openWindow(bed, before.ID)
	before.Editor.Close()
	require.Eventually(t, func() bool {
		return len(testbed.Call(after.Editor, api.TermList, api.Aim{}).Terminals) == 1
	}, testbed.Patience, testbed.Patience/10000)

	after.Respond(card, state.Answer{OptionID: state.OptionRun})
	assert.Equal(t, "make", (<-after.typed).Text)
	after.finish("make", 0, "built")
	after.Await("the next card", func(now state.Snapshot) bool { return len(now.Approvals) == 1 && now.Approvals[0].ID != card.ID })
	after.Editor.Notify(string(api.TerminalClosed), api.TerminalParams{TerminalID: "1"})
	after.Respond(after.AwaitApproval(), state.Answer{OptionID: state.OptionRun})
	after.AwaitIdle(prompt)
	assert.Contains(t, model.Requests()[1].Last().Text, "built")
	assert.Contains(t, model.Requests()[2].Last().Text, "the terminal has been closed")
}

func TestAProposalPassesOverADelegatesTerminal(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("confirm.input = 'auto'")
	model := bed.Model(scripted.List(proposal("make"), scripted.Say("Done.")))
	w := openWindow(bed, "")
	w.Editor.Handle(string(api.TerminalRead), func(raw json.RawMessage) any { return api.ScreenResult{Text: string(raw)} })
	w.submit("?write the docs", 1)
	id := (<-w.opened).TerminalID
	testbed.Call(w.Editor, api.TerminalRegister, api.RegisterParams{TerminalID: id, SessionID: w.ID, Shell: "agentls", Busy: true})
	w.Editor.Notify(string(api.TerminalFocused), api.TerminalParams{TerminalID: id})

	prompt := w.Send("build what @terminal shows")
	assert.Equal(t, "1", (<-w.typed).TerminalID)
	w.finish("make", 0, "")
	w.AwaitIdle(prompt)
	assert.Regexp(t, `(?s)a bash terminal.*terminal shows.*`+id, model.Requests()[0].Last().Text)
}

func TestAFailureFollowsItsTerminalAndIsFixedOnce(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	gate := scripted.NewGate()
	model := bed.Model(scripted.List(scripted.Reply{Text: "No fix.", Gate: gate}, scripted.Say("No fix."), scripted.Say("No fix.")))
	w := openWindow(bed, "")
	failure := w.finish("mak", 127, "not found")
	next := w.Editor.NewSession(api.NewParams{})
	for _, sessionID := range []string{"", next.ID} { // A host may be between sessions for a moment.
		testbed.Call(w.Editor, api.TerminalRegister, api.RegisterParams{TerminalID: "1", SessionID: sessionID, Shell: "bash"})
	}
	assert.Nil(t, w.State().Session.Failure)
	assert.Equal(t, failure, next.State().Session.Failure)

	first := next.Send("/fix")
	assert.Equal(t, first, next.Send("/fix"))
	hinted := next.Send("/fix try make")
	gate.Release()
	next.AwaitIdle(hinted)
	assert.Len(t, model.Requests(), 2)
	next.Turn("/fix")
	assert.Len(t, model.Requests(), 3)
}
