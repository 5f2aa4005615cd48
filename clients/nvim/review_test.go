package nvim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// twoHunks starts Neovim on an approval that changes lines 2 and 28 of a.txt, and returns the file's text too.
func twoHunks(t *testing.T) (*neovim, *scripted.Server, string) {
	before := numbered("line %d\n", 30)
	after := strings.NewReplacer("line 2\n", "early\n", "line 28\n", "late\n").Replace(before)
	bed, model := stage(t,
		scripted.Use("read", scripted.Args{"path": "a.txt"}),
		scripted.Use("write", scripted.Args{"path": "a.txt", "content": after}),
		scripted.Say("done"))
	bed.Write("a.txt", before)
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("gd review")
	return n, model, before
}

func review(other *testbed.Session, change state.ReviewChange) {
	params := api.ReviewParams{SessionID: other.ID, ApprovalID: other.AwaitApproval().ID, ReviewChange: change}
	testbed.Call(other.Editor, api.ApprovalReview, params)
}

func TestTicksAndANoteCountWhenAnotherClientAnswers(t *testing.T) {
	n, model, before := twoHunks(t)
	n.enter("hunk 2 of 2")
	n.see("[ ] hunk 2 of 2, left out")
	n.enter("Add a note")
	n.keys("only the first")
	other := n.observer()
	now := other.Await("the note", func(s state.Snapshot) bool { return s.Approvals[0].Review.Note == "only the first" })
	other.Respond(now.Approvals[0], state.Answer{OptionID: state.OptionAllow})
	n.finish("done")
	assert.Equal(t, strings.Replace(before, "line 2\n", "early\n", 1), n.bed.Read("a.txt"))
	assert.Contains(t, told(model, 2), "only the first")

	n.keys("dd and on")
	n.await("T.prompt()", "dd and on")
}

func TestAnAmendedProposalOutlastsItsTabAndNeovim(t *testing.T) {
	n, _, before := twoHunks(t)
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "early")
	n.keys("A bird<Esc>q")
	n.see("As you amended it")
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "early bird")
	n.keys("A!<Esc>")
	n.quit()

	n = start(t, n.bed)
	n.command("Agentls toggle")
	n.see("+early bird!")
	n.enter("Allow for this session")
	n.finish("done")
	assert.Equal(t, strings.NewReplacer("line 2\n", "early bird!\n", "line 28\n", "late\n").Replace(before), n.bed.Read("a.txt"))
}

func TestAForcedQuitDiscardsTheChangesToAProposal(t *testing.T) {
	n, _, _ := twoHunks(t)
	other := n.observer()
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "early")
	n.keys("A bird<Esc>")
	other.Await("the amended text", func(s state.Snapshot) bool { return s.Approvals[0].Review.Amended != nil })
	n.command("q!")
	other.Await("the agent's text", func(s state.Snapshot) bool { return s.Approvals[0].Review.Amended == nil })
}

func TestAnOpenProposalFollowsAnotherClient(t *testing.T) {
	n, _, before := twoHunks(t)
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline(2)", "early")
	review(n.observer(), state.ReviewChange{Unticked: []int{0}, Note: new("from elsewhere")})
	n.await("vim.fn.getline(2)", "line 2")
	assert.Contains(t, n.text("T.transcript()"), "✎ from elsewhere")
	n.keys("28GA!<Esc>gy")
	n.finish("done")
	assert.Equal(t, strings.Replace(before, "line 28\n", "late!\n", 1), n.bed.Read("a.txt"))
}

func TestAChangedProposalClosesOnceAnotherClientHasAllowedIt(t *testing.T) {
	n, _, _ := twoHunks(t)
	other := n.observer()
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "early")
	n.keys("A bird<Esc>")
	n.see("early bird")
	now := other.Await("the amended text", func(s state.Snapshot) bool { return s.Approvals[0].Review.Amended != nil })
	other.Respond(now.Approvals[0], state.Answer{OptionID: state.OptionAllow})
	n.await("vim.fn.tabpagenr('$')", 1)
	n.finish("done")
	assert.Contains(t, n.bed.Read("a.txt"), "early bird")
}

func TestAChangedProposalStaysWhenItsTurnIsStopped(t *testing.T) {
	n, _, _ := twoHunks(t)
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "early")
	n.keys("A bird<Esc>")
	n.command("Agentls stop")
	n.await("T.status()", "idle")
	n.keys("q")
	n.await("T.notes[#T.notes]:match(':q! discards it')", ":q! discards it")
	assert.Equal(t, "early bird", n.text("vim.fn.getline('.')"))
}

func TestANoteGoesWithYesOnAPlanAndWithTheDenyKey(t *testing.T) {
	bed, model := stage(t, scripted.Use("propose_plan", scripted.Args{"plan": "Do it."}), shell("touch made"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "plan")
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("Carry out this plan?")
	n.see("No, keep planning") // The call has that title too, and comes first.
	n.enter("Add a note")
	n.keys("tests first<CR>")
	n.see("✎ tests first")
	n.enter("Yes, and ask")
	n.see("$ touch made")
	n.enter("Add a note")
	n.keys("use make<Esc>gn")
	n.finish("done")
	assert.Contains(t, string(model.Requests()[1].Body), "tests first")
	assert.Contains(t, told(model, 2), "use make")
	assert.Regexp(t, `(?s)tests first.*Your note: use make`, n.text("T.transcript()"))
}
