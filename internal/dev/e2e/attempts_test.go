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

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// untidyCheck passes for the right answer, and leaves a mess behind. It hangs for the answer "hang".
const untidyCheck = `echo junk > report; echo more >> tracked; rm check.sh; echo "$DEPLOY_TOKEN"
mkdir -p out.log; seq -f out.log/%g 201 | xargs touch
grep -q hang answer && exec sleep 987
grep -qx right answer || { echo the answer is wrong; exit 1; }
`

// contest is a repository with uncommitted work, and a model that writes its own name as the answer.
// The model "slow" never answers, "busy" never ends, and "limited" is at its limit.
func contest(t *testing.T, settings string) *world {
	t.Parallel()
	w := &world{Bed: testbed.New(t), t: t}
	w.model = scripted.Serve(t, scripted.Config{Script: func(request scripted.Request) scripted.Reply {
		switch prompt, step := request.Prompt(); {
		case request.Model == "slow":
			return scripted.Reply{Gate: scripted.NewGate()}
		case request.Model == "busy":
			return scripted.Use("glob", scripted.Args{"pattern": strings.Repeat("a", 1+step)})
		case request.Model == "limited":
			return scripted.Reply{Status: 429, Raw: `{"error": {"code": "insufficient_quota", "message": "No credit"}}`}
		case request.Model == "chat" || step > 0:
			return say("done")
		case strings.Contains(prompt, "conflict"):
			return shell("cp tracked answer")
		}
		return write("answer", request.Model+"\n")
	}})
	w.Setenv("OPENAI_BASE_URL", w.model.URL)
	w.Setenv("OPENAI_API_KEY", testbed.Key)
	w.Setenv("AGENTLS_MODEL", "openai/chat")
	w.Setenv("DEPLOY_TOKEN", "tok-5f3a9c1e7b2d4086")
	w.Configure(settings)
	w.Write("check.sh", untidyCheck)
	w.Write(".gitignore", "*.log\n")
	w.Write("tracked", "committed\n")
	commitAll(t, w.Bed)
	w.Write("tracked", "uncommitted\n")
	return w
}

const checked = "try.check = 'sh check.sh'\npermissions.allow = ['shell(sh check.sh)', 'shell(cp tracked answer)']\n"

func commitAll(t *testing.T, bed *testbed.Bed) {
	git := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm first")
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
}

func attemptsOf(s *testbed.Session) []state.Task {
	return testbed.Call(s.Editor, api.AttemptsList, api.SessionParams{SessionID: s.ID}).Attempts
}

func awaitAttempts(t *testing.T, s *testbed.Session, holds func([]state.Task) bool) (rows []state.Task) {
	t.Helper()
	for deadline := time.Now().Add(testbed.Patience); ; time.Sleep(10 * time.Millisecond) {
		if rows = attemptsOf(s); holds(rows) {
			return rows
		}
		require.True(t, time.Now().Before(deadline), "%+v", rows)
	}
}

// answerTo returns the text of a slash command's notice.
func answerTo(s *testbed.Session, command string) string {
	id := s.Send(command)
	now := s.AwaitIdle(id)
	return now.Items[now.ItemIndex(id)].Text
}

