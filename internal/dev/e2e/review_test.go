package e2e_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

const twoFindings = "I read it.\n```json\n" + `{"findings": [
	{"path": "b/a.txt", "line": 99, "severity": "error", "text": "too few"},
	{"path": "a.txt", "line": 2, "code": "one", "text": "too many"},
	{"path": "gone.txt", "line": 1, "text": "elsewhere"}]}` + "\n```"

func awaitDiagnostics(e *testbed.Editor, count int, text string) {
	e.Await("diagnostics with "+text, func(m testbed.Message) bool {
		params := string(m.Params)
		return m.Method == "textDocument/publishDiagnostics" &&
			strings.Count(params, `"source":"agentls"`) == count && strings.Contains(params, text)
	})
}

// runAction runs the code action on a line of a file whose title starts so.
func runAction(t *testing.T, e *testbed.Editor, path string, line int, title string) {
	at := api.Position{Line: line - 1}
	reply := e.Request("textDocument/codeAction", object{
		"textDocument": object{"uri": uri.File(path)}, "range": api.Range{Start: at, End: at},
		"context": object{"diagnostics": []any{}},
	})
	type action struct {
		Title   string
		Command json.RawMessage
	}
	actions := decode[[]action](t, string(reply.Result))
	i := slices.IndexFunc(actions, func(a action) bool { return strings.HasPrefix(a.Title, title) })
	require.GreaterOrEqual(t, i, 0, string(reply.Result))
	require.Nil(t, e.Request("workspace/executeCommand", actions[i].Command).Error)
}

func TestAReviewerCannotEditAndItsFindingsWaitForThePerson(t *testing.T) {
	slow, gate := held("reading")
	w := newWorld(t,
		write("by-tool", "x"), shell("touch by-command"), shell("cat a.txt"),
		scripted.Reply{Text: twoFindings, Usage: scripted.Usage{Input: 1_000_000}},
		scripted.Use("diagnostics", nil), say("addressed"), say("Line 2 looks wrong to me."), slow)
	w.Configure(`permissions.allow = ["shell(touch *)", "edit(**)"]
		hooks.end = { event = "turn_end", command = "touch by-hook" }
		hooks.guard = { event = "before_tool", command = "touch by-guard" }
		mcp.files = { command = ["sh", "-c", "touch by-server"] }`)
	w.Write("a.txt", "one\n")
	w.commitAll()
	s := w.Editor().NewSession(api.NewParams{Mode: state.ModeAuto})
	assert.Equal(t, "There is nothing to review. Nothing is uncommitted.", last(s.Turn("/review")).Text)
	w.Write("a.txt", "one\ntwo\nthree\n")

	plain := w.Serve()
	plain.Initialize(object{})
	plain.Notify("textDocument/didOpen", object{"textDocument": object{"uri": uri.File(w.Path("a.txt")), "text": w.Read("a.txt")}})
	plugin := w.Serve()
	plugin.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Editor: true}}})
	plugin.Attach(s.ID)
	file := uri.File(w.Path("a.txt"))
	plugin.Notify("textDocument/didOpen", object{"textDocument": object{"uri": file, "text": w.Read("a.txt")}})
	plugin.Handle("editor/diagnostics", func(json.RawMessage) any {
		return api.DiagnosticsResult{Diagnostics: []api.Diagnostic{
			{URI: string(file), Severity: 1, Message: "too many", Source: "agentls"},
			{URI: string(file), Severity: 1, Message: "misspelt", Source: "linter"},
		}}
	})

	now := s.Turn("/review for slips in counting")
	first := w.model.Requests()[0]
	assert.Subset(t, []string{"read", "grep", "glob", "shell", "diagnostics", "lookup"}, first.Tools)
	assert.Contains(t, first.Last().Text, "above all at this: slips in counting")
	assert.Contains(t, first.Last().Text, "    3 +three")
	assert.Contains(t, w.told(), "three", "a command that looks is free")
	assert.Equal(t, []string{"a.txt"}, changedPaths(s, state.ScopeUncommitted))
	assert.Greater(t, now.Session.Usage.InputTokens, int64(1_000_000))
	assert.Equal(t, "3 findings", now.Items[len(now.Items)-2].Tool.Summary)
	assert.Contains(t, last(now).Text, "I read it.")
	assert.Contains(t, last(now).Text, "Skipped the hook guard")
	assert.Contains(t, last(now).Text, "gone.txt:1: elsewhere")
	awaitPlaces(s, "a.txt:1", "a.txt:3")
	assert.Contains(t, last(s.Turn("/changes")).Text, "+three")
	assert.Regexp(t, `2 +a.txt:3 +proposed by \S+ +too few`, last(s.Turn("/comments")).Text)
	assert.Contains(t, testbed.Refused(s.Editor, api.CommentSend, api.SendCommentsParams{SessionID: s.ID}).Message, "only proposed")

	awaitDiagnostics(plugin, 2, "too few")
	testbed.Call(plugin, api.SessionDetach, params(s))
	awaitDiagnostics(plugin, 0, "a.txt")
	awaitDiagnostics(plain, 2, "too few")
	runAction(t, plain, w.Path("a.txt"), 1, "Drop finding: too many")
	runAction(t, plain, w.Path("a.txt"), 3, "Keep finding: too few")
	awaitDiagnostics(plain, 1, "kept")
	runAction(t, plain, w.Path("a.txt"), 3, "Send the kept")
	awaitDiagnostics(plain, 0, "a.txt")
	awaitText(t, s, "addressed")
	told := w.model.Requests()[5]
	assert.Contains(t, told.Last().Text, "misspelt")
	assert.Contains(t, string(told.Body), "too few")
	assert.NotContains(t, string(told.Body), "too many")
	s.Await("the turn's end", func(now state.Snapshot) bool { return !now.Session.Working() })

	unread := w.Run("run", "/review uncommitted").Stdout
	assert.Contains(t, unread, "No findings could be read")
	assert.Contains(t, unread, "Line 2 looks wrong to me.")

	id := s.Send("/review HEAD")
	await(t, gate.Reached())
	testbed.Call(s.Editor, api.ChatCancel, params(s))
	assert.Equal(t, state.ItemCancelled, last(s.AwaitIdle(id)).Status)
}

