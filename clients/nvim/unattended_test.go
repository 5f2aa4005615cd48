package nvim_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestUndoLeavesOutWhatThePersonTicks(t *testing.T) {
	bed, _ := stage(t, edit("a.txt", "old", "new"), shell("touch built saved"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "auto")
	bed.Write("a.txt", "old\n")
	n := start(t, bed, "a.txt")
	n.command("Agentls ask go")
	n.finish("done")

	n.command("Agentls ask /undo")
	n.see("Uncertain: changed meanwhile")
	n.see("± a.txt +1 -1")
	n.see("1 -new")
	n.see("± built (deleted)")
	n.lua("T.point('-new')")
	assert.Equal(t, "agentlsRemoved", n.text(`vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('$') - 1, 0), 'name')`))
	n.enter("Leave out")
	n.see("Which files keep")
	n.enter("saved")
	n.keys("ga")
	n.choose("Send the ticked answers")
	n.await("T.prompt()", "go")
	n.finish("Undid")
	assert.Equal(t, "old", n.text("T.text(vim.fn.bufnr('a.txt'))"))
	assert.Equal(t, "old\n", bed.Read("a.txt"))
	assert.NoFileExists(t, bed.Path("built"))
	assert.FileExists(t, bed.Path("saved"))
}

func TestAWorktreeIsReviewedAndApplied(t *testing.T) {
	bed := repository(t, map[string]string{"a.txt": "old\n"})
	bed.Model(scripted.List(edit("a.txt", "old", "new"), scripted.Say("done")))
	bed.Setenv("AGENTLS_MODE", "edit")
	n := start(t, bed, "a.txt")
	n.command("Agentls ask /worktree new")
	n.await("T.transcript():find('agentls%-worktrees') ~= nil", true)
	n.command("Agentls ask go")
	n.finish("done")
	assert.Equal(t, "old\n", bed.Read("a.txt"))

	n.command("Agentls ask /worktree diff")
	n.see("± a.txt +1 -1")
	n.await("T.chat().state.session.status", "idle")
	n.command("Agentls ask /worktree")
	n.see("Apply the changes in 1 file")
	n.command("Agentls review")
	n.await("vim.wo.diff and vim.fn.getline('.')", "new")
	n.keys("gy")
	n.finish("Applied the changes") // The buffer changes before it is saved.
	assert.Equal(t, "new", n.text("T.text(vim.fn.bufnr('a.txt'))"))
	assert.Equal(t, "new\n", bed.Read("a.txt"))
}

func TestABudgetAsksBeforeTheTurnGoesOn(t *testing.T) {
	look := scripted.Use("glob", scripted.Args{"pattern": "*"})
	bed, model := stage(t, look, scripted.Say("done"))
	bed.Configure("budget.steps = 1")
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("The turn has reached")
	assert.Len(t, model.Requests(), 1)
	n.enter("Go on")
	n.finish("done")
}

func TestALimitIsWaitedForAndACancelledTurnRetried(t *testing.T) {
	limit := scripted.Reply{Status: 429, Text: "Rate limit reached", Header: http.Header{"Retry-After": {"7200"}}}
	bed, _ := stage(t, limit, scripted.Say("done"))
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("The limit resets at")
	n.enter("Wait for")
	n.await("T.chat().state.session.resumesAt ~= nil", true)
	assert.Contains(t, n.text("require('agentls.bars').prompt()"), "waiting until")
	n.command("Agentls stop")
	n.see("▸ Retry")
	n.enter("▸ Retry")
	n.finish("done")
	assert.NotContains(t, n.text("T.transcript()"), "▸ Retry")
}
