package terminals

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/state"
)

// fake is a session, and the host of its terminal.
type fake struct {
	Session
	client.TerminalHost
	settings settings.Settings
	answer   string

	holds   int
	failure *state.Failure
	cards   []string
	typed   []state.Typing
}

func (*fake) ID() string                               { return "s" }
func (f *fake) Release()                               { f.holds-- }
func (f *fake) ShowFailure(failure *state.Failure)     { f.failure = failure }
func (*fake) Mask(_ config.Config, text string) string { return text }

func (f *fake) Settings(*client.Client) (config.Config, error) {
	return config.Config{Settings: f.settings}, nil
}

func (f *fake) Confirm(_ context.Context, card state.Approval) (state.Answer, error) {
	f.cards = append(f.cards, card.Command)
	return state.Answer{OptionID: f.answer}, nil
}

func (f *fake) Type(_ context.Context, _ string, typing state.Typing) error {
	f.typed = append(f.typed, typing)
	return nil
}

func withTerminal(t *testing.T) (*Registry, *fake, *client.Client) {
	f := &fake{}
	f.settings.Autofix.Detect = true
	registry := &Registry{PolicyDir: t.TempDir(), Acquire: func(string) (Session, error) {
		f.holds++
		return f, nil
	}}
	owner := &client.Client{Host: f, Env: environ.Env{"HOME=" + t.TempDir()}}
	for range 2 {
		require.NoError(t, registry.Register(owner, Registration{TerminalID: "1", SessionID: "s", Shell: "bash", Pid: 7}))
	}
	return registry, f, owner
}

func TestAFailureLastsUntilASuccessOrItsTerminalsEnd(t *testing.T) {
	registry, f, owner := withTerminal(t)
	assert.Equal(t, 1, f.holds)
	require.NoError(t, registry.CommandFinished(owner, Finished{TerminalID: "1", Command: "make", ExitCode: 2, Output: "no rule"}))
	assert.Equal(t, "make", f.failure.Command)
	target, err := registry.Fix(f, &client.Client{})
	require.NoError(t, err)
	assert.Equal(t, "Fix make", target.Title())

	require.NoError(t, registry.CommandFinished(owner, Finished{TerminalID: "1", Command: "ls", ExitCode: 0}))
	assert.Nil(t, f.failure)

	require.NoError(t, registry.CommandFinished(owner, Finished{TerminalID: "1", Command: "make", ExitCode: 2}))
	registry.CloseAll(owner)
	assert.Nil(t, f.failure)
	assert.Zero(t, f.holds)
	_, err = registry.Fix(f, &client.Client{})
	assert.True(t, problem.Is(err, problem.NoTerminal), err)
}

func TestABrowsersPromptHasNoTerminal(t *testing.T) {
	registry, f, owner := withTerminal(t)
	require.NoError(t, registry.CommandFinished(owner, Finished{TerminalID: "1", Command: "make", ExitCode: 2}))
	browser := &client.Client{Browser: true}
	assert.True(t, registry.Target(f, &client.Client{}).HasTerminal())
	assert.Zero(t, registry.Target(f, browser))
	_, err := registry.Fix(f, browser)
	assert.ErrorContains(t, err, "does not reach your terminals")
}

func TestAFailureOutlastsAReload(t *testing.T) {
	registry, f, owner := withTerminal(t)
	require.NoError(t, registry.CommandFinished(owner, Finished{TerminalID: "1", Command: "make", ExitCode: 2}))
	connect := func(terminalID string, pid int) *client.Client {
		next := &client.Client{Host: f, Env: owner.Env}
		require.NoError(t, registry.Register(next, Registration{TerminalID: terminalID, SessionID: "s", Pid: pid}))
		return next
	}
	registry.CloseAll(owner)
	connect("another shell", 8)
	assert.Nil(t, f.failure)
	second := connect("2", 7)
	assert.Equal(t, &state.Failure{TerminalID: "2", Command: "make", ExitCode: 2}, f.failure)

	third := connect("3", 7) // Before the second has left.
	registry.CloseAll(second)
	target, err := registry.Fix(f, &client.Client{})
	require.NoError(t, err)
	assert.Same(t, third, target.Owner)

	require.NoError(t, registry.Close(third, "3"))
	connect("4", 7)
	assert.Nil(t, f.failure, "a terminal that the person closes takes its failure along")
}

func TestAutoTypesForAPersonsScriptButAsksForAnAgents(t *testing.T) {
	registry, f, _ := withTerminal(t)
	f.settings.Confirm.Input = settings.ConfirmAuto
	f.answer = state.OptionDeny
	propose := func(caller *client.Client, command string) error {
		window, err := registry.ForScript(caller, "", 7)
		require.NoError(t, err)
		_, err = window.Propose(t.Context(), Proposal{Command: command})
		return err
	}
	assert.NoError(t, propose(&client.Client{}, "ls"))
	assert.ErrorIs(t, propose(&client.Client{FromAgent: true}, "rm x"), policy.ErrDenied)
	assert.Equal(t, []string{"rm x"}, f.cards)
	require.Len(t, f.typed, 1)
	assert.Equal(t, "ls", f.typed[0].Text)
}
