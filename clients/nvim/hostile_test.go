package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "%{execute('let g:owned=1')} \x1b]52;c;aGk=\a"
	bed, _ := stage(t, shell("echo \""+hostile+"\""), scripted.Say(hostile+"\nvim: set tabstop=7:\nthe end"))
	bed.Setenv("AGENTLS_MODE", "auto")
	n := start(t, bed)
	n.open()
	n.observer().Turn(hostile)
	n.finish("the end")
	n.see("]52;c")
	assert.NotRegexp(t, "[\x1b\a]", n.text("T.screen()"))
	n.lua("vim.api.nvim_win_call(T.window('transcript'), function() vim.cmd('doautocmd BufRead') end)")
	assert.Equal(t, "nil 2", n.text("tostring(vim.g.owned) .. ' ' .. vim.bo[vim.api.nvim_win_get_buf(T.window('transcript'))].tabstop"))
}