func TestTryFromStartToLanding(t *testing.T) {
	w := contest(t, checked)
	w.Write("build.log", "what git ignores\n")
	s := w.session()
	for text, why := range map[string]string{
		"/try":                        "this session has no attempts",
		"/try native,custom:none go":  "is not an agent",
		"/try native,nowhere/some go": "nothing was started, since nowhere/some cannot work",
	} {
		assert.Contains(t, testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text}).Message, why)
	}
	elsewhere := s.Editor.NewSession(api.NewParams{Cwd: w.Env.Home()})
	refusal := testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: elsewhere.ID, Text: "/try native go"})
	assert.Contains(t, refusal.Message, "needs a git repository")
	assert.Empty(t, w.model.Requests())
	completions := testbed.Call(s.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/try codex, nat"})
	assert.Equal(t, "codex, native", completions.Choices[0].Text)

	testbed.Call(s.Editor, api.ChatSend, api.SendParams{
		SessionID: s.ID, Text: "/try openai/wrong, openai/right,openai/slow answer @build.log", DraftSeq: new(int64(1)),
		Attachments: []state.Attachment{{Kind: state.AttachmentFile, Path: w.Path("tracked")}},
	})
	w.Write("tracked", "a second later\n")
	rows := awaitAttempts(t, s, func(rows []state.Task) bool { return rows[0].CanLand && rows[1].CanLand })
	for _, row := range rows[:2] {
		assert.Equal(t, "uncommitted\n", w.Read(filepath.Join(row.Session.Cwd, "tracked")))
		assert.Equal(t, state.Lines{Files: 1, Added: 1}, row.Changed, "what the check wrote does not count")
		assert.Equal(t, s.ID, row.Session.StartedBy)
		assert.Positive(t, row.Attempt.Seconds)
	}
	prompt, _ := w.model.Requests()[0].Prompt()
	assert.Contains(t, prompt, "Attached tracked:\n```\nuncommitted")
	assert.Contains(t, prompt, "what git ignores")
	assert.Equal(t, state.CheckFailed, rows[0].Attempt.Check)
	assert.Contains(t, rows[0].Attempt.Output, "the answer is wrong")
	assert.NotContains(t, rows[0].Attempt.Output, "tok-5f3a")
	assert.Equal(t, state.CheckPassed, rows[1].Attempt.Check)
	assert.Equal(t, state.TaskRunning, rows[2].State)
	awaitAttempts(t, s, func(now []state.Task) bool { return now[2].Attempt.Seconds > rows[2].Attempt.Seconds })
	assert.Contains(t, answerTo(s, "/try diff 2"), "+right")

	winner := s.Editor.Attach(rows[1].Session.ID)
	refusal = testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: winner.ID, Text: "/try native go"})
	assert.Contains(t, refusal.Message, "is an attempt itself")
	fresh := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: winner.ID, Text: "/new"}).SwitchTo
	assert.Equal(t, state.ModeAsk, s.Editor.Attach(fresh).State().Session.Mode, "mode edit was the attempt's alone")
	assert.Contains(t, s.State().Items[0].Text, "They work in mode edit and not ask")
	edit := func(line string) {
		winner.AwaitIdle(testbed.Call(s.Editor, api.TerminalRun, api.RunParams{SessionID: winner.ID, Command: line}).ItemID)
	}
	edit("touch extra")
	assert.Empty(t, attemptsOf(s)[1].Attempt.Check, "the pass was for other files")
	edit("rm extra")
	assert.Equal(t, state.CheckPassed, attemptsOf(winner)[1].Attempt.Check)

	fork := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "/fork"}).SwitchTo
	assert.Empty(t, attemptsOf(s.Editor.Attach(fork)))

	landing := s.Send("/try land 2")
	question := s.AwaitApproval()
	assert.Equal(t, "openai/right has landed. Discard openai/wrong and openai/slow?", question.Title)
	assert.Equal(t, "right\n", w.Read("answer"))
	assert.Equal(t, "a second later\n", w.Read("tracked"))
	assert.NoFileExists(t, w.Path("report"))
	assert.DirExists(t, rows[0].Session.Cwd, "nothing goes before the person says so")
	s.Respond(question, state.Answer{OptionID: "discard"})
	s.AwaitIdle(landing)
	for i, row := range attemptsOf(s) {
		assert.Equal(t, []state.Fate{state.FateDiscarded, state.FateLanded, state.FateDiscarded}[i], row.Attempt.Fate)
		assert.Equal(t, state.TaskDone, row.State)
		assert.NoDirExists(t, row.Session.Cwd)
	}
	assert.Contains(t, answerTo(s, "/recover discarded"), "answer (from a worktree)")
	s.Turn("what now?")
	assert.Contains(t, w.told(), "applied the work of openai/right to the repository, which changed answer")
}

