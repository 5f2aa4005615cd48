package server_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

const shellPid = 1 << 30

// window is a host with one terminal, which every window calls "1".
type window struct {
	*testbed.Session
	typed  chan api.TypeParams
	opened chan state.Opening
}

func openWindow(bed *testbed.Bed, sessionID string) window {
	editor := bed.Serve()
	editor.Initialize(testbed.Object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Terminals: true}}})
	w := window{typed: received(editor, api.TerminalSend), opened: received(editor, api.TerminalOpen)}
	if sessionID == "" {
		w.Session = editor.NewSession(api.NewParams{})
	} else {
		w.Session = editor.Attach(sessionID)
	}
	testbed.Call(editor, api.TerminalRegister, api.RegisterParams{TerminalID: "1", SessionID: w.ID, Shell: "/bin/bash", Cwd: bed.Dir, Pid: shellPid})
	return w
}

func received[P, R any](editor *testbed.Editor, method api.ServerRequest[P, R]) chan P {
	all := make(chan P, 8)
	editor.Handle(string(method), func(raw json.RawMessage) any {
		var params P
		_ = json.Unmarshal(raw, &params) // The test looks at what came of it.
		all <- params
		return nil
	})
	return all
}

// finish reports a command, and returns the failure that stands after it.
func (w window) finish(command string, exitCode int, output string) *state.Failure {
	w.Editor.Notify(string(api.TerminalCommandFinished), api.CommandFinishedParams{TerminalID: "1", Command: command, ExitCode: exitCode, Output: output})
	testbed.Call(w.Editor, api.SessionList, api.ListParams{})
	return w.State().Session.Failure
}

func (w window) submit(text string, draftSeq int64) {
	testbed.Call(w.Editor, api.ChatSend, api.SendParams{SessionID: w.ID, Text: text, DraftSeq: &draftSeq})
}

func proposal(command string) scripted.Reply {
	return scripted.Use("run_command_in_current_shell", scripted.Args{"summary": "Try this", "command": command})
}

func TestAFailureWaitsForFix(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Say("No fix: it is the network.")))
	bed.Setenv("DEPLOY_TOKEN", "plain-looking-words")
	bed.Write("src/a b.go", "")
	w := openWindow(bed, "")

	assert.Nil(t, w.finish("sleep 9", 130, ""))
	assert.NotNil(t, w.finish("false", 1, ""))
	assert.Nil(t, w.finish("true", 0, ""))
	assert.Equal(t, problem.NoTerminal, testbed.Refused(w.Editor, api.ChatSend, api.SendParams{SessionID: w.ID, Text: "/fix"}).Reason)

	output := strings.Repeat("noise\r\n", 200_000) + "\x1b[31msrc/a b.go:3:7: undefined: x\x1b[0m\r\ngone.go:1: no\r\nwith " + testbed.Key + " at the end"
	assert.Equal(t, &state.Failure{
		TerminalID: "1", Command: "deploy [redacted]", ExitCode: 2,
		Findings: []state.Finding{{Path: bed.Path("src/a b.go"), Line: 3, Column: 7, Message: "undefined: x"}},
	}, w.finish("deploy plain-looking-words", 2, output))
	assert.Empty(t, model.Requests())

	items := w.Turn("/fix try the proxy").Items
	assert.Equal(t, "No fix was proposed for the terminal", items[len(items)-1].Text)
	asked := model.Requests()[0].Last().Text
	assert.Less(t, len(asked), 20_000)
	for _, part := range []string{"deploy [redacted]", "with [redacted] at the end", "try the proxy"} {
		assert.Contains(t, asked, part)
	}
}

func TestAProposalReachesOnlyItsOwnIdleTerminal(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("mode = 'auto'")
	model := bed.Model(scripted.List(proposal("ls\x1b[201~"), proposal("make"), scripted.Say("Done.")))
	first := openWindow(bed, "")
	second := openWindow(bed, first.ID)
	first.finish("mak", 127, "")
	prompt := second.Send("/fix")

	card := second.AwaitApproval()
	assert.Contains(t, model.Requests()[1].Last().Text, "control character U+001B")
	assert.Equal(t, state.ApprovalTerminal, card.Kind)
	testbed.Call(second.Editor, api.SessionConfigure, api.ConfigureParams{SessionID: first.ID, Mode: state.ModeAuto})
	first.Editor.Notify(string(api.TerminalCommandStarted), api.CommandStartedParams{TerminalID: "1", Command: "vim"})
	first.Respond(card, state.Answer{OptionID: state.OptionRun})
	first.AwaitIdle(prompt)
	assert.Contains(t, model.Requests()[2].Last().Text, "a program is running")
	assert.Empty(t, first.typed)

	first.finish("vim", 0, "")
	id := testbed.Call(second.Editor, api.TermList, api.Aim{}).Terminals[0].ID
	call := second.Editor.Post(string(api.TermSend), api.TermSendParams{Aim: api.Aim{ID: id}, Text: "make", Run: true})
	first.Respond(first.AwaitApproval(), state.Answer{OptionID: state.OptionInsert})
	require.Nil(t, second.Editor.Reply(call).Error)
	assert.Equal(t, state.Typing{Clear: "\x05\x15", Text: "make"}, (<-first.typed).Typing)
	assert.Empty(t, second.typed)
}

