package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// taskWorld is a world whose model acts on the last word of each prompt.
func taskWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Bed: testbed.New(t), t: t}
	w.model = w.Model(func(request scripted.Request) scripted.Reply {
		prompt, step := request.Prompt()
		switch word := prompt[strings.LastIndexAny(prompt, " \n")+1:]; {
		case word == "edit" && step == 0:
			return write("new.txt", "one\ntwo\n")
		case word == "hang" && step == 0:
			return write("draft.txt", "a\nb\nc\n")
		case word == "hang":
			reply, _ := held("Thinking")
			return reply
		case word == "ask" && step == 0:
			return shell("touch asked && echo \x1b[31m")
		case word == "serve" && step == 0:
			return scripted.Use("shell", scripted.Args{"command": "echo up; sleep 4242", "until": "up"})
		case word == "serve" && step == 1 && strings.Contains(prompt, "edit and"):
			return write("new.txt", "one\n")
		case word == "break":
			return scripted.Fail(400, "the model is broken")
		}
		return say("Done.")
	})
	return w
}

// typeIn sends a prompt as a composer does.
func typeIn(s *testbed.Session, text string) {
	seq := time.Now().UnixMicro()
	testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text, DraftSeq: &seq})
}

func listTasks(e *testbed.Editor) []state.Task {
	return testbed.Call(e, api.TasksList, struct{}{}).Tasks
}

// awaitTask returns the row with this title once it passes a test. As a view does, it lists again at each sign.
func awaitTask(e *testbed.Editor, title string, holds func(state.Task) bool) state.Task {
	for {
		asked := e.Post(string(api.TasksList), struct{}{})
		var result api.TasksResult
		_ = json.Unmarshal(e.Reply(asked).Result, &result) // A list that fails has no row.
		for _, task := range result.Tasks {
			if task.Session.Title == title && holds(task) {
				return task
			}
		}
		// A sign may overtake the reply, so any after the reply before counts.
		before, since := e.Reply(max(asked-1, 0)).ID, false
		e.Await("a change to the task "+title, func(m testbed.Message) bool {
			since = since || m.Method == "" && string(m.ID) == string(before)
			return since && m.Method == string(api.TasksChanged)
		})
	}
}

func inState(wanted state.TaskState) func(state.Task) bool {
	return func(task state.Task) bool { return task.State == wanted }
}

func awaitEvent(e *testbed.Editor, title string, kind state.TaskEventKind) (event state.TaskEvent) {
	e.Await(string(kind)+" of "+title, func(m testbed.Message) bool {
		event = state.TaskEvent{}
		return m.Method == string(api.TasksEvent) && json.Unmarshal(m.Params, &event) == nil &&
			event.Title == title && event.Kind == kind
	})
	return event
}

func titlesOf(sessions []state.Session) (titles []string) {
	for _, info := range sessions {
		titles = append(titles, info.Title)
	}
	return titles
}