func TestTryReportsOnceAndSurvivesAKill(t *testing.T) {
	w := contest(t, "try.check = 'sh check.sh'")
	s := w.session()
	testbed.Call(s.Editor, api.TasksWatch, api.WatchParams{})
	s.Send("/try openai/right,openai/wrong go")

	// Without a sandbox, the check does not run unasked.
	rows := awaitAttempts(t, s, func(rows []state.Task) bool { return rows[0].Approval != nil && rows[1].Approval != nil })
	assert.Contains(t, s.State().Items[0].Text, "No sandbox")
	for i, option := range []string{state.OptionAllow, state.OptionDeny} {
		testbed.Call(s.Editor, api.ApprovalRespond, api.RespondParams{
			SessionID: rows[i].Session.ID, ApprovalID: rows[i].Approval.ID, Answer: state.Answer{OptionID: option},
		})
	}
	var news state.TaskEvent
	s.Editor.Await("the news", func(m testbed.Message) bool {
		return m.Method == string(api.TasksEvent) && json.Unmarshal(m.Params, &news) == nil && news.Kind != state.EventWaiting
	})
	assert.Equal(t, s.ID, news.SessionID)
	assert.Contains(t, news.Text, "1 of 2 attempts changed files and passed")
	s.Await("the table", func(now state.Snapshot) bool {
		return strings.Contains(now.Items[len(now.Items)-1].Text, "openai/wrong: The check did not run")
	})

	heard := filepath.Join(w.Root, "heard")
	w.Configure(checked + "notify.command = 'cat >> " + heard + "'")
	s.Send("/try openai/hang,openai/slow again")
	require.Eventually(t, func() bool { return w.running("sleep 987") }, testbed.Patience, 10*time.Millisecond)
	awaitAttempts(t, s, func(rows []state.Task) bool {
		w.Run("sessions", "list") // It saves what is open.
		return rows[0].Attempt.Check == state.CheckRunning
	})
	w.killDaemon()
	s = w.Editor().Attach(s.ID)
	after := awaitAttempts(t, s, func(rows []state.Task) bool { return rows[0].CanLand })
	assert.Equal(t, state.Lines{Files: 1, Added: 1}, after[0].Changed)
	assert.Empty(t, after[0].Attempt.Check)
	assert.Equal(t, []state.TaskState{state.TaskFailed, state.TaskFailed}, []state.TaskState{after[0].State, after[1].State})
	awaitText(t, s, "“openai/slow: again” has stopped")
	testbed.Call(s.Editor, api.TasksWatch, api.WatchParams{Away: true})
	require.Eventually(t, func() bool {
		news, _ := os.ReadFile(heard)
		return strings.Count(string(news), `"kind":"failed"`) == 2
	}, testbed.Patience, 10*time.Millisecond)

	// The first set is still whole, and one of it can be landed from the view of all tasks.
	testbed.Call(s.Editor, api.TasksLand, api.SessionParams{SessionID: rows[0].Session.ID})
	first := s.Editor.Attach(rows[0].Session.ID)
	assert.Contains(t, first.AwaitApproval().Reason, "/undo in session "+first.ID+" takes")
	first.Respond(first.AwaitApproval(), state.Answer{OptionID: state.OptionDeny})
	assert.Equal(t, "right\n", w.Read("answer"))
	assert.Equal(t, "wrong\n", w.Read(filepath.Join(rows[1].Session.Cwd, "answer")))
}

func TestAKillAtTheQuestionAboutTheRestFailsNoAttempt(t *testing.T) {
	w := contest(t, "")
	s := w.session()
	s.Send("/try openai/right,openai/wrong go")
	rows := awaitAttempts(t, s, func(rows []state.Task) bool { return rows[0].CanLand && rows[1].CanLand })
	testbed.Call(s.Editor, api.TasksLand, api.SessionParams{SessionID: rows[0].Session.ID})
	w.Run("sessions", "list") // It saves what is open.
	w.killDaemon()

	e := w.Editor()
	left := listTasks(e)
	require.Len(t, left, 1)
	assert.Equal(t, rows[1].Session.ID, left[0].Session.ID)
	notice := last(e.Attach(rows[0].Session.ID).State())
	assert.Equal(t, "the server stopped before this command had ended", notice.Text)
	assert.False(t, notice.Retryable)
}

