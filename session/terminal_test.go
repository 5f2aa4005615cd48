package session_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/terminals"
)

// host has one terminal, and notes what it is asked to do.
type host struct {
	client.TerminalHost
	*window
	world *world
	done  chan any
}

func (h host) Type(_ context.Context, _ string, typing state.Typing) error {
	h.done <- typing.Text
	return nil
}

func (h host) Open(_ context.Context, opening state.Opening) (string, error) {
	h.done <- opening.Argv
	return "", nil
}

func (host) Read(context.Context, string) (string, error) { return "", nil }

func withTerminal(t *testing.T, answer agent, config, policy string) host {
	w := newWorld(t, answer)
	w.SetPolicyDir(w.dir)
	h := host{window: w.create(), world: w, done: make(chan any, 4)}
	h.connect(&client.Client{Host: h, Env: h.client.Env.With("PATH", w.dir)})
	h.put(filepath.Join(h.client.Env.ConfigDir(), "config.toml"), config)
	h.decree(policy)
	require.NoError(t, w.Terminals.Register(h.client, terminals.Registration{TerminalID: "1", SessionID: h.ID(), Shell: "bash", Cwd: w.cwd, Pid: 7}))
	t.Cleanup(func() { w.Terminals.CloseAll(h.client) })
	return h
}

func (h host) put(path, text string) {
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o700))
}

func (h host) decree(policy string) {
	h.put(filepath.Join(h.world.dir, "policy.toml"), policy)
}

// finish returns the failure that stands after a command.
func (h host) finish(command string, exitCode int) *state.Failure {
	require.NoError(h.t, h.world.Terminals.CommandFinished(h.client, terminals.Finished{TerminalID: "1", Command: command, ExitCode: exitCode, Output: "its output"}))
	return h.catchUp().Session.Failure
}

// proposeThePrompt offers the prompt as a command for the terminal, and says what came of it.
func proposeThePrompt(ctx context.Context, turn *session.Turn) error {
	history := lastPrompt(turn)
	command := history[strings.LastIndex(history, "\n")+1:]
	if _, err := turn.StartTool(state.Tool{Name: "run"}).Window().Propose(ctx, terminals.Proposal{Command: command}); err != nil {
		return say(turn, err.Error())
	}
	return say(turn, "typed")
}

func TestWhatThePersonCutsShortIsNoFailureAndClearsNone(t *testing.T) {
	h := withTerminal(t, echo, "", "")
	for _, code := range []int{130, 141, 146, 148} {
		assert.Nil(t, h.finish("vim", code))
	}
	h.finish("make", 2)
	assert.Equal(t, "make", h.finish("vim", 148).Command)
	assert.Equal(t, "crash", h.finish("crash", 139).Command)
}

func TestWithoutDetectNothingShowsAndFixStillWorks(t *testing.T) {
	h := withTerminal(t, echo, "autofix.detect = false\nautofix.suggest = true", "")
	assert.Nil(t, h.finish("make", 2))
	assert.Empty(t, h.catchUp().Items)
	h.turn("/fix")
	assert.Contains(t, h.view.Items[1].Text, "its output")
	assert.Equal(t, "Fix make", h.view.Session.Title)
}

func TestNoFixIsSuggestedDuringATurn(t *testing.T) {
	h := withTerminal(t, askToRun, "autofix.suggest = true", "")
	h.submit("make")
	h.awaitApproval()
	items := len(h.view.Items)
	require.NotNil(t, h.finish("mak", 127))
	assert.Len(t, h.view.Items, items)
}

func TestAFailureFromBeforeTheSessionIsNotReplayed(t *testing.T) {
	h := withTerminal(t, echo, "", "")
	require.NoError(t, h.world.Terminals.Register(h.client, terminals.Registration{TerminalID: "1"}))
	assert.Nil(t, h.finish("make", 2))
	require.NoError(t, h.world.Terminals.Register(h.client, terminals.Registration{TerminalID: "1", SessionID: h.ID()}))
	assert.Nil(t, h.catchUp().Session.Failure)
	_, err := h.trySubmit(session.Prompt{Text: "/fix"})
	assert.Equal(t, problem.NoTerminal, reason(err))
}

func TestThePolicyTurnsAutofixOff(t *testing.T) {
	h := withTerminal(t, echo, "", "")
	require.NotNil(t, h.finish("make", 2))
	h.decree("allow_autofix = false")
	_, err := h.trySubmit(session.Prompt{Text: "/fix"})
	assert.ErrorContains(t, err, "does not allow /fix")

	h.put(filepath.Join(h.client.Env.ConfigDir(), "config.toml"), "autofix.suggest = true")
	assert.Nil(t, h.finish("make", 2))
	assert.Empty(t, h.view.Items)
}

