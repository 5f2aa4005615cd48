//go:build unix

package nvim_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// check fails until there is a file named ok.
const check = "[ -e ok ] && exec echo passed\necho a.txt:2:3: broken; exit 3\n"

func propose(command string) scripted.Reply {
	return scripted.Use("run_command_in_current_shell", scripted.Args{"summary": "Try this", "command": command})
}

// withShell starts Neovim, and in it a terminal whose shell has marked its prompt.
func withShell(t *testing.T, bed *testbed.Bed, shell, command string) *neovim {
	bed.Setenv("SHELL", testbed.Need(t, shell))
	bed.Write(filepath.Join(bed.Env.Home(), ".zshrc"), "")
	bed.Write("a.txt", "one\ntwo\n")
	bed.Write("check", check)
	n := start(t, bed, "a.txt")
	n.command(command)
	n.await("T.terminal() and require('agentls.terminals').by_buffer[T.terminal()].marks.integrated", true)
	n.await("T.status()", "idle")
	return n
}

// run types a command into the terminal, which is in the current window.
func (n *neovim) run(command string) {
	n.t.Helper()
	n.keys(`<C-\><C-n>i` + command + "<CR>")
}

func TestAFailedCommandIsFixed(t *testing.T) {
	for shell, command := range map[string]string{"bash": "split | terminal", "zsh": "Agentls terminal", "fish": "split | terminal"} {
		t.Run(shell, func(t *testing.T) {
			bed, model := stage(t, propose("touch ok; sh check"), scripted.Say("fixed"))
			n := withShell(t, bed, shell, command)
			n.run("echo earlier")
			n.run("sh check")
			n.see("✗ exit 3 · <M-r> to fix · 1 in quickfix")
			assert.Contains(t, n.text("require('agentls').status()"), "✗ exit 3")
			assert.Equal(t, "a.txt 2 3 broken", n.lua("local q = vim.fn.getqflist()[1] return table.concat({ vim.fn.bufname(q.bufnr), q.lnum, q.col, q.text }, ' ')"))
			assert.Empty(t, model.Requests())

			n.keys("half typed<M-r>")
			n.see("▸ Run  gy")
			n.see("gi insert · gn dismiss")
			assert.NoFileExists(t, bed.Path("ok"))
			n.keys("gy")
			n.finish("fixed")
			assert.Contains(t, told(model, 0), "\nsh check\n")
			assert.Contains(t, told(model, 0), "a.txt:2:3: broken\n```")
			assert.NotContains(t, told(model, 0), "earlier")
			assert.Regexp(t, `(?s)passed.*Exit code: 0|Exit code: 0.*passed`, told(model, 1))
			assert.NotContains(t, n.text("T.screen()"), "exit 3")
			assert.Equal(t, []any{"t", "", 0.0}, n.lua("{ vim.fn.mode(), vim.fn.maparg('<M-r>', 't'), #vim.fn.getqflist() }"))
		})
	}
}

func TestOutputIsWholeWhenItWrapsAndTheScrollbackIsFull(t *testing.T) {
	bed, model := stage(t, scripted.Say("No fix"))
	secret := strings.Repeat("s3cr3t", 40)
	bed.Setenv("MY_TOKEN", secret)
	n := withShell(t, bed, "bash", "set scrollback=30 | split | terminal")
	n.run("seq 1000 1200; echo earlier$?")
	n.see("earlier0")
	n.run("echo first$?; echo $MY_TOKEN; seq 25; false")
	n.see("✗ exit 1")
	n.command("Agentls fix a hint")
	n.finish("No fix was proposed")
	assert.Regexp(t, `(?s)first0\n.*\n25\n.*a hint`, told(model, 0))
	assert.NotRegexp(t, "s3cr3t|1190", told(model, 0))
}

func TestInsertDismissAndABusyTerminal(t *testing.T) {
	bed, model := stage(t, propose("touch no"), propose("touch a\ntouch b"), scripted.Say("inserted."), propose("touch c"), scripted.Say("busy."))
	n := withShell(t, bed, "bash", "Agentls terminal")
	n.run("echo shown$?")
	n.see("shown0")
	n.command("Agentls ask")
	n.keys("see @terminal <CR>")
	n.see("$ touch no")
	n.keys("<Esc>gn")
	n.see("$ touch b")
	n.keys("gi")
	n.finish("inserted.")
	n.see(`touch a\ntouch b`)
	assert.Contains(t, told(model, 0), "\nshown0\n")
	assert.NoFileExists(t, bed.Path("a"))

	n.keys("; echo waits$?; cat<CR>")
	n.see("waits0")
	n.await("require('agentls.terminals').by_buffer[T.terminal()].busy", true)
	n.command("Agentls ask again")
	n.finish("busy.")
	assert.Contains(t, told(model, 4), "a program is running")
	assert.FileExists(t, bed.Path("b"))
	assert.NoFileExists(t, bed.Path("no"))
}

