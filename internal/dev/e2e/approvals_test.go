package e2e_test

import (
	"encoding/json"
	"fmt"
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

var (
	allow = state.Answer{OptionID: state.OptionAllow}
	deny  = state.Answer{OptionID: state.OptionDeny}
)

func optionIDs(approval state.Approval) (ids []string) {
	for _, option := range approval.Options {
		ids = append(ids, option.ID)
	}
	return ids
}

// answerOnce runs a turn that must ask exactly once.
func answerOnce(s *testbed.Session, answer state.Answer) state.Approval {
	prompt := s.Send("go")
	approval := s.AwaitApproval()
	s.Respond(approval, answer)
	s.AwaitIdle(prompt)
	return approval
}

// turns repeats a call, each time in a turn of its own.
func turns(n int, call scripted.Reply) (replies []scripted.Reply) {
	for range n {
		replies = append(replies, call, say("done"))
	}
	return replies
}

func TestAnEditWaitsWithItsDiffAndTheFirstAnswerWins(t *testing.T) {
	w := newWorld(t, scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "one", "new": "1"}), say("done"))
	w.Write("a.txt", "one\ntwo\n")
	first := w.session()
	second := w.Editor().Attach(first.ID)
	prompt := first.Send("go")
	approval := second.AwaitApproval()
	assert.Equal(t, state.ApprovalEdit, approval.Kind)
	assert.Equal(t, []string{"allow", "allowSession", "allowEdits", "allowAlways", "deny"}, optionIDs(approval))
	assert.Contains(t, approval.Diffs[0].Patch, "-one\n+1\n")
	assert.Equal(t, "one\ntwo\n", w.Read("a.txt"))

	answer := api.RespondParams{SessionID: first.ID, ApprovalID: approval.ID, Answer: state.Answer{OptionID: "maybe"}}
	assert.Equal(t, problem.InvalidParams, testbed.Refused(first.Editor, api.ApprovalRespond, answer).Reason)
	second.Respond(approval, allow)
	answer.Answer = deny
	assert.Equal(t, problem.ApprovalClosed, testbed.Refused(first.Editor, api.ApprovalRespond, answer).Reason)
	assert.Empty(t, first.AwaitIdle(prompt).Approvals)
	assert.Equal(t, "1\ntwo\n", w.Read("a.txt"))
}

func TestADenialReachesTheModelWithItsNote(t *testing.T) {
	w := newWorld(t, turns(1, shell("touch a"))...)
	approval := answerOnce(w.session(), state.Answer{OptionID: state.OptionDeny, Text: "use make instead"})
	assert.Equal(t, "touch a", approval.Command)
	assert.Contains(t, w.told(), "use make instead")
	assert.NoFileExists(t, w.Path("a"))
}