func TestTasksAreListedAnsweredStoppedAndLanded(t *testing.T) {
	w := taskWorld(t)
	w.Configure("mode = 'edit'\nworktree.background = true")
	w.Write("a.txt", "a\n")
	for _, args := range []string{"init", "add .", "-c user.name=t -c user.email=t@example.com commit -m a"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = w.Dir, w.Env
		require.NoError(t, git.Run())
	}
	assert.JSONEq(t, `{"tasks":[]}`, w.Run("tasks", "--json").Stdout, "with no daemon yet")

	parent := w.session()
	e := parent.Editor
	testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true})
	for _, word := range []string{"edit", "hang", "ask", "break"} {
		typeIn(parent, "&"+word)
	}
	testbed.Call(e, api.SessionDetach, params(parent))
	ready := awaitTask(e, "edit", inState(state.TaskReady))
	running := awaitTask(e, "hang", func(task state.Task) bool { return task.Changed.Files > 0 })
	waiting := awaitTask(e, "ask", inState(state.TaskWaiting))
	failed := awaitTask(e, "break", inState(state.TaskFailed))
	assert.Equal(t, state.Lines{Files: 1, Added: 2}, ready.Changed)
	assert.Equal(t, state.Lines{Files: 1, Added: 3}, running.Changed)
	assert.Equal(t, parent.ID, ready.Session.StartedBy)
	assert.Contains(t, failed.Doing, "the model is broken")
	assert.Equal(t, []string{waiting.Session.ID}, testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true}).Waiting)
	assert.Equal(t, "“edit” is done, in a worktree", awaitEvent(e, "edit", state.EventDone).Text)
	assert.Equal(t, w.Dir, awaitEvent(e, "ask", state.EventWaiting).Folder)
	awaitEvent(e, "break", state.EventFailed)

	table := w.Run("tasks").Stdout
	assert.Regexp(t, `^ID +STATE.*\n\w+ +waiting +ask.*\n\w+ +failed.*\n\w+ +ready +edit +work +native +\+2 -0 .*\n\w+ +running`, table)
	assert.NotContains(t, table, "\x1b")
	assert.Contains(t, parent.Editor.NewSession(api.NewParams{}).Turn("/tasks").Items[0].Text, ready.Session.ID)
	assert.Contains(t, titlesOf(testbed.Call(e, api.SessionList, api.ListParams{Cwd: w.Dir}).Sessions), "&edit")

	shown := w.Run("tasks", "answer", waiting.Session.ID).Stdout
	assert.Contains(t, shown, "\ntouch asked && echo ␛[31m\n")
	assert.Contains(t, shown, "agentls tasks answer "+waiting.Approval.ID+" allow ")
	assertFails(t, w.Run("tasks", "answer", waiting.Session.ID, "allow"), 2, "names the approval")
	assertFails(t, w.Run("tasks", "answer", waiting.Approval.ID, "yes"), 2, "not an option")
	assert.Zero(t, w.Run("tasks", "answer", waiting.Approval.ID, "allow").Code)
	awaitTask(e, "ask", inState(state.TaskReady))
	assertFails(t, w.Run("tasks", "answer", waiting.Approval.ID, "allow"), 1, "nothing waits")

	assertFails(t, w.Run("tasks", "land", running.Session.ID), 1, "still at work")
	assertFails(t, w.Run("tasks", "land", parent.ID), 2, "no worktree")
	assertFails(t, w.Run("tasks", "stop", "nonsense"), 1, "there is no session")
	assert.Contains(t, w.Run("tasks", "land", ready.Session.ID).Stdout, "Applied")
	assert.Equal(t, "one\ntwo\n", w.Read("new.txt"))
	assert.Equal(t, "Stopped “hang”; its worktree stays\n", w.Run("tasks", "stop", running.Session.ID).Stdout)

	// The parent was closed all the while.
	parent = e.Attach(parent.ID)
	awaitText(t, parent, "“hang” has stopped: Cancelled")
	awaitText(t, parent, "“break” has stopped: ")
	awaitText(t, parent, "“ask” needs your answer")
	parent.Turn("go on")
	assert.Contains(t, w.told(), "The background task “break” has stopped")

	// The next server reads the same from the store. To look at a failure takes it off the list.
	e.Close()
	require.Zero(t, w.Run("daemon", "stop").Code)
	e = w.Editor()
	left := func() (rows []string) {
		for _, task := range listTasks(e) {
			rows = append(rows, task.Session.Title+" "+string(task.State))
		}
		return rows
	}
	assert.Equal(t, []string{"break failed", "ask ready", "hang ready"}, left())
	e.Attach(failed.Session.ID)
	testbed.Call(e, api.SessionDetach, api.SessionParams{SessionID: failed.Session.ID})
	assert.Equal(t, []string{"ask ready", "hang ready"}, left())

	w.Write("draft.txt", "mine\n")
	assertFails(t, w.Run("tasks", "land", running.Session.ID), 1, "conflicts", "agentls tasks answer")
	assert.Equal(t, []string{"hang waiting", "ask ready"}, left())
	assert.Equal(t, "mine\n", w.Read("draft.txt"))

	w.Setenv("AGENTLS_CHILD_OF", w.Env.DataDir())
	agent := w.Editor()
	assert.Len(t, listTasks(agent), 2)
	for _, method := range []api.Request[api.SessionParams, api.TaskResult]{api.TasksStop, api.TasksLand} {
		assert.Equal(t, problem.Forbidden, testbed.Refused(agent, method, api.SessionParams{SessionID: running.Session.ID}).Reason)
	}
	w.Env = w.Env.Without("AGENTLS_CHILD_OF")
}

