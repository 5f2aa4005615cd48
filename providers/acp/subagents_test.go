package acp

import (
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/session/config"
	"agentls/session/state"
)

func tasksOf(items []state.Item) []state.Item {
	return slices.DeleteFunc(toolsOf(items), func(item state.Item) bool { return item.Tool.Name != "task" })
}

// spawn starts a subagent, for which only Claude can wait in the same call.
func (a realAgent) spawn(task string, background bool) scripted.Reply {
	if a.id == "claude" {
		return scripted.Use("Agent", scripted.Args{"description": task, "prompt": task, "run_in_background": background})
	}
	reply := scripted.Use("spawn_agent", scripted.Args{"message": task})
	reply.Calls[0].Namespace = "multi_agent_v1"
	return reply
}

// delegating is a script whose model hands "await TASK" and "leave TASK" to a subagent.
func (a realAgent) delegating(t *testing.T, r *rig) scripted.Script {
	obey := a.script(r)
	return func(request scripted.Request) scripted.Reply {
		last := request.Last()
		_, task, isParent := strings.Cut(last.Text[strings.LastIndex(last.Text, "\n")+1:], "parent:")
		how, task, _ := strings.Cut(task, " ")
		id, spawned := field[string](json.RawMessage(last.Text), "agent_id")
		prompt, _ := request.Prompt()
		switch {
		case isParent && how == "say":
			return scripted.Say("Said " + task)
		case isParent:
			return a.spawn(task, how == "leave")
		case spawned && strings.Contains(prompt, "parent:await"):
			reply := scripted.Use("wait_agent", scripted.Args{"targets": []string{id}})
			reply.Calls[0].Namespace = "multi_agent_v1"
			return reply
		case strings.Contains(string(request.Body), "parent:"):
			return scripted.Say("Parent done")
		case strings.HasSuffix(last.Text, "think"):
			return ponder(t, "Pondering")
		case strings.HasSuffix(last.Text, "fail"):
			return scripted.Fail(400, "a bad request")
		case last.Role == "tool":
			return scripted.Say("Child done")
		}
		return obey(request)
	}
}

func TestRealAgentsShowTheirSubagents(t *testing.T) {
	eachReal(t, []string{"claude", "codex"}, func(t *testing.T, r *rig, agent realAgent) {
		agent.serve(r, agent.delegating(t, r))
		w := r.open()
		task := func(items []state.Item) state.Item {
			t.Helper()
			require.Len(t, tasksOf(items), 1, "%s", w)
			return tasksOf(items)[0]
		}

		w.send("parent:await do:write new.txt")
		assert.Equal(t, "Subagent: Create new.txt", w.approval().Title)
		assert.Contains(t, task(w.view.Items).Text, "new.txt", "the parent shows a line for each call")
		w.answer(state.OptionAllow)
		items := w.finish()
		assert.NotContains(t, textOf(items, state.ItemAssistant), "Child done")
		shown := task(items)
		assert.Equal(t, []any{state.ItemDone, "do:write new.txt", "Child done"}, []any{shown.Status, shown.Tool.Title, shown.Text})
		child := r.attach(shown.Tool.SessionID)
		items = child.finish()
		assert.Equal(t, "do:write new.txt", textOf(child.view.Items, state.ItemUser))
		assert.Len(t, toolsOf(items), 1)
		assert.Contains(t, textOf(items, state.ItemAssistant), "Child done")
		assert.Equal(t, "written\n", r.read("new.txt"))
		w.answerAll(state.OptionAllow, "/undo")
		assert.NoFileExists(t, r.path("new.txt"))
		w = r.open() // The undo has left its prompt in the composer.

		// One that outlives the parent's answer keeps the turn open, in which the parent can be steered.
		w.send("parent:leave do:run touch late && echo printed")
		w.await("the answer and the question", func() bool {
			return len(w.view.Approvals) > 0 && strings.Contains(textOf(w.view.Items), "Parent done")
		})
		w.answer(state.OptionAllow)
		shown = task(w.finish())
		assert.Equal(t, state.ItemDone, shown.Status)
		assert.Equal(t, "printed", textOf(r.attach(shown.Tool.SessionID).finish(), state.ItemTool))
		assert.FileExists(t, r.path("late"))

		w.send("parent:leave do:run touch denied")
		w.answer(state.OptionDeny)
		w.finish()
		assert.NoFileExists(t, r.path("denied"))

		w.send("parent:await fail")
		shown = task(w.finish())
		assert.Equal(t, state.ItemFailed, shown.Status)
		assert.Contains(t, shown.Text, "a bad request")

		leave := func() *window {
			before := len(w.view.Items)
			w.send("parent:leave think")
			w.await("the answer", func() bool { return strings.Contains(textOf(w.view.Items[before:]), "Parent done") })
			child := r.attach(task(w.view.Items[before:]).Tool.SessionID)
			child.await("its start", func() bool { return textOf(child.view.Items, state.ItemUser) != "" })
			return child
		}
		child = leave()
		w.steer("parent:say meanwhile")
		w.awaitText("Said meanwhile")
		assert.True(t, child.Info().Working())
		child.Cancel()
		w.finish()

		child = leave()
		w.Cancel()
		assert.Equal(t, state.ItemCancelled, task(w.finish()).Status)
		assert.Equal(t, "Cancelled", textOf(child.finish(), state.ItemNotice))
		assert.Contains(t, w.turn("parent:say end"), "Said end")

		theirs := w.NextTurn(w.client, config.Chosen{}).Session.Link().ID
		r.restart()
		imported := r.attach(r.open().send("/import " + theirs).SwitchTo)
		assert.NotEmpty(t, tasksOf(imported.view.Items), "%s", imported)
		assert.NotContains(t, textOf(imported.view.Items, state.ItemAssistant), "Child done")
	})
}

