package nvim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
)

func TestNoUndoTouchesTheSaveOfALargeFileOrOfACopy(t *testing.T) {
	bed, _ := stage(t, shell("echo made > made; echo wait$?ing; until test -e ../go; do sleep 0.01; done"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "auto")
	large := strings.Repeat("a line\n", 200_000)
	bed.Write("large.txt", large)
	n := start(t, bed, "large.txt")
	n.command("Agentls ask go")
	n.see("wait0ing")
	n.lua(`vim.api.nvim_buf_call(vim.fn.bufnr('large.txt'), function() vim.cmd('call append(0, "mine") | write | 1write copy.txt') end)`)
	bed.Write("../go", "")
	n.finish("done")

	assert.Contains(t, bed.Run("run", "-c", "/undo").Stdout, "\nRemoved: made (uncertain)\n")
	assert.Equal(t, "mine\n", bed.Read("copy.txt"))
	assert.True(t, bed.Read("large.txt") == "mine\n"+large) //nolint:testifylint // A diff of that would be endless.
}

func TestBuffersThatTheServerCannotEditFollowAnotherClientsTurn(t *testing.T) {
	bed, _ := stage(t, edit("latin1.txt", "old", "new"), scripted.Say("done"), shell("echo x > made"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "auto")
	bed.Write("latin1.txt", "caf\xe9\nold\n")
	n := start(t, bed, "latin1.txt")
	n.command("Agentls")
	n.poll("the connection", func() bool { return n.lua("#vim.lsp.get_clients({ bufnr = vim.fn.bufnr('latin1.txt') }) > 0") == true })
	require.Zero(t, bed.Run("run", "edit").Code)
	n.await("vim.fn.getbufline('latin1.txt', 2)[1]", "new")

	require.Zero(t, bed.Run("run", "make").Code)
	n.lua("vim.fn.bufload(vim.fn.bufadd('made'))")
	require.Zero(t, bed.Run("run", "-c", "/undo").Code)
	n.poll("the message", func() bool { return strings.Contains(n.text("T.notes"), "made was removed") })
}
