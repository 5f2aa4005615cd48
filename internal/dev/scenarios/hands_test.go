package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func openIn(bed *testbed.Bed, mode state.Mode) *testbed.Session {
	return bed.Editor("--standalone").NewSession(api.NewParams{Mode: mode})
}

// results returns what the model's last request held from tools.
func results(model *scripted.Server) (texts []string) {
	requests := model.Requests()
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "tool" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func together(calls ...scripted.Call) scripted.Reply { return scripted.Reply{Calls: calls} }

func TestNeighbouringReadsRunAtOnce(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure(`permissions = {ask = ["read(a)", "read(b)"], allow = ["edit(c)"]}`)
	bed.Write("a", "A")
	bed.Write("b", "B")
	read := func(path string) scripted.Call { return scripted.NewCall("read", scripted.Args{"path": path}) }
	model := bed.Model(scripted.List(
		together(read("a"), read("b"), scripted.NewCall("write", scripted.Args{"path": "c", "content": "C"}), read("c")), scripted.Say("ok")))
	session := openIn(bed, state.ModeAsk)
	prompt := session.Send("go")
	waiting := session.Await("both reads to wait", func(now state.Snapshot) bool { return len(now.Approvals) == 2 })
	assert.Equal(t, "user: go\nread a (pending):\nread b (pending):\n", transcript(waiting))
	session.Respond(waiting.Approvals[1], state.Answer{OptionID: state.OptionAllow})
	session.Respond(waiting.Approvals[0], state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(prompt)
	told := results(model)
	assert.Equal(t, []string{"1\tA\n", "1\tB\n", "1\tC\n"}, []string{told[0], told[1], told[3]})
}

func TestFromPlanToWork(t *testing.T) {
	bed := testbed.New(t)
	steps := []state.PlanStep{{Text: "Write it", Status: state.ItemRunning}}
	model := bed.Model(scripted.List(
		scripted.Use("propose_plan", scripted.Args{"plan": "First plan"}),
		scripted.Use("propose_plan", scripted.Args{"plan": "Second plan"}),
		scripted.Use("update_plan", scripted.Args{"steps": []state.PlanStep{{Text: "Write it", Status: "soon"}}}),
		scripted.Use("update_plan", scripted.Args{"steps": steps}),
		scripted.Use("write", scripted.Args{"path": "a", "content": "A"}), scripted.Say("ok")))
	session := openIn(bed, state.ModePlan)
	prompt := session.Send("go")
	session.Respond(session.AwaitApproval(), state.Answer{Text: "shorter"})
	question := session.AwaitApproval()
	assert.Equal(t, state.ModePlan, session.State().Session.Mode)
	session.Respond(question, state.Answer{OptionID: "edit"})
	final := session.AwaitIdle(prompt)

	assert.Equal(t, state.ModeEdit, final.Session.Mode)
	assert.Equal(t, "A", bed.Read("a"))
	assert.Contains(t, results(model)[0], "The user says: shorter")
	assert.Contains(t, transcript(final), "assistant: Second plan\npropose_plan Carry out this plan?: Yes, in mode edit\nupdate_plan (failed): Error: step 1 needs")
	assert.Equal(t, steps, final.Items[6].Plan)
}

func TestBackgroundCommands(t *testing.T) {
	bed := testbed.New(t)
	background := func(command string) scripted.Reply {
		return scripted.Use("shell", scripted.Args{"command": command, "background": true})
	}
	model := bed.Model(scripted.List(
		scripted.Use("shell", scripted.Args{"command": "mkfifo pipe"}),
		background("cat pipe; exit 3"), background("sleep 900"), background("sleep 901"), scripted.Say("started"),
		together(
			scripted.NewCall("shell", scripted.Args{"command": "echo news > pipe"}),
			scripted.NewCall("job", scripted.Args{"id": 1, "wait": 60}), scripted.NewCall("job", scripted.Args{"id": 1}),
			scripted.NewCall("job", scripted.Args{"id": 2, "stop": true}), scripted.NewCall("job", scripted.Args{"id": 9})),
		scripted.Say("ok")))
	session := openIn(bed, state.ModeAuto)
	session.Turn("start")
	session.Turn("look")
	told := results(model)
	assert.Equal(t, "Job 1: running", told[1])
	assert.Equal(t, []string{"news\n\nJob 1: exit 3", "Job 1: exit 3", "Job 2: stopped"}, told[5:8])
	assert.Contains(t, told[8], "there is no job 9")
	assert.Contains(t, transcript(session.Turn("/jobs")), "3  running  sleep 901")
	session.Turn("/jobs stop 3")
	assert.Contains(t, transcript(session.Turn("/jobs")), "3  stopped  sleep 901")
}

// delegating has the parent hand out one task, for which the child gives these replies.
func delegating(child ...scripted.Reply) scripted.Script {
	task := scripted.Use("task", scripted.Args{"title": "Chore", "prompt": "do the chore"})
	return scripted.List(append(append([]scripted.Reply{task}, child...), scripted.Say("ok"))...)
}

func TestASubagentsApprovalsReachItsParent(t *testing.T) {
	bed := testbed.New(t)
	write := func(content string) scripted.Reply {
		return scripted.Use("write", scripted.Args{"path": "a", "content": content})
	}
	model := bed.Model(delegating(write("one\n"), write("two\n"), scripted.Say("Wrote a.")))
	session := openIn(bed, state.ModeAsk)
	prompt := session.Send("go")
	approval := session.AwaitApproval()
	assert.Equal(t, "Subagent: Create a", approval.Title)
	assert.Contains(t, transcript(session.State()), "task Chore (pending): Edit a")
	session.Respond(approval, state.Answer{OptionID: state.OptionAllowSession})
	final := session.AwaitIdle(prompt)

	assert.Equal(t, "user: go\ntask Chore: Wrote a.\nassistant: ok\n", transcript(final))
	assert.Equal(t, []string{"Wrote a."}, results(model))
	assert.Len(t, model.Requests()[1].Messages, 1, "the child starts afresh")
	assert.NotContains(t, model.Requests()[1].Tools, "task")
	assert.Contains(t, transcript(session.Turn("/changes")), "+two")
	child := session.Editor.Attach(strings.TrimPrefix(final.Items[1].Tool.Summary, "/sessions "))
	assert.Contains(t, transcript(child.State()), "assistant: Wrote a.")
	assert.Greater(t, final.Session.Usage.InputTokens, child.State().Session.Usage.InputTokens)
	assert.Len(t, testbed.Call(session.Editor, api.SessionList, api.ListParams{}).Sessions, 1)
}

func TestASubagentEndsWithItsParent(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(delegating(scripted.Use("shell", scripted.Args{"command": "touch m"})))
	session := openIn(bed, state.ModeAsk)
	prompt := session.Send("go")
	session.AwaitApproval()
	testbed.Call(session.Editor, api.ChatCancel, api.SessionParams{SessionID: session.ID})
	final := session.AwaitIdle(prompt)
	assert.Empty(t, final.Approvals)
	assert.Contains(t, transcript(final), "task Chore (cancelled)")
	assert.NoFileExists(t, bed.Path("m"))
}

func TestASubagentKeepsToPlanModeAndReportsItsFailure(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(delegating(scripted.Use("write", scripted.Args{"path": "a", "content": "A"}), scripted.Fail(400, "out of ideas")))
	openIn(bed, state.ModePlan).Turn("go")
	assert.NoFileExists(t, bed.Path("a"))
	assert.Contains(t, results(model)[0], "out of ideas")
}

func TestFetchAsksForEachHost(t *testing.T) {
	var pages atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/near":
			http.Redirect(w, r, "/far", http.StatusFound)
		case "/far":
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "LocalHost", 1)+"/page", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/huge":
			fmt.Fprint(w, strings.Repeat("x", 6<<20))
		case "/page":
			pages.Add(1)
			w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
			fmt.Fprint(w, "<script>hidden()</script><h2>Caf\xe9</h2><p>One\n <b>two</b> <a href='https://example.com/x'>three</a><ul><li><p>a<li>b</ul><pre>x\n  y</pre>")
		default:
			http.NotFound(w, r)
		}
	}))
	defer site.Close()
	bed := testbed.New(t)
	fetch := func(url string) scripted.Call { return scripted.NewCall("fetch", scripted.Args{"url": url}) }
	model := bed.Model(scripted.List(together(
		fetch(site.URL+"/near"), fetch(site.URL+"/far"), fetch(site.URL+"/loop"), fetch(site.URL+"/huge"), fetch(site.URL+"/gone"),
		fetch("file://"+bed.Path("a"))), scripted.Say("ok")))
	session := openIn(bed, state.ModeAsk)
	prompt := session.Send("go")
	first := session.AwaitApproval()
	assert.Equal(t, "Always allow tool(fetch:127.0.0.1)", first.Options[2].Label)
	session.Respond(first, state.Answer{OptionID: state.OptionAllowSession})
	redirect := session.AwaitApproval()
	assert.Contains(t, redirect.Title, "Follow a redirect from 127.0.0.1 to localhost")
	session.Respond(redirect, state.Answer{OptionID: state.OptionDeny})
	session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(prompt)

	told := results(model)
	require.Len(t, told, 6)
	assert.EqualValues(t, 1, pages.Load())
	assert.Equal(t, "## Café\n\nOne **two** [three](https://example.com/x)\n\n- a\n- b\n\n```\nx\n  y\n```", told[1])
	for i, cause := range map[int]string{0: "denied", 2: "more than 10 redirects", 3: "over 5 MiB", 4: "HTTP 404", 5: "not an http or https address"} {
		assert.Contains(t, told[i], cause)
	}
}