func TestAJobOutlivesItsClientsAndACrashIsTold(t *testing.T) {
	w := taskWorld(t)
	w.Configure("mode = 'auto'")
	require.Zero(t, w.Run("run", "a script would serve").Code)
	w.awaitGone("sleep 4242")

	s := w.session()
	s.Turn("serve")
	s.Editor.Close()
	e := w.Editor()
	rows := listTasks(e)
	require.Len(t, rows, 1)
	assert.Equal(t, []any{state.TaskServing, 1, "echo up; sleep 4242"}, []any{rows[0].State, rows[0].Jobs, rows[0].Doing})
	assert.Contains(t, w.Run("daemon", "status", "--json").Stdout, `"busy":true`, "so it neither exits nor hands over")
	require.Eventually(t, func() bool { return w.running("sleep 4242") }, testbed.Patience, 10*time.Millisecond)
	assert.Equal(t, "Stopped “serve”", testbed.Call(e, api.TasksStop, params(s)).Text)
	assert.False(t, w.running("sleep 4242"))
	assert.Empty(t, listTasks(e))

	s = e.Attach(s.ID)
	s.Turn("again, serve")
	assert.Contains(t, string(w.model.Requests()[len(w.model.Requests())-1].Body), "Stopped by the user: job 1")
	testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true})
	typeIn(s, "&hang")
	awaitTask(e, "hang", func(task state.Task) bool { return task.Changed.Added == 3 })
	w.killDaemon()
	e.Close()

	s = w.Editor().Attach(s.ID)
	awaitText(t, s, "“hang” has stopped: the turn was interrupted because the server stopped")
	awaitText(t, s, "Ended when the server stopped")
	assert.Equal(t, state.TaskFailed, listTasks(s.Editor)[0].State)
	s.Turn("what now")
	assert.Contains(t, w.told(), "The background task “hang” has stopped")
	assert.Contains(t, w.told(), "job 1 (echo up; sleep 4242)")
}

func TestATaskIsNotContinuedInItsStartersPlaceAndItsJobsEndIsTold(t *testing.T) {
	w := taskWorld(t)
	w.Configure("mode = 'auto'")
	w.Write("old.txt", "")
	commitAll(t, w.Bed)
	s := w.session()
	e := s.Editor
	latest := func() string {
		return testbed.Call(w.Editor(), api.SessionOpen, api.OpenParams{Latest: true, Used: true}).Snapshot.Session.ID
	}
	testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true})
	typeIn(s, "&edit and serve")
	id := awaitTask(e, "edit and serve", inState(state.TaskReady)).Session.ID
	awaitText(t, s, "is done")

	landed := testbed.Call(e, api.TasksLand, api.SessionParams{SessionID: id})
	assert.Contains(t, landed.Text, "/undo in session "+id+" takes")
	task := e.Attach(id)
	awaitText(t, task, "Stopped with the worktree: job 1 (echo up; sleep 4242)")
	assert.Equal(t, s.ID, latest(), "the task is newer, but the person has not written in it")
	task.Turn("go on")
	assert.Contains(t, w.told(), "Stopped with the worktree: job 1")
	assert.Equal(t, id, latest())
}

func TestNotifyCommandRunsWhenNobodyLooks(t *testing.T) {
	w := taskWorld(t)
	heard := filepath.Join(w.Root, "heard")
	w.Configure("notify.command = 'cat >> " + heard + "; test ! -e fail || { echo no bus; exit 3; }'")
	w.Write(".agentls/config.toml", "notify.command = 'touch untrusted'")
	w.Write(".env", "TOKEN=s3cr3t-0f-th3-pr0j3ct\n")
	require.Zero(t, w.Run("run", "a script").Code)

	s := w.session()
	e := s.Editor
	testbed.Call(e, api.TasksWatch, api.WatchParams{})
	s.Turn("in sight")
	awaitEvent(e, "in sight", state.EventDone)
	testbed.Call(e, api.TasksWatch, api.WatchParams{Away: true})
	w.Write("fail", "")
	typeIn(s, "&$(touch run) s3cr3t-0f-th3-pr0j3ct ask")
	require.Eventually(t, func() bool { return len(w.grep("notify.command exited with 3: no bus")) > 0 },
		testbed.Patience, 50*time.Millisecond)

	lines := strings.Split(strings.TrimSpace(w.Read(heard)), "\n")
	require.Len(t, lines, 1)
	event := decode[state.TaskEvent](t, lines[0])
	assert.Equal(t, state.EventWaiting, event.Kind)
	assert.Contains(t, event.Text, "$(touch run)")
	assert.NotContains(t, lines[0], "s3cr3t")
	assert.NoFileExists(t, w.Path("run"))
	assert.NoFileExists(t, w.Path("untrusted"))

	testbed.Call(e, api.TasksWatch, api.WatchParams{})
	complaint := awaitEvent(e, "$(touch run) s3cr3t-0f-th3-pr0j3ct ask", state.EventFailed)
	assert.Equal(t, "notify.command exited with 3: no bus", complaint.Text)
}

