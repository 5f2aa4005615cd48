//go:build unix

package nvim_test

import (
	"testing"

	"agentls/internal/dev/scripted"
)

func TestAViewOfChangesFollowsCommandsAndGitAndAProposalCountsItsFiles(t *testing.T) {
	bed := repository(t, map[string]string{"a.txt": "old\n", "b.txt": "old\n"})
	before, after := scripted.NewGate(), scripted.NewGate()
	command := shell("echo new > b.txt; echo new > c.txt")
	command.Gate = before
	bed.Model(scripted.List(edit("a.txt", "old", "new"), command, scripted.Reply{Text: "done", Gate: after}))
	bed.Setenv("AGENTLS_MODE", "auto")
	n := start(t, bed)
	n.command("Agentls ask /worktree new")
	n.await("T.transcript():find('agentls%-worktrees') ~= nil", true)
	n.command("Agentls ask go")
	<-before.Reached()
	n.command("Agentls changes")
	n.see("a.txt  +1 -1")
	before.Release()
	n.see("(1 of 3")
	after.Release()
	n.await("T.chat().state.session.status", "idle")

	n.lua("vim.cmd('silent !git -C ' .. T.chat().state.session.cwd .. ' checkout b.txt')")
	n.see("(1 of 2")
	n.keys("q")
	n.command("Agentls ask /worktree")
	n.see("Apply the changes in 2 files")
	n.command("Agentls review")
	n.see("all 2 files: gy allow")
}