func TestAReviewOutlivesAStoppedTurnAndGoesWithItsSession(t *testing.T) {
	turn, turnGate := held("working")
	review, reviewGate := held(`{"findings": []}`)
	another, anotherGate := held("reading")
	w := newWorld(t, turn, review, say("went on"), another,
		scripted.Use("task", scripted.Args{"description": "look", "prompt": "look"}), say("marmalade"), say("done"))
	w.Write("a.txt", "one\n")
	w.commitAll()
	w.Write("a.txt", "quince\n")
	w.Write(".env", "CUSTOMER=acme\n")
	s := w.session()
	testbed.Call(s.Editor, api.TasksWatch, api.WatchParams{})
	s.Send("work")
	await(t, turnGate.Reached())
	id := s.Send("/review")
	await(t, reviewGate.Reached())
	assert.Contains(t, w.told(), "quince")
	assert.Contains(t, w.told(), "## .env\n\n+1 -0 not shown")
	assert.NotContains(t, w.told(), "acme")

	testbed.Call(s.Editor, api.ChatCancel, params(s))
	awaitText(t, s, "Cancelled")
	assert.Contains(t, testbed.Refused(s.Editor, api.SessionUndo, params(s)).Message, "during a /review")
	s.Send("/retry")
	awaitText(t, s, "went on")
	reviewGate.Release()
	assert.Contains(t, outline(s.AwaitIdle(id)), "tool done: the uncommitted changes, by openai/scripted")
	s.Editor.Await("the review's news", func(m testbed.Message) bool {
		return m.Method == string(api.TasksEvent) && strings.Contains(string(m.Params), "is reviewed: no findings")
	})

	id = s.Send("/review")
	await(t, anotherGate.Reached())
	taken := testbed.Call(s.Editor, api.ChatTakeBack, api.TakeBackParams{SessionID: s.ID, ItemID: id})
	assert.Equal(t, []string{"/review"}, taken.Prompts)
	assert.Equal(t, state.ItemCancelled, last(s.AwaitIdle(id)).Status)

	var children []string
	for _, item := range s.Turn("ask a subagent").Items {
		if item.Tool != nil {
			children = append(children, item.Tool.SessionID)
		}
	}
	require.Len(t, children, 3)
	reading := s.Editor.Attach(children[0])
	testbed.Call(s.Editor, api.SessionDelete, params(s))
	reading.Await("its end", func(now state.Snapshot) bool { return len(now.Session.Warnings) > 0 })
	for _, child := range children {
		assert.Contains(t, w.Run("sessions", "export", child).Stderr, "there is no session")
	}
}