func TestADelegateIsListedWithItsProjectAndItsDeathIsTold(t *testing.T) {
	w := taskWorld(t)
	sub := w.Path("sub")
	require.NoError(t, os.Mkdir(sub, 0o700))
	e := w.Serve()
	e.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Terminals: true}}})
	opened := make(chan state.Opening, 1)
	e.Handle(string(api.TerminalOpen), func(raw json.RawMessage) any {
		opened <- decode[state.Opening](t, string(raw))
		return nil
	})
	e.Handle(string(api.TerminalClose), func(json.RawMessage) any { return nil })
	parent := e.NewSession(api.NewParams{})
	testbed.Call(e, api.TasksWatch, api.WatchParams{Rows: true})
	testbed.Call(e, api.TerminalRegister, api.RegisterParams{TerminalID: "1", SessionID: parent.ID, Cwd: sub})
	delegate := func(prompt string) state.Opening {
		typeIn(parent, "?"+prompt)
		o := <-opened
		testbed.Call(e, api.TerminalRegister, api.RegisterParams{TerminalID: o.TerminalID, Cwd: o.Cwd})
		return o
	}

	native := delegate("please break")
	program := w.Command("run", native.Argv[len(native.Argv)-1])
	program.Dir, program.Env = native.Cwd, slices.Concat(w.Env, native.Env)
	assert.Equal(t, 1, w.Start(program)().Code)
	awaitText(t, parent, "“please break” has stopped")
	e.Notify(string(api.TerminalClosed), api.TerminalParams{TerminalID: native.TerminalID})

	w.Configure("delegate.agent = 'claude'\ndelegate.command = ['true']")
	dying, stopped := delegate("will die"), delegate("will be stopped")
	report := state.Report{ID: dying.TerminalID, Agent: "claude", Cwd: sub, Status: state.SessionWaiting}
	testbed.Call(e, api.AgentReport, report)
	assert.True(t, awaitEvent(e, "will die", state.EventWaiting).External)
	assert.Equal(t, w.Dir, awaitTask(e, "will die", inState(state.TaskWaiting)).Session.Project)
	listed := testbed.Call(e, api.SessionList, api.ListParams{Cwd: w.Dir, External: true}).Sessions
	assert.ElementsMatch(t, []string{"?please break", "please break", "will die", "will be stopped"}, titlesOf(listed))
	choices := testbed.Call(e, api.ChatComplete, api.CompleteParams{SessionID: parent.ID, Text: "/sessions "}).Choices
	assert.Len(t, choices, len(listed))

	assert.Contains(t, testbed.Call(e, api.TasksStop, api.SessionParams{SessionID: stopped.TerminalID}).Text, "Closed")
	e.Notify(string(api.TerminalClosed), api.TerminalParams{TerminalID: stopped.TerminalID})
	e.Notify(string(api.TerminalClosed), api.TerminalParams{TerminalID: dying.TerminalID})
	awaitEvent(e, "will die", state.EventFailed)
	awaitText(t, parent, "The delegate “will die” has ended before it was done")
	assert.Empty(t, listTasks(e))
	parent.Turn("what now")
	assert.Equal(t, 1, strings.Count(w.told(), "The delegate "))
	assert.Contains(t, w.told(), "The background task “please break” has stopped")

	delegate("will be lost")
	require.Eventually(t, func() bool { return len(w.grep(`":"“will be lost”"`)) > 0 }, testbed.Patience, 50*time.Millisecond)
	require.Zero(t, w.Run("daemon", "stop").Code)
	after := awaitText(t, w.Editor().Attach(parent.ID), "The server stopped while the delegate “will be lost” was at work")
	assert.Equal(t, 1, strings.Count(strings.Join(outline(after), "\n"), "The server stopped while"))
}