func TestThePolicyTurnsReportsOff(t *testing.T) {
	h := withTerminal(t, echo, "", "allow_hooks = false")
	assert.Equal(t, problem.Forbidden, reason(h.world.Terminals.Report(h.client, state.Report{ID: "x", Agent: "claude", Status: state.SessionRunning})))
}

func TestThePolicyLimitsDelegates(t *testing.T) {
	for config, setting := range map[string]string{"delegate.agent = 'claude'": "delegate.agent", "delegate.command = ['mine']": "delegate.command"} {
		h := withTerminal(t, echo, config, "allowed_agents = ['native']")
		_, err := h.trySubmit(session.Prompt{Text: "?tidy up"})
		assert.Equal(t, problem.Forbidden, reason(err))
		assert.ErrorContains(t, err, setting)
	}
}

func TestEachDelegateGetsThePromptAsOneArgument(t *testing.T) {
	const task = `it's "one" $(word)`
	for agent, want := range map[string][]string{
		"native": {"agentls", task}, "copilot": {"copilot", "-i", task}, "claude": {"claude", task},
		"codex": {"codex", task}, "gemini": {"gemini", task}, "opencode": {"opencode", "--prompt", task},
	} {
		h := withTerminal(t, echo, "delegate.agent = '"+agent+"'", "")
		h.put(filepath.Join(h.world.dir, want[0]), "")
		h.submit("?" + task)
		assert.Equal(t, want, <-h.done)
	}
}

func TestADelegateThatReportsUnderItsOwnIDIsKnownByItsPrompt(t *testing.T) {
	h := withTerminal(t, echo, "delegate.agent = 'codex'", "")
	h.put(filepath.Join(h.world.dir, "codex"), "")
	for _, task := range []string{"first task", "second task"} {
		h.submit("?" + task)
		<-h.done
	}
	for _, report := range []state.Report{
		{ID: "b", Title: "second task", Status: state.SessionRunning}, {ID: "b", Status: state.SessionWaiting},
		{ID: "c", Title: "by hand", Status: state.SessionIdle},
	} {
		report.Agent, report.Cwd = "codex", h.world.cwd
		require.NoError(t, h.world.Terminals.Report(h.client, report))
	}
	listed, err := h.world.ListAll(session.Filter{})
	require.NoError(t, err)
	var got []string
	for _, entry := range listed {
		if entry.External {
			got = append(got, entry.Title+": "+string(entry.Status))
		}
	}
	assert.ElementsMatch(t, []string{"first task: running", "second task: waiting", "by hand: idle"}, got)
}

func TestAutoIsNoWayAroundADenyRuleOrPlanMode(t *testing.T) {
	h := withTerminal(t, proposeThePrompt, "confirm.input = 'auto'", "deny = ['shell(curl *)']")
	assert.Equal(t, "typed", h.turn("make"))
	assert.Equal(t, "make", <-h.done)
	for _, step := range [][2]string{{"auto", "curl example"}, {"plan", "make"}} {
		h.turn("/mode " + step[0])
		h.submit(step[1])
		require.NoError(t, h.Respond(h.awaitApproval().ID, state.Answer{OptionID: state.OptionDeny}))
		h.awaitIdle()
		assert.Empty(t, h.done)
	}
}

func TestAScriptsCardOutlastsATurn(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		h := withTerminal(t, askToRun, "", "")
		script, err := h.world.Terminals.ForScript(&client.Client{}, "", 7)
		require.NoError(t, err)
		h.submit("make")
		permission := h.awaitApproval()
		proposed := make(chan error)
		go func() {
			_, err := script.Propose(t.Context(), terminals.Proposal{Command: "ls"})
			proposed <- err
		}()
		card := h.await(func(s state.Snapshot) bool { return len(s.Approvals) == 2 }).Approvals[1]

		if cancelled {
			h.Cancel()
		} else {
			require.NoError(t, h.Respond(permission.ID, state.Answer{OptionID: state.OptionAllow}))
		}
		h.await(func(s state.Snapshot) bool { return !s.Session.Working() })
		require.NoError(t, h.Respond(card.ID, state.Answer{OptionID: state.OptionRun}))
		require.NoError(t, <-proposed)
		assert.Equal(t, "ls", <-h.done)
		h.awaitIdle()
	}
}
