package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestOpenFindsOrMakesASession(t *testing.T) {
	w := newWorld(t)
	e := w.Editor()
	open := func(params api.OpenParams) state.Session {
		return testbed.Call(e, api.SessionOpen, params).Snapshot.Session
	}
	orNew := []problem.Reason{problem.SessionNotFound}

	assert.Equal(t, problem.SessionNotFound, testbed.Refused(e, api.SessionOpen, api.OpenParams{Latest: true}).Reason)
	made := testbed.Call(e, api.SessionOpen, api.OpenParams{Latest: true, NewIf: orNew})
	assert.Equal(t, problem.SessionNotFound, made.Cause.Reason)
	first := made.Snapshot.Session.ID
	assert.Equal(t, first, open(api.OpenParams{Latest: true}).ID)
	assert.Equal(t, problem.SessionNotFound, testbed.Refused(e, api.SessionOpen, api.OpenParams{Latest: true, Used: true}).Reason)
	testbed.Call(e, api.SessionConfigure, api.ConfigureParams{SessionID: first, Title: "first"})

	plan := api.NewParams{Mode: state.ModePlan}
	assert.Equal(t, state.ModeAsk, open(api.OpenParams{SessionID: first, NewParams: plan}).Mode)
	assert.Equal(t, state.ModePlan, open(api.OpenParams{SessionID: first, NewParams: plan, Configure: true}).Mode)

	other := w.Editor("--standalone")
	assert.Equal(t, problem.SessionLocked, testbed.Refused(other, api.SessionOpen, api.OpenParams{SessionID: first, NewIf: orNew}).Reason)

	// An open that fails leaves the client where it was.
	watched := &testbed.Session{Editor: e, ID: first}
	require.Error(t, testbed.Refused(e, api.SessionOpen, api.OpenParams{SessionID: "gone", Only: true}))
	testbed.Call(e, api.SessionConfigure, api.ConfigureParams{SessionID: first, Title: "attached"})
	assert.NotEqual(t, first, open(api.OpenParams{Only: true}).ID)
	testbed.Call(e, api.SessionConfigure, api.ConfigureParams{SessionID: first, Title: "detached"})
	assert.Equal(t, "attached", watched.State().Session.Title)
}

func TestAWarningsDialogSettlesIt(t *testing.T) {
	w := newWorld(t)
	w.Write(".agentls/config.toml", "mode = 'plan'\n")
	s := w.session()
	require.Len(t, s.State().Session.Warnings, 1)
	warning := s.State().Session.Warnings[0]
	assert.True(t, warning.Skipped)
	assert.Equal(t, "Trust Settings…", warning.Remedy)

	dialog := testbed.Call(s.Editor, api.SetupDialog, api.DialogParams{SessionID: s.ID, Reason: warning.Reason})
	require.Len(t, dialog.Options, 1)
	w.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash"]}}`)
	late := api.SetupChooseParams{SessionID: s.ID, SetupChoice: state.SetupChoice{OptionID: dialog.Options[0].ID}}
	assert.Contains(t, testbed.Refused(s.Editor, api.SetupChoose, late).Message, "nothing was trusted")
	dialog = testbed.Call(s.Editor, api.SetupDialog, api.DialogParams{SessionID: s.ID, Reason: warning.Reason})
	assert.Contains(t, dialog.Text, ".claude/settings.json: 1 allow rule")
	testbed.Call(s.Editor, api.SetupChoose, api.SetupChooseParams{SessionID: s.ID, SetupChoice: state.SetupChoice{OptionID: dialog.Options[0].ID}})
	assert.Empty(t, s.State().Session.Warnings)
	assert.Equal(t, state.ModePlan, s.State().Session.Mode)

	refusal := testbed.Refused(s.Editor, api.SetupDialog, api.DialogParams{SessionID: s.ID, Reason: problem.Busy})
	assert.Equal(t, problem.InvalidParams, refusal.Reason)
}

func TestASessionsOwnPromptsAreRecalledFirst(t *testing.T) {
	w := newWorld(t, say("1"), say("2"), say("3"))
	s, other := w.session(), w.session()
	s.Turn("older")
	s.Turn("newer")
	other.Turn("elsewhere")
	assert.Equal(t, []string{"newer", "older", "elsewhere"}, history(s))
	own := testbed.Call(s.Editor, api.ChatHistory, api.HistoryParams{SessionID: s.ID, Own: true})
	assert.Equal(t, []string{"newer", "older"}, own.Prompts)
}
