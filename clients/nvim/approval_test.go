package nvim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/session/state"
)

func TestAnApprovalNeverTakesKeys(t *testing.T) {
	bed, model := stage(t, shell("touch one"), shell("touch two"), shell("touch three"), scripted.Say("done"), scripted.Say("queued one"))
	n := start(t, bed)
	n.open()
	n.keys("go<CR>ty")
	n.see("$ touch one")
	n.keys("ping gy y 1<CR>")
	n.see("queued: typing gy y 1")
	assert.NoFileExists(t, bed.Path("one"))

	n.enter("▸ Allow\\(  \\|\\$\\)")
	n.see("$ touch two")
	n.keys("<CR>q")
	n.await("vim.fn.winnr('$')", 1)
	n.command("Agentls deny not two")
	n.await("T.notes[#T.notes]", "agentls: :Agentls answer · Run touch three")
	n.command("Agentls answer")
	n.choose("Allow for this session")
	n.finish("queued one")

	assert.FileExists(t, bed.Path("one"))
	assert.NoFileExists(t, bed.Path("two"))
	assert.FileExists(t, bed.Path("three"))
	assert.Contains(t, told(model, 2), "not two")
}

func TestQuestions(t *testing.T) {
	ask := func(question string, multiple bool) scripted.Reply {
		return scripted.Use("request_user_input", scripted.Args{
			"question": question, "choices": []string{"red", "green", "blue"}, "allow_freeform": true, "multiple": multiple,
		})
	}
	bed, model := stage(t, ask("One?", false), ask("Several?", true), ask("Other?", false), scripted.Say("done"))
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("? One?")
	n.enter("green")
	n.see("? Several?")
	n.enter("red")
	n.keys("ga")
	n.choose("blue")
	n.choose("Send the ticked answers")
	n.see("? Other?")
	n.enter("own words")
	n.keys("mauve<CR>")
	n.finish("done")

	assert.Empty(t, n.lua("T.prompt()"), "the Enter of a note stays out of the composer")
	assert.Contains(t, told(model, 1), "green")
	assert.Regexp(t, `(?s)red.*blue`, told(model, 2))
	assert.Contains(t, told(model, 3), "mauve")
}

func TestAReviewAppliesWhatItShows(t *testing.T) {
	before := numbered("line %d\r\n", 30)
	proposal := scripted.Use("write", scripted.Args{
		"path": "a.txt", "content": strings.NewReplacer("line 2\r", "second\r", "line 28\r", "late\r").Replace(before),
	})
	for keys, want := range map[string]*strings.Replacer{
		"gy":                strings.NewReplacer("line 2\r", "second\r", "line 28\r", "late\r"),
		"dogy":              strings.NewReplacer("line 28\r", "late\r"),
		"A!<Esc>]cdo:w<CR>": strings.NewReplacer("line 2\r", "second!\r"),
		"do]cdogy":          strings.NewReplacer(),
		"gn":                strings.NewReplacer(),
	} {
		t.Run(keys, func(t *testing.T) {
			bed, _ := stage(t, scripted.Use("read", scripted.Args{"path": "a.txt"}), proposal, scripted.Say("done"))
			bed.Write("a.txt", before)
			n := start(t, bed, "a.txt")
			n.command("Agentls ask go")
			n.see("gd review")
			n.command("Agentls review")
			n.await("vim.wo.diff and vim.fn.getline('.')", "second")
			n.keys(keys)
			n.await("vim.fn.tabpagenr('$')", 1)
			n.finish("done")
			assert.Equal(t, want.Replace(before), bed.Read("a.txt"))
			assert.Equal(t, bed.Read("a.txt"), n.text(`T.text():gsub('\n', '\r\n') .. '\r\n'`))
		})
	}
}

func TestAReviewClosesWhenAnotherClientAnswersAndChangesListsTheEdits(t *testing.T) {
	bed, _ := stage(t, edit("a.txt", "old", "new"), scripted.Use("write", scripted.Args{"path": "b.txt", "content": "fresh\n"}), scripted.Say("done"))
	bed.Write("a.txt", "old\n")
	n := start(t, bed)
	n.command("Agentls ask go")
	n.see("gd review")
	other := n.observer()
	n.enter("+new")
	n.await("vim.fn.tabpagenr('$')", 2)
	other.Respond(other.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	n.see("? Create b.txt")
	assert.EqualValues(t, 1, n.lua("vim.fn.tabpagenr('$')"))
	n.allow("gy")
	n.finish("done")

	n.command("Agentls changes")
	n.see("a.txt  +1 -1 (1 of 2")
	assert.Equal(t, "old new", n.lua("T.text(vim.fn.winbufnr(1)) .. ' ' .. T.text()"))
	n.keys("]f")
	n.await("vim.wo.diff and T.text()", "fresh")
	n.keys("gf")
	n.await("vim.fn.tabpagenr('$') .. vim.fn.expand('%:t')", "1b.txt")

	n.command("Agentls changes")
	n.see("gh revert")
	n.keys("gh")
	n.await("vim.wo.diff and T.text()", "fresh")
	assert.Equal(t, "old\n", bed.Read("a.txt"))
	n.keys("gH")
	n.await("vim.fn.tabpagenr('$')", 1)
	assert.NoFileExists(t, bed.Path("b.txt"))
}