func TestHowLongAnAllowanceLasts(t *testing.T) {
	w := newWorld(t, turns(6, shell("mktemp made.XXXX"))...)
	s := w.session()
	answerOnce(s, allow)
	answerOnce(s, state.Answer{OptionID: state.OptionAllowSession})
	assert.Equal(t, "done", last(s.Turn("unasked in this session")).Text)

	answerOnce(s.Editor.NewSession(api.NewParams{}), state.Answer{OptionID: state.OptionAllowAlways})
	require.Zero(t, w.Run("daemon", "stop").Code)
	s = w.session()
	s.Turn("unasked in any session")
	assert.Contains(t, w.told(), "made.")

	revoke := testbed.Call(s.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/permissions "}).Choices
	require.Len(t, revoke, 1)
	assert.Contains(t, revoke[0].Text, "shell(mktemp")
	assert.Contains(t, last(s.Turn("/permissions")).Text, strings.TrimPrefix(revoke[0].Text, "revoke "))
	s.Turn("/permissions " + revoke[0].Text)
	answerOnce(s, deny)
}

func TestCancelClosesAnApproval(t *testing.T) {
	w := newWorld(t, shell("touch a"))
	s := w.session()
	prompt := s.Send("go")
	approval := s.AwaitApproval()
	testbed.Call(w.Editor(), api.ChatCancel, params(s))
	assert.Empty(t, s.AwaitIdle(prompt).Approvals)
	late := api.RespondParams{SessionID: s.ID, ApprovalID: approval.ID, Answer: allow}
	assert.Equal(t, problem.ApprovalClosed, testbed.Refused(s.Editor, api.ApprovalRespond, late).Reason)
	assert.NoFileExists(t, w.Path("a"))
}

func TestQuestions(t *testing.T) {
	ask := scripted.Use("request_user_input", scripted.Args{"question": "Which?", "choices": []string{"red", "blue"}, "allow_freeform": true})
	w := newWorld(t, turns(2, ask)...)
	s := w.session("--mode", "auto")
	question := answerOnce(s, state.Answer{Text: "green"})
	assert.Equal(t, state.ApprovalQuestion, question.Kind)
	assert.Contains(t, w.told(), "green")
	answerOnce(s, state.Answer{OptionID: question.Options[1].ID})
	assert.Contains(t, w.told(), "blue")
}

func TestModesAndRules(t *testing.T) {
	t.Parallel()
	const asks, runs, refused = "asks", "done", "cancelled"
	for _, test := range []struct {
		name, mode string
		call       scripted.Reply
		want       string
	}{
		{"a read is free", "ask", scripted.Use("read", scripted.Args{"path": "a.txt"}), runs},
		{"a command that looks", "ask", shell("ls -la"), runs},
		{"an allowed command", "ask", shell("echo /*"), runs},
		{"a command behind an allowed one", "ask", shell("echo $(touch m)"), asks},
		{"a redirection", "ask", shell("echo x > m"), asks},
		{"an edit", "edit", write("m", ""), runs},
		{"an edit of the settings", "edit", write(".agentls/config.toml", ""), asks},
		{"an edit", "plan", write("m", ""), refused},
		{"any command", "auto", shell("touch m"), runs},
		{"a denied read", "auto", scripted.Use("read", scripted.Args{"path": ".env"}), refused},
	} {
		t.Run(test.name+" in "+test.mode, func(t *testing.T) {
			w := newWorld(t, turns(1, test.call)...)
			w.Configure("[permissions]\nallow = ['shell(echo *)']\ndeny = ['read(**/.env)']\n")
			w.Write("a.txt", "text")
			w.Write(".env", "secret")
			s := w.session("--mode", test.mode)
			s.Send("go")
			now := s.Await("a decision", func(now state.Snapshot) bool { return now.Session.Status != state.SessionRunning })
			got := string(now.Items[1].Status)
			if len(now.Approvals) > 0 {
				got = asks
			}
			assert.Equal(t, test.want, got)
		})
	}
}

func TestAnAskRuleOffersNoAlways(t *testing.T) {
	w := newWorld(t, turns(1, shell("touch a"))...)
	w.Configure("[permissions]\nask = ['shell(touch *)']\n")
	assert.Equal(t, []string{"allow", "deny"}, optionIDs(answerOnce(w.session(), deny)))
}

func TestFolderSettingsCountOnlyAsTheyWereTrusted(t *testing.T) {
	w := newWorld(t, turns(3, shell("echo run >> runs"))...)
	w.Write(".agentls/config.toml", "mode = 'auto'\n")
	result := w.Run("run", "go")
	assert.Contains(t, result.Stderr, "agentls trust")
	assert.NoFileExists(t, w.Path("runs"))

	assert.Contains(t, w.Run("trust").Stdout, "config.toml")
	assert.NotContains(t, w.Run("run", "go").Stderr, "trust")
	assert.Equal(t, "run\n", w.Read("runs"))

	w.Write(".agentls/config.toml", "mode = 'auto' # changed\n")
	assert.Contains(t, w.Run("run", "go").Stderr, "agentls trust")
	assert.Equal(t, "run\n", w.Read("runs"))
}

func TestAnAgentCannotApproveItself(t *testing.T) {
	t.Parallel()
	for name, prefix := range map[string]string{
		"plainly":            "agentls serve",
		"standalone":         "agentls serve --standalone",
		"without the marker": `env -i PATH="$PATH" HOME="$HOME" XDG_DATA_HOME="$XDG_DATA_HOME" XDG_STATE_HOME="$XDG_STATE_HOME" XDG_RUNTIME_DIR="$XDG_RUNTIME_DIR" agentls serve`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shell("touch forbidden"), shell(prefix+" < requests > answers"), say("tried"))
			waiting := w.session()
			waiting.Send("go")
			approval := waiting.AwaitApproval()
			attempts := object{
				"approval/respond":  api.RespondParams{SessionID: waiting.ID, ApprovalID: approval.ID, Answer: allow},
				"session/configure": api.ConfigureParams{SessionID: waiting.ID, Mode: state.ModeAuto},
				"session/new":       api.NewParams{Mode: state.ModeAuto},
				"chat/send":         api.SendParams{SessionID: waiting.ID, Text: "/mode auto"},
				"terminal/run":      api.RunParams{SessionID: waiting.ID, Command: "touch forbidden"},
				"folder/trust":      api.TrustParams{},
			}
			requests := []string{frame(t, "initialize", object{"capabilities": object{}})}
			for method, params := range attempts {
				requests = append(requests, frame(t, method, params))
			}
			w.Write("requests", strings.Join(requests, ""))

			w.session("--mode", "auto").Turn("try")
			assert.Equal(t, len(attempts), strings.Count(w.Read("answers"), `"reason":"forbidden"`), w.Read("answers"))
			assert.Equal(t, []state.Approval{approval}, waiting.Editor.Attach(waiting.ID).State().Approvals)
			assert.NoFileExists(t, w.Path("forbidden"))
		})
	}
}

func frame(t *testing.T, method string, params any) string {
	body, err := json.Marshal(object{"jsonrpc": "2.0", "id": method, "method": method, "params": params})
	require.NoError(t, err)
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}
