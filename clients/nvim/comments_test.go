package nvim_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// places lists where the server has the comments.
const places = `vim.iter(T.chat().state.comments or {})
	:map(function(c) return c.line .. '-' .. c.endLine end):join(' ')`

// seeLike waits until the screen matches a pattern of Lua's.
func (n *neovim) seeLike(pattern string) {
	n.t.Helper()
	n.await("T.screen():find([["+pattern+"]]) ~= nil", true)
}

func TestCommentsFollowTheirLinesAndAreSent(t *testing.T) {
	bed := repository(t, map[string]string{"a.txt": numbered("line %d\r\n", 30)})
	model := bed.Model(byPrompt(map[string][]scripted.Reply{
		"trim":   {edit("a.txt", "line 4\nline 5\n", ""), edit("a.txt", "line 9\n", "nine\n")},
		"insert": {edit("a.txt", "line 1\n", "top\nline 1\n")},
	}))
	bed.Setenv("AGENTLS_MODE", "edit")
	n := start(t, bed, "a.txt")
	n.command("Agentls ask trim")
	n.finish("finished trim")

	n.command("Agentls changes uncommitted")
	n.see("uncommitted: gc comment")
	n.keys("7GVjgcspell it out<C-j>100% please<CR>")
	n.see("┃ you · 2 lines")
	n.keys("<C-w>h4GVjgcwhy did these go?<CR>")
	n.await(places, "4-4 7-8")
	n.seeLike(`line 5 +│ +%c +┃ you · on removed lines`)
	n.seeLike(`line 11 +│ +line 11`)
	n.see("2 comments")

	// The agent adds a line while a comment is typed, which still lands on the line that was meant.
	n.keys("<C-w>l10Ggcand this")
	n.see("and this")
	n.observer().Turn("insert")
	n.keys("<CR>")
	n.await(places, "5-5 8-9 11-11")
	assert.Equal(t, "line 12", strings.TrimSpace(n.text("T.chat().state.comments[3].quote")))
	n.see("top")
	n.keys("11GgC too<CR>")
	n.see("┃ and this too")

	// In the file's own buffer they follow unsaved text.
	n.keys("gf")
	n.await("vim.fn.bufname()", "a.txt")
	n.keys("ggOnew<Esc>")
	n.await(places, "6-6 9-10 12-12")
	n.keys("12G0Cother<Esc>")
	n.see("┃ you · outdated")
	n.command("20Agentls comment drop me")
	n.await(places, "6-6 9-10 12-12 20-20")
	n.command("write | Agentls comments")
	n.see("a.txt|20| you: drop me")
	n.keys("G:Agentls drop<CR>")
	n.await("#vim.fn.getqflist()", 3)

	n.command("Agentls send_comments nobody")
	n.noted("nobody")
	n.command("Agentls send_comments")
	n.finish("3. a.txt:12")
	sent := told(model, len(model.Requests())-1)
	assert.Regexp(t, `(?s)line 4.*why did these go\?.*a.txt:9-10.*spell it out\n100% please.*and this too`, sent)
	assert.NotContains(t, sent, "drop me")
	assert.NotContains(t, n.text("T.screen()"), "┃")
}

func TestACommentsTextIsNeverLost(t *testing.T) {
	bed, _ := stage(t)
	bed.Write("a.txt", "one\ntwo\n")
	n := start(t, bed, "a.txt")
	n.keys(":Agentls comment<CR>half<Esc>q")
	n.keys("j:Agentls comment<CR> and half<CR>")
	n.see("┃ half and half")

	other := n.observer()
	n.keys(":Agentls edit_comment<CR>, edited")
	n.see("half, edited")
	id := other.Await("the comment", func(s state.Snapshot) bool { return len(s.Comments) == 1 }).Comments[0].ID
	testbed.Call(other.Editor, api.CommentDrop, api.CommentsParams{SessionID: other.ID, CommentIDs: []string{id}})
	n.keys("<CR>")
	n.noted("there is no comment")
	n.keys(":Agentls comment<CR>!")
	n.see("half and half, edited!")
	n.quit()
	kept := bed.Read(filepath.Join(bed.Env.Get("XDG_STATE_HOME"), "nvim", "agentls-unsent.md"))
	assert.Equal(t, "half and half, edited!\n\n", kept)
}

func TestFindingsAreDrawnOnceAndKeptOrDropped(t *testing.T) {
	const findings = "```json\n" + `{"findings": [
		{"path": "a.txt", "line": 1, "severity": "error", "text": "first slip"},
		{"path": "a.txt", "line": 2, "text": "second slip"},
		{"path": "a.txt", "line": 3, "text": "third slip"},
		{"path": "a.txt", "line": 4, "text": "fourth slip"}]}` + "\n```"
	bed := repository(t, map[string]string{"a.txt": "old\n"})
	model := bed.Model(scripted.List(scripted.Say(findings), scripted.Say("addressed")))
	bed.Write("a.txt", numbered("line %d\n", 4))
	n := start(t, bed, "a.txt")
	n.lua("vim.diagnostic.config({ virtual_text = true, virtual_lines = true })")
	n.command("Agentls ask /review")
	n.see("4 findings")
	n.await("#vim.diagnostic.get(0)", 4)
	n.command("Agentls toggle")
	n.see("┃ openai/scripted · error")
	n.await("vim.fn.winnr('$')", 1)
	assert.Equal(t, 1, strings.Count(n.text("T.screen()"), "first slip"))
	n.see("E line 1")
	forAgents := n.lua("require('agentls.editor').answers['editor/diagnostics']({}).diagnostics")
	assert.Empty(t, forAgents)

	n.keys("gra")
	n.choose("Keep finding: first slip")
	n.await("require('agentls').status():match('1 comment.*')", "1 comment, 3 findings")
	n.command("Agentls changes uncommitted")
	n.see("gy keep · gn drop")
	n.keys("2Ggn3Ggy")
	n.see("2 comments, 1 finding")
	n.keys("gN")
	n.await(places, "1-1 3-3")
	n.keys("gS")
	n.choose("native")
	n.finish("addressed")
	assert.Regexp(t, `(?s)2 comments.*first slip.*third slip`, told(model, 1))
	n.await("vim.fn.tabpagenr('$') .. ' ' .. #vim.diagnostic.get()", "1 0")
}

func TestAnAsideStandsApartFromTheTurnThatStreams(t *testing.T) {
	more := make(chan string)
	turn := scripted.Reply{Text: "```go\nfirst half", Pieces: func(yield func(string) bool) {
		for piece := range more {
			yield(piece)
		}
	}}
	bed, _ := stage(t, turn, scripted.Say("On the side,\nin two lines."))
	finish := sync.OnceFunc(func() { close(more) })
	defer finish()
	n := start(t, bed)
	n.open()
	n.keys("go<CR>")
	n.see("first half")
	n.keys("/btw why?<CR>")
	n.see("┃ in two lines.")
	n.lua("T.point('On the side')")
	assert.Equal(t, "agentlsAside", n.text(`vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), 5, 0), 'name')`))
	more <- ", second half\n```"
	finish()
	n.finish("first half, second half\n```\n\n┃ btw: why?\n┃ On the side,\n┃ in two lines.")
}
