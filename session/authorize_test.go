package session_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
)

// askToEdit asks at once for leave to edit each file in the prompt.
func askToEdit(ctx context.Context, turn *session.Turn) error {
	var calls sync.WaitGroup
	for name := range strings.FieldsSeq(lastPrompt(turn)) {
		calls.Go(func() {
			request := session.Request{Actions: turn.FileActions(policy.Edit, filepath.Join(turn.Cwd, name))}
			_, _ = turn.StartTool(state.Tool{Name: "edit"}).Authorize(ctx, request)
		})
	}
	calls.Wait()
	return say(turn, "done")
}

// awaitApprovals waits until just so many are open, and returns them by their titles.
func (v *window) awaitApprovals(count int) map[string]state.Approval {
	byTitle := map[string]state.Approval{}
	for _, approval := range v.await(func(s state.Snapshot) bool { return len(s.Approvals) == count }).Approvals {
		byTitle[approval.Title] = approval
	}
	return byTitle
}

func optionIDs(approval state.Approval) (ids []string) {
	for _, option := range approval.Options {
		ids = append(ids, option.ID)
	}
	return ids
}

func TestAllowingAllEditsCoversOnlyOrdinaryFilesOfTheWorkspace(t *testing.T) {
	w := newWorld(t, askToEdit)
	config := filepath.Join(w.dir, ".config", "agentls")
	require.NoError(t, os.MkdirAll(config, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(config, "config.toml"), []byte(`permissions.ask = ["edit(go.mod)"]`), 0o600))
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(w.cwd, "link")))
	v := w.create()
	v.submit("a.go sub/.hidden go.mod .vscode/tasks.json sub/.git/config ../outside link/through")
	asked := v.awaitApprovals(7)
	assert.Equal(t, []string{"allow", "allowSession", "allowEdits", "allowAlways", "deny"}, optionIDs(asked["Edit a.go"]))
	assert.Empty(t, asked["Edit a.go"].Reason)
	assert.Equal(t, "Writing to go.mod needs approval by the rule edit(go.mod)", asked["Edit go.mod"].Reason)
	assert.Contains(t, asked["Edit .vscode/tasks.json"].Reason, "protected")

	allEdits := state.Answer{OptionID: state.OptionAllowEdits}
	require.NoError(t, v.Respond(asked["Edit a.go"].ID, allEdits))
	left := v.awaitApprovals(5)
	assert.NotContains(t, left, "Edit sub/.hidden")
	for title, approval := range left {
		assert.Equal(t, problem.InvalidParams, reason(v.Respond(approval.ID, allEdits)), title)
		require.NoError(t, v.Respond(approval.ID, state.Answer{OptionID: state.OptionDeny}))
	}
	assert.Equal(t, state.ModeAsk, v.awaitIdle().Session.Mode)
	assert.Equal(t, "done", v.turn("later.go"))

	other := w.create()
	other.submit("later.go")
	assert.Equal(t, "Edit later.go", other.awaitApproval().Title)

	assert.Contains(t, v.turn("/permissions"), "Allowed for this session:\n  edit(**)")
	v.turn("/permissions revoke edit(**)")
	v.submit("later.go")
	assert.Equal(t, "Edit later.go", v.awaitApproval().Title)
}

func TestACommandWaitsUntilEachOfItsHostsIsAnswered(t *testing.T) {
	answered, end := make(chan error), make(chan struct{})
	v := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
		run := turn.StartTool(state.Tool{Name: "shell", Kind: state.ToolCommand})
		run.Output("Collecting x\n")
		for _, host := range []string{"one.test:443", "two.test:8443"} {
			go func() {
				_, err := run.Authorize(ctx, session.Request{Actions: []policy.Action{{Kind: policy.Net, Target: host}}, Command: "pip install x"})
				answered <- err
			}()
		}
		<-end
		return nil
	}).create()
	defer close(end)
	command := func() state.Item {
		items := v.catchUp().Items
		return items[slices.IndexFunc(items, func(item state.Item) bool { return item.Tool != nil })]
	}
	v.submit("go")
	asked := v.awaitApprovals(2)
	one, two := asked["Connect to one.test"], asked["Connect to two.test:8443"]
	assert.Equal(t, state.ApprovalHost, one.Kind)
	assert.Equal(t, "pip install x", one.Command)
	assert.Equal(t, []string{"allow", "allowSession", "allowAlways", "deny"}, optionIDs(one))

	require.NoError(t, v.Respond(one.ID, state.Answer{OptionID: state.OptionAllow}))
	require.NoError(t, <-answered)
	assert.Equal(t, state.ItemPending, command().Status)
	require.NoError(t, v.Respond(two.ID, state.Answer{OptionID: state.OptionDeny}))
	require.ErrorIs(t, <-answered, policy.ErrDenied)
	assert.Equal(t, state.ItemRunning, command().Status)
	assert.Equal(t, "Collecting x\n", command().Text)
}
