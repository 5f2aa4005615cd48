package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestAttemptsAreComparedAndOneIsLanded(t *testing.T) {
	const check = "echo looked at $(cat a.txt); grep -q right a.txt"
	bed := repository(t, map[string]string{"a.txt": "old\n", "check.sh": check})
	model := scripted.Serve(t, scripted.Config{Script: func(request scripted.Request) scripted.Reply {
		if _, step := request.Prompt(); step == 0 {
			return edit("a.txt", "old", request.Model)
		}
		return scripted.Say("done")
	}})
	bed.Setenv("OPENAI_BASE_URL", model.URL)
	bed.Setenv("OPENAI_API_KEY", testbed.Key)
	bed.Setenv("AGENTLS_MODEL", "openai/chat")
	bed.Configure("try.check = 'sh check.sh'\npermissions.allow = ['shell(sh check.sh)']")
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("/try openai/wrong,openai/right mend it<CR>")
	n.row(`openai/right .*ready .*passed \++1 -1 \+\d\+s \+no sandbox`)
	n.row(`openai/wrong .*ready .*failed \++1 -1 \+\d\+s`)
	n.see("Attempts (check: sh check.sh): mend it")
	n.keys("go")
	n.see("looked at wrong")
	n.keys("qgd")
	n.await("vim.wo.diff and T.text(vim.fn.winbufnr(1)) .. ' ' .. T.text()", "old wrong")
	n.keys("q")

	n.row(`openai/right`)
	n.keys("gl")
	n.see("Discard openai/wrong?")
	assert.Equal(t, "right", n.text("T.text(vim.fn.bufnr('a.txt'))"))
	n.choice("Discard the rest")
	n.row(`openai/wrong .*discarded`)
	n.row(`openai/right .*landed`)
	assert.Equal(t, "right\n", bed.Read("a.txt"))
	n.keys("q")
	n.await("#require('agentls.chat').all", 1)
	n.await("vim.fn.winheight(T.window('composer'))", 2)
}