func TestAnAttemptThatLosesItsPassInAConflictDoesNotLand(t *testing.T) {
	w := contest(t, checked)
	s := w.session()
	s.Send("/try openai/right go")
	awaitAttempts(t, s, func(rows []state.Task) bool { return rows[0].CanLand })
	w.Write("answer", "mine\n")

	landing := s.Send("/try land 1")
	s.Respond(s.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	now := s.AwaitIdle(landing)
	assert.Contains(t, now.Items[now.ItemIndex(landing)].Text, "the check no longer passes")
	assert.Equal(t, "mine\n", w.Read("answer"))
	assert.Equal(t, state.CheckFailed, attemptsOf(s)[0].Attempt.Check)

	assert.Contains(t, answerTo(s, "/try land 1"), "Applied")
	assert.Equal(t, "uncommitted\n", w.Read("answer"))
}

// tried is what run --try --json prints.
type tried struct {
	SessionID string
	Attempts  []struct {
		Name, State, Diff, CheckOutput, Error string
		Passed                                *bool
		Cost                                  *float64
		Added                                 int
	}
}

func decodeTried(t *testing.T, result testbed.Result) (all tried) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &all), "%+v", result)
	return all
}

func TestRunTry(t *testing.T) {
	w := contest(t, checked+"fallback = ['openai/right']\npermissions.ask = ['read(private.log)']")
	w.Write("build.log", "what git ignores\n")
	w.Write("private.log", "what a rule asks about\n")
	w.Write(filepath.Join(w.Root, "outside"), "what lies outside\n")
	require.NoError(t, os.Symlink(filepath.Join(w.Root, "outside"), w.Path("link.log")))
	result := w.Run("run", "--try", "openai/wrong,openai/right,openai/busy,openai/limited", "--max-steps=3", "--json",
		"see @build.log @private.log @link.log")
	sent := string(w.model.Requests()[0].Body)
	assert.Contains(t, sent, "what git ignores")
	assert.NotContains(t, sent, "what a rule asks about")
	assert.NotContains(t, sent, "what lies outside")
	assert.Zero(t, result.Code, result.Stderr)
	all := decodeTried(t, result)
	require.Len(t, all.Attempts, 4)
	assert.Equal(t, new(false), all.Attempts[0].Passed)
	assert.Contains(t, all.Attempts[0].CheckOutput, "the answer is wrong")
	assert.Equal(t, new(true), all.Attempts[1].Passed)
	assert.Nil(t, all.Attempts[1].Cost)
	assert.Contains(t, all.Attempts[1].Diff, "+++ b/answer\n@@ -0,0 +1 @@\n+right\n")
	assert.Contains(t, all.Attempts[2].Error, "its limit of 3 steps")
	assert.Contains(t, all.Attempts[3].Error, "out of credit")
	assert.Empty(t, all.Attempts[3].Diff, "no other model may go on in its name")
	assert.NoFileExists(t, w.Path("answer"))
	assert.Contains(t, w.Run("run", "--session", all.SessionID, "/try land 2").Stdout, "The other attempts stay")
	assert.Equal(t, "right\n", w.Read("answer"))
	require.NoError(t, os.Remove(w.Path("answer")))

	w.Configure(checked + "try.timeout = '50ms'")
	result = w.Run("run", "--try", "openai/hang", "go")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stdout, "The check was stopped after 50ms")
	assert.Contains(t, result.Stdout, `"/try land N"`)

	for _, wrong := range []string{"", "native codex", "stop", "nativ"} {
		assert.Equal(t, 2, w.Run("run", "--try", wrong, "go").Code, wrong)
	}
	w.Configure("")
	w.Write(".agentls/config.toml", checked)
	result = w.Run("run", "--try", "openai/wrong", "go")
	assert.Zero(t, result.Code, result.Stderr)
	assert.Contains(t, result.Stdout, "No check is set", "the folder is not trusted")
	w.Run("trust")
	assert.Contains(t, w.Run("run", "-c", "/try check").Stdout, "openai/wrong: the answer is wrong")

	cmd := w.Command("run", "--try", "openai/slow", "--json", "go")
	wait := w.Start(cmd)
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(w.model.Requests(), func(r scripted.Request) bool { return r.Model == "slow" })
	}, testbed.Patience, 10*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	result = wait()
	assert.Equal(t, 1, result.Code)
	assert.Equal(t, "Cancelled", decodeTried(t, result).Attempts[0].Error)
}
