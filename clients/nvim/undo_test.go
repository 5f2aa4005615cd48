package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

// edited starts Neovim on a.txt, after a turn that has changed its first line.
func edited(t *testing.T) (*neovim, *scripted.Server) {
	bed, model := stage(t, edit("a.txt", "old", "new"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", "old\n"+numbered("line %d\n", 10))
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("change it<CR>")
	n.finish("done")
	return n, model
}

const firstLine = "vim.fn.getbufline('a.txt', 1)[1]"

func TestUndoRedoAndRecover(t *testing.T) {
	n, model := edited(t)
	n.keys("/undo<CR>")
	n.await("T.prompt()", "change it")
	n.await(firstLine, "old")
	n.keys(" /redo<CR>")
	n.finish("Redid")
	assert.Equal(t, "new", n.text(firstLine))

	n.command("Agentls undo")
	n.await("T.prompt()", "change it")
	n.command("Agentls recover")
	n.choose("before /undo")
	n.await(firstLine, "new")
	assert.Len(t, model.Requests(), 2)
}

func TestARevertInAnUnsavedBufferSaysSo(t *testing.T) {
	n, _ := edited(t)
	n.lua("vim.fn.appendbufline('a.txt', '$', 'unsaved')")
	n.command("Agentls changes")
	n.see("gh revert")
	n.keys("gH")
	n.await(firstLine, "old")
	n.await("table.concat(T.notes):match('unsaved')", "unsaved")
	assert.Equal(t, "unsaved", n.text("vim.fn.getbufline('a.txt', '$')[1]"))
}

func TestAnUncertainFileIsMarkedAndItsRevertAsksFirst(t *testing.T) {
	bed, _ := stage(t, shell("echo mine > made.txt"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "auto")
	n := start(t, bed)
	n.command("Agentls ask go")
	n.finish("done")
	n.command("Agentls changes")
	n.see("made.txt  +1 -0 · may be your own change")
	n.keys("gH")
	n.choose("Keep it")
	assert.FileExists(t, bed.Path("made.txt"))
	n.keys("gH")
	n.choose("Delete it")
	n.await("vim.fn.tabpagenr('$')", 1)
	assert.NoFileExists(t, bed.Path("made.txt"))

	n.command("Agentls redo")
	n.finish("Redid")
	assert.Equal(t, "mine\n", bed.Read("made.txt"))
}
