package nvim_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

// piped returns a reply whose pieces the test sends.
func piped(t *testing.T) (scripted.Reply, chan<- string) {
	pieces := make(chan string, 10)
	return scripted.Reply{Pieces: func(yield func(string) bool) {
		for {
			select {
			case piece, open := <-pieces:
				if !open || !yield(piece) {
					return
				}
			case <-t.Context().Done():
				return
			}
		}
	}}, pieces
}

func TestThePaneOpensOnEachSide(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	for position, want := range map[string]string{"left": "1 1 20", "right": "1 121 20", "top": "1 1 140", "bottom": "19 1 140"} {
		n.lua(fmt.Sprintf("require('agentls').setup({ position = %q, size = 20 }); vim.o.showtabline = 0; vim.cmd.tabnew()", position))
		n.open()
		place := `local at = vim.fn.getwininfo(T.window('transcript'))[1]; return ('%d %d %d'):format(at.winrow, at.wincol, at.width)`
		assert.Equal(t, want, n.lua(place), position)
		assert.Equal(t, true, n.lua("vim.api.nvim_get_current_win() == T.window('composer') and vim.fn.mode() == 'i'"))
		const heights = `vim.fn.winheight(0) .. ' ' .. vim.fn.winheight(require('agentls.windows').editing())`
		before := n.text(heights)
		n.keys("1<C-j>2<C-j>3<C-j>4")
		n.await(heights, "4"+before[1:])
		n.keys("<Esc>ggdG")
		n.await(heights, before)
		n.command("Agentls toggle")
		n.open()
		assert.Equal(t, before, n.text(heights), position)
	}
}

func TestTheViewFollowsUnlessScrolledAndOnlyNewLinesAreWritten(t *testing.T) {
	reply, pieces := piped(t)
	bed, _ := stage(t, reply)
	n := start(t, bed)
	n.open()
	n.keys("go<CR>")
	pieces <- numbered("line %d\n", 100) + "unfini"
	n.see("unfini")
	n.lua(`T.first = math.huge
		vim.api.nvim_buf_attach(T.chat().transcript.buf, false, { on_lines = function(_, _, _, first) T.first = math.min(T.first, first) end })`)

	n.keys("<Esc><C-w>kgg")
	pieces <- "shed\n" + numbered("more %d\n", 100)
	n.await("T.transcript():find('more 100') ~= nil", true)
	assert.Contains(t, n.text("T.screen()"), "❯ go")

	n.keys("G")
	pieces <- numbered("last %d\n", 100) + "```lua\nlocal open"
	close(pieces)
	n.finish("line 100\nunfinished\nmore 1\n")
	n.see("local open")
	assert.Greater(t, n.lua("T.first"), 100.0)
	assert.Contains(t, n.text("T.transcript()"), "local open\n```\n", "an open fence is closed")
	n.await(`vim.fn.synIDattr(vim.fn.synID(vim.fn.search('^local open', 'bn'), 1, 1), 'name'):sub(1, 3)`, "lua")
}

func TestTogglingLosesNothing(t *testing.T) {
	bed, _ := stage(t, shell("seq 700 702"), shell("seq 800 802"), scripted.Say(numbered("line %d\n", 100)), scripted.Say("while hidden"))
	bed.Setenv("AGENTLS_MODE", "auto")
	n := start(t, bed)
	n.open()
	n.keys("go<CR>")
	n.finish("line 100")
	n.keys("half a prompt<Esc>:vertical resize 70<CR>")
	n.enter("seq 700")
	n.keys("gg")
	n.see(" 701")
	n.command("Agentls toggle")
	n.await("vim.fn.winnr('$')", 1)

	other := n.observer()
	other.AwaitIdle(testbed.Call(other.Editor, api.ChatSend, api.SendParams{SessionID: other.ID, Text: "again", Force: true}).ItemID)
	n.finish("while hidden")
	n.open()
	n.see(" 701")
	assert.NotContains(t, n.text("T.screen()"), " 801")
	assert.EqualValues(t, 70, n.lua("vim.fn.winwidth(0)"))
	n.keys("!")
	n.await("T.prompt()", "half a prompt!")

	n.command("quit")
	n.await("vim.fn.winnr('$')", 1)
	n.lua("vim.cmd.bwipeout(T.chat().transcript.buf)")
	n.open()
	n.see("while hidden")
	n.await("T.prompt()", "half a prompt!")
}

