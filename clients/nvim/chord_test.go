package nvim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestOneChordAllowsAndLeavesTheDraft(t *testing.T) {
	write := func(path string) scripted.Reply {
		return scripted.Use("write", scripted.Args{"path": path, "content": "new\n"})
	}
	bed, _ := stage(t, shell("touch made"), write("a.txt"), write("b.txt"), write(".envrc"), scripted.Say("done"))
	n := start(t, bed)
	n.open()
	n.keys("go<CR>half a ")
	n.allow("<C-]>thought")
	n.see("▸ Allow all edits in this session  gA")
	n.keys("<Esc>gA")
	n.see("⚠ This file is protected")
	n.allow("gA")
	n.await("T.notes[#T.notes]", "agentls: allowing all edits would not cover this request")
	n.keys("gn")
	n.finish("done")

	assert.Equal(t, "half a thought", n.text("T.prompt()"))
	for _, name := range []string{"made", "a.txt", "b.txt"} {
		assert.FileExists(t, bed.Path(name))
	}
	assert.NoFileExists(t, bed.Path(".envrc"))
}

func TestAKeyAllowsNoCardThatWasNotSeen(t *testing.T) {
	const refused = "agentls: this request is new; read it, then press the key again"
	first := shell("touch one")
	first.Text = strings.Repeat("line\n\n", 60)
	bed, _ := stage(t, first, shell("touch two"), scripted.Say("done"))
	n := start(t, bed)
	n.open()
	n.keys("go<CR>")
	n.see("while typing")
	n.lua("vim.fn.win_execute(T.window('transcript'), 'normal! gg')")
	n.keys("<C-]>")
	n.await("T.notes[#T.notes]", refused)
	assert.NoFileExists(t, bed.Path("one"))

	// The key comes again just as the next card does.
	n.lua(`T.notes = {}; vim.api.nvim_create_autocmd('User', {
		pattern = 'AgentlsApproval', callback = function() vim.api.nvim_input('<C-]>') end })`)
	n.allow("<C-]>")
	n.see("$ touch two")
	n.await("T.notes[#T.notes]", refused)
	n.command("Agentls deny")
	n.finish("done")
	assert.FileExists(t, bed.Path("one"))
	assert.NoFileExists(t, bed.Path("two"))
}

func TestThePaneTellsOfTheSandbox(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	n.open()
	n.lua(`local chat = T.chat()
		local ports = { { inside = 3000, ['local'] = 41234 } }
		for port = 5173, 5178 do table.insert(ports, { inside = port, ['local'] = port }) end
		local session = vim.tbl_extend('force', chat.state.session, { ports = ports, noSandbox = 'why' })
		local tool = { name = 'shell', kind = 'command', title = 'cd a\ngit push', outside = true }
		chat:update({ sessionId = chat.id, seq = chat.state.seq + 1, changes = {
			{ type = 'session', session = session },
			{ type = 'item', item = { id = 'a', kind = 'tool', status = 'done', text = '', tool = tool } },
			{ type = 'item', item = { id = 'b', kind = 'tool', status = 'pending', text = 'Collecting x' } },
			{ type = 'approval', approval = {
				id = 'c', itemId = 'b', kind = 'host', title = 'Connect to pypi.org', command = 'pip install x',
				options = { { id = 'allow', label = 'Allow' } },
			} },
		} })
		vim.ui.open = function(url) T.opened = url end`)
	n.see("localhost:41234 (3000 inside) localhost:5173 +5")
	n.see("ask · no sandbox")
	n.see("✓ Outside the sandbox: cd a ↵ git push")
	assert.Regexp(t, `Collecting x\s+\$ pip install x\n\? Connect to pypi.org`, n.text("T.transcript()"))
	assert.Contains(t, n.text("require('agentls').status()"), "no sandbox · localhost:41234 (3000 inside) +6")

	n.lua(`local row, column = unpack(vim.api.nvim_win_get_position(T.window('composer')))
		vim.api.nvim_input_mouse('left', 'press', '', 0, row, column + 3)`)
	n.await("T.opened", "http://localhost:41234")
}