func subagentIs(id, now string) string {
	return `{"sessionUpdate":"subagent_update","sessionId":"` + id + `","title":"` + id + `","state":` + now + `}`
}

func TestSubagentsThatNeverEndDoNotHangTheTurn(t *testing.T) {
	r := newFakeRig(t, "")
	w := r.open()
	w.send("update "+subagentIs("a", `{"state":"running"}`), "in a "+subagentIs("b", `{"state":"running"}`),
		"update "+subagentIs("a", `{"state":"unknown"}`), "crash")
	items := w.finish()
	require.Len(t, tasksOf(items), 2)
	assert.Contains(t, tasksOf(items)[0].Text, "lost track")
	assert.Equal(t, state.ItemCancelled, tasksOf(items)[1].Status)

	r.host.timeouts.cancel = time.Millisecond
	w.send("update "+subagentIs("c", "null"),
		`update {"sessionUpdate":"session_message","messageId":"m","recipientSessionId":"c","content":[{"type":"text","text":"Hi"}]}`)
	assert.Len(t, tasksOf(w.finish()), 1, "it was sent a message, and never set to work")
}

// A subagent that ends while Claude writes is reported to its model only after the answer to the prompt.
func TestClaudesAnswerToALateReportBelongsToTheTurn(t *testing.T) {
	eachReal(t, []string{"claude"}, func(t *testing.T, r *rig, agent realAgent) {
		var writing atomic.Pointer[scripted.Gate]
		var followUp atomic.Pointer[scripted.Reply]
		agent.serve(r, func(request scripted.Request) scripted.Reply {
			switch last := request.Last(); {
			case strings.HasSuffix(last.Text, "the parent's task"):
				return agent.spawn("the child's task", true)
			case strings.HasSuffix(last.Text, "the child's task"):
				<-writing.Load().Reached()
				return scripted.Say("Child done")
			case strings.Contains(last.Text, "<task-notification>"):
				return *followUp.Load()
			}
			return scripted.Reply{Text: "Parent done", Gate: writing.Load()}
		})
		start := func(then scripted.Reply) *window {
			writing.Store(scripted.NewGate())
			followUp.Store(&then)
			w := r.open()
			w.send("the parent's task")
			w.await("the subagent's end", func() bool { return textOf(w.view.Items, state.ItemTool) == "Child done" })
			writing.Load().Release()
			return w
		}

		w := start(agent.shell("touch late"))
		w.answer(state.OptionAllow)
		w.finish()
		assert.FileExists(t, r.path("late"))

		w = start(scripted.Fail(400, "Your credit balance is too low to access the Anthropic API."))
		w.approval()
		assert.ErrorContains(t, *r.ended.Load(), "Claude is at a limit: Credit balance is too low")
		assert.Equal(t, "Parent done", textOf(w.view.Items, state.ItemAssistant))
	})
}

func TestCopilotsSubagentDoesNotAnswerForIt(t *testing.T) {
	eachReal(t, []string{"copilot"}, func(t *testing.T, r *rig, agent realAgent) {
		task := scripted.Args{"name": "look", "description": "Look", "agent_type": "general-purpose", "prompt": "the task"}
		agent.serve(r, scripted.List(scripted.Use("task", task), agent.shell("touch a"),
			scripted.Reply{Text: "Child done", Chunk: 3}, scripted.Say("Parent done")))
		w := r.open()
		w.send("delegate")
		assert.Equal(t, "touch a", w.answer(state.OptionAllow).Command)
		items := w.finish()
		assert.Equal(t, "Parent done", textOf(items, state.ItemAssistant))
		assert.Equal(t, "Child done", toolsOf(items)[0].Text)
	})
}

func TestOpenCodeGetsNoSubagentThatWouldHang(t *testing.T) {
	eachReal(t, []string{"opencode"}, func(t *testing.T, r *rig, agent realAgent) {
		model := agent.serve(r, agent.script(r))
		r.open().turn("do:say hello")
		assert.Contains(t, latest(model).Tools, "bash")
		assert.NotContains(t, latest(model).Tools, "task")
	})
}