func TestJumpsAndFilesGoToTheEditingWindow(t *testing.T) {
	bed, _ := stage(t, edit("b.txt", "b20\n", "changed\n"), scripted.Say("See `src/a.txt:7`, or (b.txt:3)."))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("src/a.txt", numbered("a%d\n", 30))
	bed.Write("b.txt", numbered("b%d\n", 30))
	n := start(t, bed)
	n.command("Agentls ask go")
	n.finish("See")
	for text, want := range map[string]string{"See": "a7", "b.txt:3": "b3", "+changed": "changed", "-b20": "changed", "b22": "b22"} {
		n.enter(text)
		n.await("vim.fn.winnr() .. vim.fn.getline('.')", "1"+want)
	}

	n.command("Agentls ask")
	n.command("edit +9 src/a.txt")
	n.await("vim.fn.winnr() .. vim.fn.getline('.')", "1a9")
	assert.Positive(t, n.lua("T.window('composer')"))
	n.keys(":quit<CR>")
	<-n.exited
}

func TestTabPagesHaveTheirOwnSessions(t *testing.T) {
	bed, _ := stage(t, scripted.Say("one"), scripted.Say("two"))
	n := start(t, bed)
	n.command("Agentls ask first 100%{1+1}")
	n.finish("one")
	assert.NotContains(t, n.text("T.screen()"), "1002", "a title is not code")
	n.command("tabnew")
	n.open()
	n.see("❯ first")
	n.command("Agentls new")
	n.keys("second<CR>")
	n.finish("two")
	assert.NotContains(t, n.text("T.transcript()"), "first")

	n.command("tabprevious")
	n.see("❯ first")
	n.command("Agentls sessions")
	n.choose("second")
	n.see("❯ second")
	assert.EqualValues(t, 1, n.lua("#require('agentls.chat').all"))
}

func TestEarlierMessagesAreFetchedOnRequest(t *testing.T) {
	bed, _ := stage(t, scripted.Say("the oldest reply"))
	session := bed.Editor().NewSession(api.NewParams{})
	session.Turn("hello")
	for i := range 200 {
		session.Send(fmt.Sprint("/rename title ", i))
	}
	n := start(t, bed)
	n.open()
	n.see("Renamed to title 199")
	assert.NotContains(t, n.text("T.transcript()"), "the oldest reply")
	n.enter("Show earlier messages")
	n.finish("the oldest reply\n\n· Renamed to title 0\n")
}

func TestPlansSubagentsAndGoingBack(t *testing.T) {
	bed, _ := stage(t,
		scripted.Use("update_plan", scripted.Args{"steps": []scripted.Args{{"text": "Look", "status": "running"}}}),
		scripted.Use("task", scripted.Args{"title": "Survey", "prompt": "look around"}), scripted.Say("Nothing here."), scripted.Say("Finished."),
	)
	n := start(t, bed)
	n.open()
	n.keys("go on<CR>")
	n.finish("Finished.")
	n.see("● Look")
	n.keys("/help<CR>")
	n.see("&task")
	assert.Regexp(t, `/export \[file\] +\w.*\n.*│ {20,}\w`, n.text("T.screen()"), "a table's rows wrap within their last column")

	n.keys("/edit<CR>")
	n.choose("go on")
	n.await("T.prompt()", "go on")
	n.keys("<Esc>")
	n.lua("T.point('Subagent Survey')")
	n.keys("gf")
	n.see("❯ look around")

	n.lua("local s = T.chat().state.session; s.agent, s.model = 'custom:mine', 'large'")
	assert.Contains(t, n.text("require('agentls').status()"), "idle · mine · large · ask")
}

func TestThePaneOpensAfterASessionThatHadOne(t *testing.T) {
	const shown = "#vim.api.nvim_list_wins() .. ' ' .. vim.fn.expand('%:t')"
	bed, _ := stage(t)
	n := start(t, bed, "a.txt")
	n.open()
	n.command("mksession")
	if n.text("vim.fn.exists('##SessionLoadPre')") == "1" { // From Neovim 0.12.
		n.command("source Session.vim")
		n.await(shown, "1 a.txt")
		n.open()
	}
	n.quit()

	n = start(t, bed, "-S")
	n.await(shown, "1 a.txt")
	n.open()
	n.quit()

	n = start(t, bed) // A plugin manager may load the plugin after the session.
	n.command("noautocmd source Session.vim")
	n.open()
}
