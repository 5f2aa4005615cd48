package nvim_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/server/api"
)

const paneFolder = "T.chat().attached and T.chat().state.session.cwd"

func TestTwoNeovimsShareTheLastConversation(t *testing.T) {
	bed, _ := stage(t, scripted.Say("one"), edit("a.txt", "old", "new"), scripted.Say("two"), scripted.Say("three"))
	bed.Write("a.txt", "old\n")
	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("the last conversation")
	bed.Editor().NewSession(api.NewParams{}).Turn("/mode plan") // It is newer, open and empty.

	first, second := start(t, bed, "a.txt"), start(t, bed, "a.txt")
	for _, n := range []*neovim{first, second} {
		n.open()
		n.see("❯ the last conversation")
	}
	first.keys("change it")
	second.await("T.prompt()", "change it")
	first.keys("<CR>")
	second.allow("<Esc>gy")
	for _, n := range []*neovim{first, second} {
		n.finish("two")
		n.await("T.text(vim.fn.bufnr('a.txt')) .. vim.fn.getbufvar('a.txt', '&modified')", "new0")
	}
	assert.Equal(t, "new\n", bed.Read("a.txt"))

	second.command("Agentls new")
	second.keys("my own")
	second.await("T.status() .. T.prompt()", "idlemy own")
	assert.Equal(t, session.ID, first.lua("T.chat().id"))
	assert.Empty(t, first.lua("T.prompt()"))
	second.keys("<CR>")
	second.finish("three")
	first.keys("<Up>")
	first.await("T.prompt()", "change it")
}

func TestThePaneFollowsToAnotherProject(t *testing.T) {
	bed, model := stage(t, scripted.Say("at home"), scripted.Say("in work"), scripted.Say("in other"))
	work, home := bed.Dir, bed.Env.Home()
	other := filepath.Join(home, "other")
	bed.Write("src/a.txt", "")
	bed.Write(".git/HEAD", "")
	bed.Write(filepath.Join(other, "b.txt"), "the other's text")
	bed.Dir = home // No project.
	n := start(t, bed)
	n.open()
	n.keys("hello<CR>")
	n.finish("at home")

	n.command("cd " + work)
	n.await(paneFolder, work)
	n.keys("ifirst<CR>")
	n.finish("in work")
	n.keys("half a prompt")
	n.command("cd src")
	n.command("lcd " + other)
	n.command("tabnew | tcd " + work + " | Agentls")
	n.see("❯ first")
	n.command("tcd " + other)
	n.await(paneFolder, other)
	n.keys("isee @b.txt <CR>")
	n.finish("in other")
	assert.Contains(t, told(model, 2), "the other's text")

	n.command("tabprevious")
	n.await(paneFolder+" .. T.prompt()", work+"half a prompt")
	n.command("cd " + home)
	n.see("at home")
	n.command("cd " + filepath.Join(work, "src"))
	n.await("T.prompt()", "half a prompt")
}

func TestAFolderThatIsGoneLosesNoPrompt(t *testing.T) {
	bed, _ := stage(t, scripted.Say("answered"))
	gone := bed.Path("gone")
	require.NoError(t, os.Mkdir(gone, 0o700))
	n := start(t, bed, "--cmd", "cd gone")
	require.NoError(t, os.Remove(gone))
	n.command("Agentls ask hello")
	n.await("T.prompt()", "hello")
	assert.Contains(t, n.text("T.notes"), ":cd")

	n.command("cd " + bed.Dir)
	n.await(paneFolder+" .. T.prompt()", bed.Dir+"hello")
}
