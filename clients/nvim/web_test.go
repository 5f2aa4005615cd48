//go:build unix

package nvim_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/qr"
	"agentls/internal/dev/scripted"
)

func TestALinkLeavesNoTraceInNeovim(t *testing.T) {
	bed, model := stage(t, scripted.Say("seen"))
	bed.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	n := withShell(t, bed, "bash", "vertical 45split | terminal")
	n.lua(`vim.lsp.log.set_level('trace')
		vim.ui.open = function(url) vim.g.opened = url return {} end
		local function keep(lines) vim.g.copied = lines[1] end
		vim.g.clipboard = { name = 'test', copy = { ['+'] = keep, ['*'] = keep }, paste = { ['+'] = keep, ['*'] = keep } }
		vim.cmd('unlet! g:loaded_clipboard_provider | runtime autoload/provider/clipboard.vim')`)
	const lines = "table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\\n')"
	address := regexp.MustCompile(`http://127[\d.:]+/#link=agentls_link_\w{26}`)

	// The terminal is so narrow that the link wraps.
	n.run("agentls web")
	n.see("#link=")
	printed := address.FindString(strings.ReplaceAll(n.text(lines), "\n", ""))
	require.NotEmpty(t, printed)
	assert.NotContains(t, n.text(lines), printed)
	n.command("Agentls ask @terminal")
	n.finish("seen")
	assert.Contains(t, told(model, 0), "[secret: agentls link]")
	assert.NotContains(t, told(model, 0), "▀")

	n.command("Agentls web")
	n.await("vim.api.nvim_win_get_config(0).relative", "editor")
	shown := address.FindString(n.text(lines))
	assert.Contains(t, n.text(lines), strings.Join(qr.Lines(shown), "\n")+"\n"+shown)
	assert.Equal(t, "nofile wipe false -1", n.lua("local o = vim.bo return ('%s %s %s %d'):format(o.buftype, o.bufhidden, o.swapfile, o.undolevels)"))
	n.keys("yoq")
	n.await("vim.api.nvim_win_get_config(0).relative", "")
	assert.Equal(t, shown+" "+shown, n.text("vim.g.copied .. ' ' .. vim.g.opened"))
	n.command("Agentls ask")
	n.keys("/web <CR>")
	n.await("vim.api.nvim_win_get_config(0).relative", "editor")
	n.keys("q")
	n.await("vim.api.nvim_win_get_config(0).relative", "")

	assert.InDelta(t, 0, n.lua("vim.lsp.log.get_level()"), 0)
	n.lua("vim.cmd.wshada('kept')")
	kept := bed.Read("kept") + bed.Read(n.text("vim.lsp.log.get_filename()")) + told(model, 0)
	assert.Contains(t, kept, "chat/send")
	for _, part := range []string{printed[len(printed)-12:], shown[len(shown)-12:], "▀"} {
		assert.NotContains(t, kept, part)
	}
}
