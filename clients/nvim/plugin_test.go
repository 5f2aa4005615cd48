package nvim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/clients/nvim"
	"agentls/internal/dev/scripted"
	"agentls/session/state"
)

func TestVectors(t *testing.T) {
	bed, _ := stage(t)
	ran := start(t, bed).lua(fmt.Sprintf("dofile(%q)(%q)", testdata("vectors.lua"), testdata("../../testdata/vectors.json")))
	assert.Positive(t, ran)
}

func TestNothingLoadsBeforeTheFirstCommand(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	loaded := `vim.tbl_filter(function(name) return name:find('^agentls') or name == 'vim.lsp' end, vim.tbl_keys(package.loaded))`
	assert.Empty(t, n.lua(loaded))
	assert.Empty(t, n.lua("T.status()"))
	assert.Equal(t, []any{"agentls"}, n.lua(loaded))

	for _, name := range n.lua(`vim.fn.getcompletion('Agentls ', 'cmdline')`).([]any) {
		assert.NotEmpty(t, n.lua(fmt.Sprintf("vim.fn.maparg('<Plug>(agentls-%s)')", name)), name)
	}
}

func TestInstallReplacesTheOldPluginAndBringsHelp(t *testing.T) {
	bed, _ := stage(t)
	bed.Setenv("NVIM_APPNAME", "other")
	stale := filepath.Join(nvim.Dir(bed.Env), "plugin", "stale.lua")
	bed.Write(stale, "error('stale')")
	n := start(t, bed)
	assert.NoFileExists(t, stale)

	n.command("help :Agentls")
	n.await("vim.fn.expand('%:t')", "agentls.txt")
	tags := filepath.Join(nvim.Dir(bed.Env), "doc", "tags")
	installed := bed.Read(tags)
	n.lua(fmt.Sprintf("vim.cmd.helptags(%q)", filepath.Dir(tags)))
	assert.Equal(t, bed.Read(tags), installed, "run `make generate`")
}

func TestAServerThatCannotBeUsedGivesOneMessageAndLosesNothing(t *testing.T) {
	answer := `{"jsonrpc":"2.0","id":1,"result":{"capabilities":{"experimental":{"agentls":{"version":2}}}}}`
	for message, cmd := range map[string]string{
		"cannot find `no-agentls`":    `'no-agentls'`,
		"exited with code 3":          `'sh', '-c', 'read header; exit 3'`,
		"does not speak version 1 of": fmt.Sprintf(`'sh', '-c', [[read header; printf 'Content-Length: %d\r\n\r\n%%s' '%s'; exec sleep 60]]`, len(answer), answer),
	} {
		t.Run(message, func(t *testing.T) {
			bed, _ := stage(t, scripted.Say("answered"))
			n := start(t, bed)
			n.lua("require('agentls').setup({ cmd = { " + cmd + " } })")
			n.command("Agentls ask keep me")
			n.await("T.prompt()", "keep me")
			n.command("Agentls ask")
			n.keys(" please")
			n.await("T.prompt()", "keep me please")
			n.await("T.status()", "offline")
			assert.Contains(t, n.text("T.notes[1]"), message)

			n.lua("require('agentls').setup()")
			n.keys("<CR>")
			n.finish("answered")
			assert.Len(t, n.lua("T.notes"), 2, "one for each command")
		})
	}
}

func TestWrongInputIsNamed(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	for code, message := range map[string]string{
		"require('agentls').setup({ side = 'left' })":         "there is no option side",
		"require('agentls').setup({ position = 'middle' })":   "must be right, left, bottom or top",
		"require('agentls').setup({ cmd = 'agentls' })":       "cmd must be a table",
		"require('agentls').setup({ keys = { sned = 'x' } })": "there is no option keys.sned",
		"vim.cmd('Agentls tggle')":                            "there is no :Agentls tggle",
		"vim.cmd('Agentls add absent.txt')":                   "absent.txt is not a file",
		"vim.cmd('Agentls rewrite it')":                       "cannot rewrite: this buffer is not a file",
	} {
		n.lua(code)
		assert.Contains(t, n.text("T.notes[#T.notes]"), message)
	}
}

