package editor_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/server/editor"
	"agentls/session/state"
)

const (
	program = "// make it one\nx := 0\n"
	comment = "Do what this comment says with agentls"
	explain = "Explain with agentls"
	tests   = "Write tests with agentls"
)

// actions returns the commands on a line, by title.
func (b *buffer) actions(line int, context object) map[string]object {
	full := object{"diagnostics": []object{}}
	maps.Copy(full, context)
	reply := b.Request("textDocument/codeAction", object{"textDocument": object{"uri": b.uri}, "range": span(line, 0, 0), "context": full})
	require.Nil(b.t, reply.Error)
	commands := map[string]object{}
	for _, action := range decode[[]struct {
		Title   string
		Command object
	}](b.t, reply.Result) {
		commands[action.Title] = action.Command
	}
	return commands
}

func (b *buffer) execute(command object) editor.Started {
	require.NotNil(b.t, command)
	reply := b.Request("workspace/executeCommand", command)
	require.Nil(b.t, reply.Error)
	return decode[editor.Started](b.t, reply.Result)
}

func plainEditor(t *testing.T, replies ...scripted.Reply) (*testbed.Bed, *scripted.Server, *buffer) {
	bed := testbed.New(t)
	bed.Write("a.go", program)
	model := bed.Model(scripted.List(replies...))
	return bed, model, open(t, bed, plain(), "a.go", program)
}

func unused() object {
	return object{"diagnostics": []object{{"range": span(1, 0, 1), "message": "x is unused"}}}
}

func TestCodeActionsFitThePlace(t *testing.T) {
	_, _, b := plainEditor(t)
	titles := func(line int, context object) []string { return slices.Sorted(maps.Keys(b.actions(line, context))) }
	assert.Equal(t, []string{comment, explain, tests}, titles(0, nil))
	assert.Equal(t, []string{explain, "Fix with agentls: x is unused", tests}, titles(1, unused()))
	assert.Empty(t, titles(0, object{"triggerKind": 2}))
	assert.Empty(t, titles(0, object{"only": []string{"source.organizeImports"}}))

	for command, reason := range map[string]problem.Reason{"other": problem.UnknownCommand, "agentls.action.fix": problem.InvalidParams} {
		assert.Equal(t, reason, b.Request("workspace/executeCommand", object{"command": command}).Error.Data.Reason)
	}
}

func TestAPlainEditorFixesADiagnostic(t *testing.T) {
	bed, model, b := plainEditor(t, edit("x :=", "_ ="), scripted.Say("Fixed \x1b[2Jit."))
	b.Handle("window/showMessageRequest", func(json.RawMessage) any { return object{"title": "Allow"} })
	started := b.execute(b.actions(1, unused())["Fix with agentls: x is unused"])

	b.notified("$/progress", `"begin"`)
	assert.Contains(t, string(b.notified("window/showMessageRequest", `+_ = 0`).Params), `"actions":[{"title":"Deny"},{"title":"Allow"}`)
	b.notified("$/progress", `"end"`)
	assert.NotContains(t, string(b.notified("window/showMessage", "Fixed").Params), `\u001b`)
	assert.Regexp(t, `(?s)x := 0.*Fix this problem at a.go:2: x is unused`, told(model, 0))
	assert.Equal(t, "// make it one\n_ = 0\n", bed.Read("a.go"))
	assert.Equal(t, started.SessionID, testbed.Call(bed.Editor(), api.SessionList, api.ListParams{Cwd: bed.Dir}).Sessions[0].ID)
}

func TestACodeActionBringsNoLinkIntoTheTranscript(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(done))
	const text = "// http://127.0.0.1:7427/#link=agentls_link_N5XW4ZLTMVRXEZLUOR3W6MRTGQ\n"
	bed.Write("a.go", text)
	b := open(t, bed, plain(), "a.go", text)
	started := b.execute(b.actions(0, nil)[explain])
	b.notified("$/progress", `"end"`)
	exported := bed.Run("sessions", "export", started.SessionID, "--json").Stdout
	assert.Contains(t, exported, "Explain the code")
	assert.NotContains(t, exported, "N5XW4")
}