func TestASuggestionNeedsConsentAndAnEmptyDraft(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("mode = 'auto'\nautofix.suggest = true\nconfirm.input = 'auto'")
	bed.Model(scripted.List(scripted.Use("shell", scripted.Args{"command": "touch x"}), proposal("make"), scripted.Say("Done.")))
	w := openWindow(bed, "")
	testbed.Call(w.Editor, api.DraftUpdate, api.DraftParams{SessionID: w.ID, DraftSeq: 1, Text: "typing"})
	w.finish("mak", 127, "")
	assert.Empty(t, w.State().Items)

	testbed.Call(w.Editor, api.DraftUpdate, api.DraftParams{SessionID: w.ID, DraftSeq: 2})
	w.finish("mak", 127, "")
	for _, kind := range []state.ApprovalKind{state.ApprovalCommand, state.ApprovalTerminal} {
		card := w.AwaitApproval()
		assert.Equal(t, kind, card.Kind)
		w.Respond(card, state.Answer{OptionID: state.OptionDeny})
	}
	assert.Empty(t, w.typed)
}

func TestConfirmBindsScriptsByTheOwnersSettings(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("mode = 'auto'\n[confirm]\ninput = 'auto'\ncreate = 'deny'")
	bed.Model(func(request scripted.Request) scripted.Reply {
		if request.Index > 0 {
			return scripted.Say("Done.")
		}
		words := strings.Fields(request.Last().Text)
		return scripted.Use("shell", scripted.Args{"command": "agentls term send make -t " + words[len(words)-1]})
	})
	w := openWindow(bed, "")
	id := testbed.Call(w.Editor, api.TermList, api.Aim{}).Terminals[0].ID

	bed.Setenv("AGENTLS_CONFIRM_CREATE", "auto")
	assert.Contains(t, bed.Run("term", "open", "-t", id).Stderr, "denied by the setting confirm.create")
	assert.Contains(t, bed.Run("term", "focus", "-t", id).Stderr, "this window cannot do terminal/focus")

	prompt := w.Send(id)
	card := w.AwaitApproval()
	assert.Equal(t, "make", card.Command)
	w.Respond(card, state.Answer{OptionID: state.OptionDeny})
	assert.Contains(t, w.AwaitIdle(prompt).Items[1].Text, "denied by the user")
	assert.Empty(t, w.typed)
}

func TestHandingWorkOver(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("delegate.model = 'openai/other'")
	model := bed.Model(scripted.List(scripted.Use("shell", scripted.Args{"command": "touch x"}), scripted.Say("Done."), scripted.Say("I see.")))
	w := openWindow(bed, "")
	w.submit("?", 1)
	w.submit("& ", 2)
	assert.Empty(t, w.State().Items)
	w.submit("?--help", 3)
	assert.Equal(t, []string{"agentls", "--model", "openai/other", "Task: --help"}, (<-w.opened).Argv)

	told := func(news string) {
		w.Await(news, func(now state.Snapshot) bool { return strings.Contains(now.Items[len(now.Items)-1].Text, news) })
	}
	w.submit("&make x", 4)
	told("“make x” needs your answer")
	background := w.Editor.Attach(testbed.Call(w.Editor, api.SessionList, api.ListParams{Query: "make x"}).Sessions[0].ID)
	background.Respond(background.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	told("“make x” is done")

	w.finish("ls", 0, "one-file")
	w.Turn("what is in @terminal?")
	assert.Contains(t, model.Requests()[2].Last().Text, "$ ls\none-file")
}

func TestTheAgentReadsTerminalsAndDelegatesUnderConfirm(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Configure("mode = 'auto'\nconfirm.read = 'prompt'")
	model := bed.Model(scripted.List(
		scripted.Use("list_terminals", scripted.Args{}), scripted.Use("read_terminal", scripted.Args{}),
		scripted.Use("delegate_task_in_new_workspace", scripted.Args{"summary": "Docs", "task": "write the docs", "placement": "new_split", "split_direction": "down"}),
		scripted.Say("Done."), scripted.Use("read_terminal", scripted.Args{}), scripted.Say("Blind."),
	))
	bed.Write(".env", "LICENCE=dummy-value-12345")
	w := openWindow(bed, "")
	w.finish("env", 0, "KEY is "+testbed.Key+" dummy-value-12345")
	prompt := w.Send("look")
	for _, title := range []string{"List your terminals", "Read your terminal", "Delegate to agentls: Docs"} {
		card := w.AwaitApproval()
		assert.Contains(t, card.Title, title)
		w.Respond(card, state.Answer{OptionID: card.Options[0].ID})
	}
	w.AwaitIdle(prompt)
	assert.Contains(t, model.Requests()[1].Last().Text, "bash in "+strconv.Quote(bed.Dir))
	assert.Contains(t, model.Requests()[2].Last().Text, "KEY is [redacted] [secret: LICENCE]")
	opened := <-w.opened
	assert.Equal(t, state.Place{Placement: state.NewSplit, Direction: state.DirectionDown, Cwd: bed.Dir}, opened.Place)
	assert.Equal(t, []string{"agentls", "write the docs"}, opened.Argv, "the terminal's text needs confirm.read = auto")

	bed.Configure("confirm.read = 'deny'")
	w.Turn("look at @terminal")
	assert.NotContains(t, model.Requests()[4].Last().Text, "KEY is")
	assert.Contains(t, model.Requests()[5].Last().Text, "denied by the setting confirm.read")
}
