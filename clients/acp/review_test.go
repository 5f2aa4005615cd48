//go:build unix

package acp_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestAConsentToAnEditThatWasRevisedMeanwhileIsAskedForAgain(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.txt", "one\n")
	bed.Model(scripted.List(scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "one", "new": "two"}), scripted.Say("Done.")))
	require.NoError(t, syscall.Mkfifo(bed.Path("gate"), 0o600))
	seen := launch(t, bed, step{"new": true, "prompt": "change it", "answer": "allow_once", "gate": "gate"})

	gate, err := os.OpenFile(bed.Path("gate"), os.O_WRONLY, 0) // It opens once the editor shows the request.
	require.NoError(t, err)
	other := bed.Editor()
	session := other.Attach(testbed.Call(other, api.SessionList, api.ListParams{}).Sessions[0].ID)
	change := state.ReviewChange{Content: new("three\n")}
	params := api.ReviewParams{SessionID: session.ID, ApprovalID: session.AwaitApproval().ID, ReviewChange: change}
	testbed.Call(other, api.ApprovalReview, params)
	require.NoError(t, gate.Close())

	assertInOrder(t, seen(), "permission", `"newText":"two\n"`, "permission", `"newText":"three\n"`, "stop end_turn")
	assert.Equal(t, "three\n", bed.Read("a.txt"))
}