func TestAnApprovalAnsweredElsewhereIsTakenBack(t *testing.T) {
	bed, _, b := plainEditor(t, edit("0", "1"), done)
	b.Handle("window/showMessageRequest", func(json.RawMessage) any {
		<-t.Context().Done()
		return nil
	})
	started := b.execute(b.actions(0, nil)[comment])
	request := b.notified("window/showMessageRequest", "Edit a.go")

	elsewhere := bed.Editor().Attach(started.SessionID)
	elsewhere.Respond(elsewhere.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	b.notified("$/cancelRequest", `"id":`+string(request.ID))
	b.notified("window/showMessage", "done")
	assert.Contains(t, b.Text(), "x := 1")
}

func TestAConsentToAnEditThatWasRevisedMeanwhileIsAskedForAgain(t *testing.T) {
	bed, _, b := plainEditor(t, edit("0", "1"), done)
	revised := make(chan struct{})
	b.Handle("window/showMessageRequest", func(json.RawMessage) any {
		<-revised
		return object{"title": "Allow"}
	})
	started := b.execute(b.actions(0, nil)[comment])
	b.notified("window/showMessageRequest", "+x := 1")

	elsewhere := bed.Editor().Attach(started.SessionID)
	change := state.ReviewChange{Content: new("// make it one\nx := 2\n"), Note: new("two is better")}
	params := api.ReviewParams{SessionID: started.SessionID, ApprovalID: elsewhere.AwaitApproval().ID, ReviewChange: change}
	testbed.Call(elsewhere.Editor, api.ApprovalReview, params)
	b.notified("$/progress", "as you revised it")
	close(revised)
	assert.Contains(t, string(b.notified("window/showMessageRequest", "+x := 2").Params), "two is better")
	b.notified("window/showMessage", "done")
	assert.Contains(t, b.Text(), "x := 2")
}

func TestADismissedApprovalWaitsInTheCodeActions(t *testing.T) {
	bed, _, b := plainEditor(t, edit("0", "1"), done)
	b.Handle("window/showMessageRequest", func(json.RawMessage) any { return nil })
	b.Handle("window/showDocument", func(json.RawMessage) any { return object{"success": true} })
	b.execute(b.actions(0, nil)[comment])
	b.notified("window/showMessage", "agentls waits: Edit a.go")

	b.execute(b.actions(0, nil)["Show in full: Edit a.go"])
	assert.Contains(t, bed.Read(b.shownDocument()), "--- a.go\n+++ a.go\n@@")
	assert.Equal(t, program, bed.Read("a.go"))
	b.execute(b.actions(0, nil)["Allow: Edit a.go"])
	b.notified("window/showMessage", "done")
	assert.Contains(t, bed.Read("a.go"), "x := 1")
}

func (b *buffer) shownDocument() string {
	return decode[struct{ URI uri.URI }](b.t, b.notified("window/showDocument", "").Params).URI.FsPath()
}

func TestRepliesFailuresAndSlashCommandsAreShown(t *testing.T) {
	gate := scripted.NewGate()
	bed, _, b := plainEditor(t, scripted.Reply{Text: "First.\n\nSecond.", Gate: gate}, scripted.Fail(http.StatusBadRequest, "no good"))
	b.Handle("window/showDocument", func(json.RawMessage) any { return object{"success": true} })
	first := b.execute(b.actions(0, nil)[explain])
	second := b.execute(b.actions(0, nil)[tests])
	assert.Equal(t, first.SessionID, second.SessionID)
	b.notified("$/progress", "queued")
	gate.Release()

	assert.Equal(t, "First.\n\nSecond.\n", bed.Read(b.shownDocument()))
	assert.Contains(t, string(b.notified("window/showMessage", "no good").Params), `"type":1`)
	b.execute(object{"command": "agentls.action.ask", "arguments": []string{"/mode plan"}})
	b.notified("window/showMessage", "plan")
}

func TestCancellingProgressStopsTheTurn(t *testing.T) {
	_, _, b := plainEditor(t, scripted.Reply{Gate: scripted.NewGate()})
	b.execute(b.actions(0, nil)[explain])
	b.Notify("window/workDoneProgress/cancel", object{"token": decode[object](t, b.notified("$/progress", "begin").Params)["token"]})
	b.notified("window/showMessage", "Cancelled")
}

func TestAClientThatShowsSessionsGetsTheTurnInItsLastOne(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(done))
	b := open(t, bed, withPlugin(), "a.go", program)
	b.NewSession(api.NewParams{})
	session, left := b.NewSession(api.NewParams{}), b.NewSession(api.NewParams{})
	testbed.Call(b.Editor, api.SessionDetach, api.SessionParams{SessionID: left.ID})
	testbed.Call(b.Editor, api.DraftUpdate, api.DraftParams{SessionID: session.ID, DraftSeq: 1, Text: "half typed"})

	started := b.execute(b.actions(1, nil)[explain])
	require.Equal(t, session.ID, started.SessionID)
	snapshot := session.AwaitIdle(started.ItemID)
	assert.Equal(t, "Explain the code at a.go:2. Change nothing.", snapshot.Items[0].Text)
	assert.Equal(t, "half typed", snapshot.Draft.Text)
}

func TestAFixInAWorktreeSessionNamesItsOwnCopy(t *testing.T) {
	testbed.Need(t, "git")
	bed := testbed.New(t)
	bed.Write("a.go", program)
	model := bed.Model(scripted.List(done))
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first")
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
	b := open(t, bed, withPlugin(), "a.go", program)
	s := b.NewSession(api.NewParams{Worktree: true})

	s.AwaitIdle(b.execute(b.actions(1, unused())["Fix with agentls: x is unused"]).ItemID)
	assert.Regexp(t, `(?s)Attached a.go.*Fix this problem at a.go:2`, told(model, 0))
	assert.NotContains(t, told(model, 0), bed.Path("a.go"))
}