func TestTwoWindowsKeepToTheirOwnTerminals(t *testing.T) {
	bed, _ := stage(t, scripted.Say("hello."), propose("touch ok; echo mended$?"), scripted.Say("fixed"))
	first := withShell(t, bed, "bash", "terminal")
	first.command("Agentls ask hi")
	first.finish("hello.")
	second := withShell(t, bed, "bash", "terminal")
	require.Equal(t, first.text("T.chat().id"), second.text("T.chat().id"), "the hard case: they share a session")

	first.run("sh check")
	first.see("▸ Fix it")
	second.await("T.chat().state.session.failure ~= nil", true)
	assert.NotContains(t, second.text("T.screen() .. require('agentls').status()"), "✗")
	assert.Empty(t, second.lua("vim.fn.getqflist()"))
	second.run("cat")
	first.enter("Fix it")
	first.see("▸ Run")
	first.enter("▸ Run")
	first.finish("fixed")
	first.see("mended0")
	assert.NotContains(t, second.text("T.text(T.terminal())"), "mended")
}

func TestNewTerminalsDelegatesAndScripts(t *testing.T) {
	split := scripted.Args{"summary": "Watch", "placement": "new_split", "split_direction": "left", "working_directory": "sub", "command": "echo in-${PWD##*/}"}
	bed, _ := stage(t, scripted.Use("create_workspace", split), scripted.Say("opened."), scripted.Say("behind."))
	bed.Write("sub/x", "")
	bed.Write("helper", `printf '[%s]\n' "$@"; exec cat`)
	bed.Configure(fmt.Sprintf("[delegate]\ncommand = ['sh', %q]\n", bed.Path("helper")))
	n := withShell(t, bed, "bash", "terminal")
	n.command("Agentls ask")
	n.keys("go<CR>")
	n.see("▸ Open")
	n.allow("<Esc>gyi")
	n.finish("opened.")
	n.see("in-sub")
	assert.Equal(t, true, n.lua("vim.fn.winbufnr(1) == T.terminal(2)"))

	n.keys("?it's $(one) word<CR>")
	n.await("T.terminal(3) ~= nil and T.text(T.terminal(3)):find([[it's $(one) word]], 1, true) ~= nil", true)
	assert.Equal(t, []any{"i", 1.0, 2.0}, n.lua("{ vim.fn.mode(), vim.fn.tabpagenr(), vim.fn.tabpagenr('$') }"))
	n.keys("&later<CR>")
	n.see("Started in the background")

	editor := bed.Editor()
	var listed struct{ Terminals []state.Terminal }
	require.NoError(t, json.Unmarshal(editor.Request("term/list", testbed.Object{}).Result, &listed))
	require.Len(t, listed.Terminals, 3)
	delegate := listed.Terminals[slices.IndexFunc(listed.Terminals, func(t state.Terminal) bool { return t.Busy })]
	editor.Post("term/focus", testbed.Object{"id": delegate.ID})
	n.see("Switch to terminal")
	n.allow("<Esc>gy")
	n.await("vim.fn.tabpagenr() .. vim.fn.mode()", "2t")
	editor.Post("term/close", testbed.Object{"id": delegate.ID})
	n.await("#T.chat().state.approvals", 1)
	n.command("Agentls allow")
	n.await("vim.fn.tabpagenr('$')", 1)
}

func TestTerminalsOutlastTheDaemon(t *testing.T) {
	bed, _ := stage(t)
	n := withShell(t, bed, "bash", "terminal")
	client := n.text("require('agentls.connection').client.id")
	require.NoError(t, syscall.Kill(bed.DaemonPID(), syscall.SIGKILL))
	n.await("(require('agentls.connection').client or { id = 0 }).id > "+client, true)
	n.run("sh check")
	n.see("✗ exit 3")
	n.run("exit 1")
	n.await("T.screen():find('✗') == nil", true)
	assert.Empty(t, n.lua("T.notes"))
}

func TestOtherProgramsAreLeftAlone(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	n.command("terminal cat")
	n.run("typed")
	n.await("vim.trim(T.text())", "typed\ntyped")
	assert.Empty(t, n.lua("vim.lsp.get_clients()"))
}

func TestMarksArePairedInWhateverOrderNeovimAnnouncesThem(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	marks := strings.NewReplacer(
		"idle", "D;9;aid=7;seq=0",
		"start1", "C;aid=7;seq=1;cmdline_url=one", "end1", "D;1;aid=7;seq=1",
		"start2", "C;aid=7;seq=2;cmdline_url=two", "end2", "D;2;aid=7;seq=2",
		"nested", "C;aid=8;seq=2;cmdline_url=inner D;8;aid=8;seq=2",
	)
	for _, order := range []string{
		"idle start1 nested end1 start2 end2",
		"idle end1 start1 end2 start2",
		"idle start1 start2 end1 end2",
		"idle start1 start1 end1 start2 end2",
	} {
		n.lua(fmt.Sprintf(`T.told = {}
			local marks = require('agentls.marks').new(vim.api.nvim_get_current_buf(), '/', function(_, params)
				table.insert(T.told, params.command .. (params.exitCode or ''))
			end)
			for mark in vim.gsplit(%q, ' ') do marks:take({ sequence = '\27]133;' .. mark, cursor = { 1, 0 } }) end`, marks.Replace(order)))
		n.await("table.concat(T.told, ' ')", "one one1 two two2")
	}
}