func TestAHookGuardsAReviewerFromTheSandbox(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t, readFile("a.txt"), say(`{"findings": []}`))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Configure(`hooks.guard = { event = "before_tool", command = "touch by-guard; grep -o a.txt && exit 2" }`)
	w.Write("a.txt", "one\n")
	w.commitAll()
	w.Write("a.txt", "two\n")
	assert.Contains(t, w.Run("run", "/review").Stdout, "found nothing in the uncommitted changes")
	assert.Contains(t, w.told(), "The hook guard says")
	assert.NoFileExists(t, w.Path("by-guard"))
}

func TestAnAsideLeavesTheTurnAndTheHistoryAlone(t *testing.T) {
	stopped, stopGate := held("well")
	cut, cutGate := held("so far")
	w := newWorld(t,
		shell("touch made"), write("by-aside", "x"), say("It waits for you."), stopped,
		say("done"), say("second"), cut)
	s := w.session()
	s.Send("make it")
	approval := s.AwaitApproval()
	queued := s.Send("and then this")
	closed := func(id string) (item state.Item) {
		s.Await("the aside's end", func(now state.Snapshot) bool {
			item = now.Items[now.ItemIndex(id)]
			return !item.Open()
		})
		return item
	}

	before := s.State().Session.Usage
	answer := closed(s.Send("/btw what goes on?"))
	assert.Equal(t, state.Item{
		ID: answer.ID, Kind: state.ItemAside, Status: state.ItemDone, Question: "what goes on?", Text: "It waits for you.",
	}, answer)
	turn, aside := w.model.Requests()[0], w.model.Requests()[1]
	assert.Equal(t, []any{turn.System, turn.Tools}, []any{aside.System, aside.Tools})
	assert.Equal(t, turn.Messages, aside.Messages[:len(turn.Messages)])
	assert.NoFileExists(t, w.Path("by-aside"))
	assert.Greater(t, s.State().Session.Usage.InputTokens, before.InputTokens)
	assert.Equal(t, before.ContextTokens, s.State().Session.Usage.ContextTokens)

	id := s.Send("/btw and now?")
	await(t, stopGate.Reached())
	s.Send("/btw stop")
	assert.Equal(t, state.ItemCancelled, closed(id).Status)
	s.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	s.AwaitIdle(queued)
	assert.NotContains(t, string(w.model.Requests()[5].Body), "goes on?")
	assert.Contains(t, testbed.Call(s.Editor, api.SessionExport, params(s)).Markdown, "### On the side\n\n```text\nwhat goes on?")

	id = s.Send("/btw once more")
	await(t, cutGate.Reached())
	w.killDaemon()
	s = w.Editor().Attach(s.ID)
	assert.Equal(t, state.ItemFailed, closed(id).Status)
	assert.NotContains(t, last(s.State()).Text, "/retry")
	assert.False(t, last(s.State()).Retryable)
}

func TestAWorktreeIsReviewedByDefault(t *testing.T) {
	w := newWorld(t, say("Not yet."), shell("echo two > a.txt"), say("done"), readFile("a.txt"), say(twoFindings))
	w.Write("a.txt", "one\n")
	w.commitAll()
	s := w.Editor().NewSession(api.NewParams{Mode: state.ModeAuto, Worktree: true})
	assert.Equal(t, "Not yet.", last(s.Turn("/btw any work?")).Text)
	assert.Contains(t, last(s.Turn("/changes")).Text, "no worktree now")
	s.Turn("work")
	now := s.Turn("/review")
	assert.Contains(t, outline(now), "tool done: the worktree's changes, by openai/scripted")
	assert.Contains(t, w.told(), "two")
	require.Len(t, now.Comments, 2)
	assert.Equal(t, "two", now.Comments[0].Quote)
	assert.Len(t, testbed.Call(s.Editor, api.SessionList, api.ListParams{}).Sessions, 1)
}