func TestAPromptOutlivesAnImmediateQuit(t *testing.T) {
	bed, model := stage(t, scripted.Say("done"))
	n := start(t, bed)
	n.open()
	n.lua("T.chat().attached = false") // So that it takes more than one request, as at a start.
	n.keys("<Esc>:Agentls ask last words<CR>:qall<CR>")
	<-n.exited
	n.poll("the request", func() bool { return len(model.Requests()) == 1 })
	assert.Equal(t, "last words", told(model, 0))
}

func TestHealth(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	n.command("checkhealth agentls")
	n.see("the model openai/scripted")

	broken := start(t, bed)
	broken.lua("require('agentls').setup({ cmd = { 'no-agentls' } })")
	broken.command("checkhealth agentls")
	broken.see("ERROR cannot find")
}

func TestItGoesOnAfterTheDaemonIsKilled(t *testing.T) {
	bed, model := stage(t, scripted.Say("first"), scripted.Use("read", scripted.Args{"path": "a.txt"}), scripted.Say("second"))
	bed.Write("a.txt", "saved\n")
	n := start(t, bed, "a.txt")
	n.keys("Cunsaved")
	n.open()
	n.keys("one<CR>")
	n.finish("first")
	n.keys("half")

	daemon, err := os.FindProcess(bed.DaemonPID())
	require.NoError(t, err)
	require.NoError(t, daemon.Kill())
	n.keys(" and the rest<CR>next")

	n.finish("second")
	assert.Equal(t, "half and the rest", told(model, 1))
	assert.Contains(t, told(model, 2), "unsaved")
	assert.Regexp(t, `^[^❯]*❯ one[^❯]*first[^❯]*❯ half and the rest[^❯]*$`, n.text("T.transcript()"))
	n.observer().Await("the draft", func(now state.Snapshot) bool { return now.Draft.Text == "next" })
	assert.Empty(t, n.lua("T.notes"))
}

func TestTheFirstRunTakesAKeyWithoutShowingIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can a test be kept from the real keyring")
	}
	bed, _ := stage(t)
	model := scripted.Serve(t, scripted.Config{Script: scripted.List(scripted.Say("let in")), Key: "sk-dummy"})
	bed.Env = bed.Env.Without("AGENTLS_MODEL", "OPENAI_API_KEY")
	bed.Setenv("ANTHROPIC_BASE_URL", model.Origin)
	n := start(t, bed)
	enter := func(key string) {
		n.command("Agentls model")
		n.await("T.labels ~= nil", true)
		n.keys(":lua T.choose('Anthropic')<CR>" + key + "<CR>")
	}
	n.command("Agentls ask too early")
	n.see("Retry")
	enter("dummy key")
	n.await("table.concat(T.notes):match('The key holds a space')", "The key holds a space")
	enter("sk-dummy")
	n.choose("Keep It in the File")
	n.finish("let in")
	assert.Contains(t, n.text("T.transcript()"), "Saved the key in "+bed.Env.DataDir())
	assert.NotContains(t, n.text("T.screen() .. vim.fn.execute('history all')"), "dummy")
}

func TestTheFirstRunAndTrustAreAnsweredInThePane(t *testing.T) {
	bed, _ := stage(t)
	bed.Env = bed.Env.Without("AGENTLS_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL")
	model := scripted.Serve(t, scripted.Config{Script: scripted.List(scripted.Say("ready"))})
	bed.Write(".agentls/config.toml", fmt.Sprintf("mode = 'plan'\n[providers.mine]\nbase_url = %q\n[[providers.mine.models]]\nid = 'm'\n", model.URL))
	n := start(t, bed)
	n.open()
	n.see("Trust Settings…")
	n.enter("Trust Settings…")
	n.choose("Trust them as they are now")
	n.see("plan")
	n.await("table.concat(T.notes):match('Trusted')", "Trusted")
	n.enter("Set Up…")
	n.choose("mine/m")
	n.await("require('agentls').status()", "idle · m · plan")
	n.command("Agentls ask hello")
	n.finish("ready")
	assert.NotContains(t, n.text("T.transcript()"), "⚠")
}
