package nvim_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestInlineCompletionNeedsOnlyItsSetting(t *testing.T) {
	bed, _ := stage(t)
	model := scripted.ServeFiller(t, "", func(gap scripted.Gap) scripted.Reply {
		if strings.HasSuffix(gap.Before, "return ") {
			return scripted.Say("first + second\n# the sum")
		}
		if strings.HasSuffix(gap.Before, "fail") {
			return scripted.Fail(http.StatusInternalServerError, "out of memory")
		}
		return scripted.Say("")
	})
	asked := func(text string) (count int) {
		for _, gap := range model.Gaps() {
			count += strings.Count(gap.Before, text)
		}
		return count
	}
	bed.Configure("")
	bed.Write("a.py", "# é😀\r\nreturn \r\n")
	settings := filepath.Join(bed.Env.ConfigDir(), "config.toml")
	n := start(t, bed, "a.py")
	n.lua(`vim.keymap.set('i', '<Tab>', 'mine')
		local system = vim.system
		vim.system = function(cmd, options, done) return system(cmd, options, function(...) done(...); T.probed = true end) end`)
	n.keys("A<Esc>")
	n.await("T.probed", true)
	assert.Equal(t, "false mine", n.text(`tostring(package.loaded['agentls.connection'] ~= nil) .. ' ' .. vim.fn.maparg('<Tab>', 'i')`))

	on := fmt.Sprintf("completion.model = 'llamacpp/coder'\nproviders.llamacpp.base_url = %q", model.URL)
	n.lua(fmt.Sprintf("vim.cmd.split(%q); vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(%q, '\\n')); vim.cmd('wq')", settings, on))
	n.keys("A")
	n.await("vim.lsp.inline_completion.is_enabled({ bufnr = 0 })", true)
	n.lua(`vim.api.nvim_create_autocmd('LspRequest', { callback = function(event)
		if event.data.request.type == 'complete' then T.answered = vim.api.nvim_get_current_line() end end })`)
	n.keys("<Esc>jA")
	n.see("return first + second")
	n.see("# the sum")
	for _, step := range [][2]string{{"firs", "return firs"}, {"<BS><BS>", "return fi"}} {
		n.keys(step[0])
		n.await("T.answered", step[1])
		n.see("return first + second")
	}
	assert.Equal(t, 1, asked("return "))
	n.keys("rs<Tab>") // Sooner than Neovim asks again.
	n.await("T.text()", "# é😀\nreturn first + second\n# the sum")

	n.keys("<Esc>oreturn ")
	n.poll("the second suggestion", func() bool { return strings.Count(n.text("T.screen()"), "# the sum") == 2 })
	n.keys("0<Tab>") // What still shows no longer fits.
	n.await("vim.api.nvim_get_current_line()", "return 0mine")
	n.await("T.answered", "return 0mine")
	n.keys("<Tab>")
	n.await("vim.api.nvim_get_current_line()", "return 0minemine")

	for _, toml := range []string{"", on} {
		bed.Configure(toml)
		n.command("write")
		n.await("require('agentls.connection').client:supports_method('textDocument/inlineCompletion')", toml != "")
	}
	n.keys("ccreturn ")
	n.poll("a suggestion once more", func() bool { return strings.Count(n.text("T.screen()"), "# the sum") == 2 })

	n.keys("fail")
	n.await("T.answered", "return fail")
	assert.NotContains(t, n.text("vim.inspect(T.notes)"), "out of memory", "the mode's name would cover it")
	n.keys("<C-c>")
	n.await("T.notes[#T.notes]", "agentls: No inline completion: llamacpp failed (out of memory). It is asked again after a pause.")
}

func TestTabKeepsARecursiveMappingThatGivesTab(t *testing.T) {
	bed, _ := stage(t)
	model := scripted.ServeFiller(t, "", func(scripted.Gap) scripted.Reply { return scripted.Say("") })
	bed.Configure(fmt.Sprintf("completion.model = 'llamacpp/coder'\nproviders.llamacpp.base_url = %q", model.URL))
	for _, mapping := range []string{
		`imap <Tab> <Tab>é`,
		`imap <expr> <Tab> pumvisible() ? "\<C-n>" : "\<Tab>é"`,
		`lua vim.keymap.set('i', '<Tab>', function() return '<tab>é' end, { expr = true, remap = true })`,
	} {
		n := start(t, bed, "-c", mapping, "a.txt")
		n.keys("i")
		n.await("vim.fn.maparg('<Tab>', 'i', false, true).desc", "agentls: accept")
		n.keys("a<Tab><Tab>b")
		n.await("T.text()", "a\té\téb")
		n.quit()
	}
}
