package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestEditsOfAMinifiedLineStaySmall(t *testing.T) {
	const edits = 35
	bed := testbed.New(t)
	half := strings.Repeat("a=b(c);", 75_000)
	bed.Write("min.js", half+"v=100;"+half)
	var calls []scripted.Call
	for i := 100; i < 100+edits; i++ {
		calls = append(calls, scripted.NewCall("edit", scripted.Args{"path": "min.js", "old": fmt.Sprint("v=", i), "new": fmt.Sprint("v=", i+1)}))
	}
	bed.Model(scripted.List(scripted.Reply{Calls: calls}, scripted.Say("done")))
	session := bed.Editor().NewSession(api.NewParams{})
	prompt := session.Send("count up")
	approval := session.AwaitApproval()
	assert.Regexp(t, `(?s)^@@ -1 \+1 @@\n-.{80,100}v=100;.*\+.{80,100}v=101;.{80,150}$`, approval.Diffs[0].Patch)
	session.Respond(approval, state.Answer{OptionID: state.OptionAllowSession})
	session.AwaitIdle(prompt)
	require.Equal(t, len(half), strings.Index(bed.Read("min.js"), "v=135;"))

	exported := bed.Run("sessions", "export", session.ID).Stdout
	assert.Equal(t, edits, strings.Count(exported, "@@ -1 +1 @@"))
	assert.Less(t, len(exported), 30_000)
	session.Turn("/export all.md")
	assert.Contains(t, bed.Read("all.md"), exported)
}

func TestHunksThatAPatchLacksStayTicked(t *testing.T) {
	bed := testbed.New(t)
	block := "old\n" + strings.Repeat("a line that stays as it is\n", 9)
	bed.Write("a", strings.Repeat(block, 2000))
	bed.Model(scripted.List(scripted.Use("edit", scripted.Args{"path": "a", "old": "old", "new": "new", "all": true}), scripted.Say("done")))
	session := bed.Editor().NewSession(api.NewParams{})
	prompt := session.Send("rename")
	approval := session.AwaitApproval()
	diff := approval.Diffs[0]
	assert.Equal(t, state.Diff{Path: "a", Patch: diff.Patch, Added: 2000, Removed: 2000, Cut: true}, diff)
	assert.Less(t, strings.Count(diff.Patch, "@@ -"), 2000)

	testbed.Call(session.Editor, api.ApprovalReview, api.ReviewParams{
		SessionID: session.ID, ApprovalID: approval.ID, ReviewChange: state.ReviewChange{Unticked: []int{0}},
	})
	session.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(prompt)
	assert.Equal(t, block+strings.Repeat(strings.Replace(block, "old", "new", 1), 1999), bed.Read("a"))
}

func TestAVeryLongReplyGoesOnInAnotherItem(t *testing.T) {
	bed := testbed.New(t)
	reply := strings.Repeat("é and more ", 400_000)
	bed.Model(scripted.List(scripted.Reply{Text: reply, Chunk: 100_000}))
	items := bed.Editor().NewSession(api.NewParams{}).Turn("talk").Items
	require.Len(t, items, 3)
	assert.Zero(t, strings.Compare(reply, items[1].Text+items[2].Text))
}
