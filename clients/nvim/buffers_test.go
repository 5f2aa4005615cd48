package nvim_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestAnEditIsOneUndoStepAndUnsavedWorkStaysUnsaved(t *testing.T) {
	bed, _ := stage(t, edit("a.txt", "é😀 one\ntwo\nthree", "é😀 1\ntwo\n3"), edit("a.txt", "two", "2"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", "é😀 one\ntwo\nthree\n")
	n := start(t, bed, "a.txt")
	n.keys("Omine")
	n.command("Agentls ask go")
	n.finish("done")
	assert.Equal(t, "mine\né😀 1\n2\n3", n.lua("T.text()"))
	assert.Equal(t, "é😀 one\ntwo\nthree\n", bed.Read("a.txt"))
	n.keys("u")
	n.await("T.text()", "mine\né😀 1\ntwo\n3")
	n.keys("u")
	n.await("T.text()", "mine\né😀 one\ntwo\nthree")
}

func TestEditsAtAFilesEdgesReachBufferAndDiskAlike(t *testing.T) {
	contents := []string{"a\nb\n", "a\nb\nc\n", "a\n", "a\n\n\n", "x\ny", "x\nyz", "x\nyz\n", "é\n😀\n", "\nb", "b", "", "a\nb\n"}
	var replies []scripted.Reply
	for i, content := range contents[1:] {
		replies = append(replies,
			scripted.Use("read", scripted.Args{"path": "a.txt"}),
			scripted.Use("write", scripted.Args{"path": "a.txt", "content": content}), scripted.Say(fmt.Sprintf("done %d.", i)))
	}
	bed, _ := stage(t, replies...)
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", contents[0])
	n := start(t, bed, "a.txt")
	n.command("autocmd BufWritePre * call append(0, 'formatted')")
	for i, content := range contents[1:] {
		n.command("Agentls ask go")
		n.finish(fmt.Sprintf("done %d.", i))
		assert.Equal(t, content, bed.Read("a.txt"))
		assert.Equal(t, content, n.lua(`T.text() .. (vim.bo.eol and '\n' or '')`))
		assert.Equal(t, false, n.lua("vim.bo.modified"), "%q", content)
	}
	assert.NotContains(t, n.text("T.transcript()"), "✗")
}

func TestAnEditChangesNoOtherByteHoweverTheFileIsSaved(t *testing.T) {
	files := map[string]string{
		"dos": "\xef\xbb\xbf😀 a\r\nb old\r\nc", "mixed": "a\r\nb\nc old\r\n", "lone-cr": "a\rb\nc\rd old\ne\nf\n",
		"latin1": "caf\xe9\nold\n", "readonly": "old\n", "behind": "first\nold\n",
	}
	names := slices.Sorted(maps.Keys(files))
	var replies []scripted.Reply
	for _, name := range names {
		replies = append(replies, edit(name, "old", "new"))
	}
	bed, _ := stage(t, append(replies, scripted.Say("done"))...)
	bed.Setenv("AGENTLS_MODE", "edit")
	for name, content := range files {
		bed.Write(name, strings.TrimPrefix(content, "first\n"))
	}
	n := start(t, bed, names...)
	n.lua("vim.cmd('silent argdo edit'); vim.bo.readonly = true")
	bed.Write("behind", files["behind"])
	n.command("Agentls ask go")
	n.finish("done")
	for name, content := range files {
		assert.Equal(t, strings.Replace(content, "old", "new", 1), bed.Read(name), name)
		n.await(fmt.Sprintf("T.text(vim.fn.bufnr(%q)):find('new') ~= nil", name), true)
	}
	assert.Empty(t, n.lua("vim.fn.getbufinfo({ bufmodified = 1, buflisted = 1 })"))
	assert.Equal(t, true, n.lua("vim.bo.readonly"))
	assert.NotRegexp(t, `W1\d`, n.text("vim.fn.execute('messages')"))
}

func TestWritingACopyOrRenamingLosesNoUnsavedWork(t *testing.T) {
	bed, _ := stage(t, edit("a.txt", "one", "1"), scripted.Say("first"), edit("a.txt", "one", "uno"), edit("b.txt", "1", "2"), scripted.Say("second"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", "one\n")
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("<Esc><C-w>homine<Esc>:write copy.txt<CR>")
	n.command("Agentls ask go")
	n.finish("first")
	assert.Equal(t, []any{"1\nmine", "one\n"}, []any{n.lua("T.text()"), bed.Read("a.txt")})

	n.command("file b.txt")
	n.command("Agentls ask go")
	n.finish("second")
	assert.Equal(t, []any{"2\nmine", "uno\n"}, []any{n.lua("T.text()"), bed.Read("a.txt")})
}

func TestThePersonIsToldOfChangesThatTheAgentCannotSee(t *testing.T) {
	bed, _ := stage(t, edit("big.txt", "first", "second"), scripted.Say("once"), edit("big.txt", "second", "third"), scripted.Say("twice"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("big.txt", "first\n"+strings.Repeat("123456789\n", 110_000))
	n := start(t, bed, "big.txt")
	n.command("Agentls ask go")
	n.finish("once")
	n.await("vim.fn.getline(1)", "second")
	assert.Empty(t, n.lua("T.notes"))

	n.keys("x")
	n.await("T.notes[1]", "agentls: big.txt is over 1 MiB: the agent sees only what is saved")
	n.command("Agentls ask again")
	n.finish("twice")
	assert.Equal(t, []any{"econd", true}, n.lua("{ vim.fn.getline(1), vim.bo.modified }"))
	assert.Equal(t, "third\n", bed.Read("big.txt")[:6])
}

func TestABufferThatIsNotModifiableStopsAnEdit(t *testing.T) {
	bed, model := stage(t, edit("a.txt", "old", "new"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", "old\n")
	n := start(t, bed, "-M", "a.txt")
	n.command("Agentls ask go")
	n.finish("done")
	assert.Contains(t, told(model, 1), "the buffer is not modifiable")
	assert.Equal(t, "old old\n", n.text("T.text()")+" "+bed.Read("a.txt"))
}

func TestTypingAtTheEndOfAFileWithoutAFinalNewlineIsSeenAsItIs(t *testing.T) {
	bed, model := stage(t, scripted.Say("done"))
	bed.Write("a.txt", "one")
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("<Esc><C-w>hotwo")
	n.command("Agentls ask go")
	n.finish("done")
	assert.Contains(t, told(model, 0), "\none\ntwo\n")
}

func TestAnOutdatedEditOrSaveIsRefused(t *testing.T) {
	bed, _ := stage(t)
	bed.Write("a.txt", "one\n")
	n := start(t, bed, "a.txt")
	n.open()
	result := n.lua(`local buf, at = vim.fn.bufnr('a.txt'), { line = 0, character = 0 }
		local document = { uri = vim.uri_from_bufnr(buf), version = vim.lsp.util.buf_versions[buf] }
		vim.api.nvim_buf_set_lines(buf, 0, 0, true, { 'typed' })
		local change = { textDocument = document, edits = { { range = { start = at, ['end'] = at }, newText = 'late' } } }
		local handlers = require('agentls.connection').client.handlers
		local result = handlers['workspace/applyEdit'](nil, { edit = { documentChanges = { change } } })
		handlers['editor/save'](nil, document)
		return { result.applied, T.text(buf) }`)
	assert.Equal(t, []any{false, "typed\none"}, result)
	assert.Equal(t, "one\n", bed.Read("a.txt"))
}

func TestAnotherClientsPromptSeesTheBuffers(t *testing.T) {
	bed, model := stage(t, scripted.Use("read", scripted.Args{"path": "new.txt"}), scripted.Say("done"))
	n := start(t, bed, "../outside.txt")
	n.lua("require('agentls').setup({ autostart = true })")
	n.await("require('agentls.connection').client ~= nil", true)
	assert.EqualValues(t, 1, n.lua("#vim.lsp.get_clients({ bufnr = 0 })"), "an edit outside the folder must not pass a buffer by")
	n.command("edit new.txt")
	n.keys("inever saved<Esc>")
	// An answer shows that the server has taken all that came before.
	n.lua("require('agentls.connection').client:request_sync('session/list', vim.empty_dict(), 60000) and nil")

	assert.Zero(t, bed.Run("run", "go").Code)
	assert.Contains(t, told(model, 1), "never saved")
}

func TestACommandOffersToSaveAndItsChangesAreShown(t *testing.T) {
	bed, _ := stage(t, edit("a.txt", "one", "two"), shell("tr a-z A-Z < a.txt > b; cp b a.txt"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "auto")
	bed.Write("a.txt", "one\n")
	n := start(t, bed, "a.txt")
	n.keys("A more")
	n.command("Agentls ask go")
	n.see("▸ Save")
	n.command("Agentls allow")
	n.finish("done")
	n.await("T.text(vim.fn.bufnr('a.txt'))", "TWO MORE")
}

func TestDiagnosticsReachTheModelAndACodeActionThePane(t *testing.T) {
	bed, model := stage(t, scripted.Use("diagnostics", scripted.Args{}), edit("a.txt", "fine", "BAD new"), scripted.Say("done"))
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("a.txt", "BAD old\nfine\n")
	n := start(t, bed, "a.txt")
	n.lua("T.start_linter(); require('agentls').setup({ autostart = true })")
	n.await("#vim.diagnostic.get(0) + #vim.lsp.get_clients({ bufnr = 0 })", 3)
	n.lua("vim.lsp.buf.code_action({ context = { diagnostics = { vim.diagnostic.get(0)[1].user_data.lsp } } })")
	n.choose("Fix with agentls")
	n.see("❯ Fix this problem")
	n.finish("done")

	assert.Contains(t, told(model, 1), "a.txt:1: error: BAD old is wrong")
	assert.Contains(t, told(model, 2), "a.txt:2: error: BAD new is wrong")
	assert.NotContains(t, told(model, 2), "BAD old is wrong")
}

func TestRewrite(t *testing.T) {
	const reply = "Here is the new text:\n\n```\nTWO\nTHREE\n```\n\nBoth lines shout now."
	slow, never := scripted.Reply{Text: reply, Gate: scripted.NewGate()}, scripted.Reply{Text: "x", Gate: scripted.NewGate()}
	bed, model := stage(t, slow, never)
	bed.Write("a.txt", "one\ntwo\nthree\n")
	n := start(t, bed, "a.txt")
	n.command("2,3Agentls rewrite shout")
	n.see("● rewriting")
	n.poll("the request", func() bool { return len(model.Requests()) == 1 })
	n.keys("ggOtyped<Esc>")
	n.lua("require('agentls.connection').client:request_sync('session/list', vim.empty_dict(), 60000) and nil")
	slow.Gate.Release()
	n.await("T.text()", "typed\none\nTWO\nTHREE")
	n.keys("u")
	n.await("T.text()", "typed\none\ntwo\nthree")

	n.lua("T.input = 'whisper'")
	n.command("Agentls rewrite")
	n.poll("the request", func() bool { return len(model.Requests()) == 2 })
	n.command("Agentls stop")
	n.await("T.screen():find('rewriting') == nil", true)
	assert.Contains(t, told(model, 1), "whisper")
	assert.Empty(t, n.lua("T.notes"))
}
