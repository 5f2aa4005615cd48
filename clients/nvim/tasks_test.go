package nvim_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// byPrompt answers each prompt that holds a key with that key's replies, and then with "finished KEY".
func byPrompt(replies map[string][]scripted.Reply) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		prompt, step := request.Prompt()
		for key, list := range replies {
			if strings.Contains(prompt, key) && step < len(list) {
				return list[step]
			} else if strings.Contains(prompt, key) {
				return scripted.Say("finished " + key)
			}
		}
		return scripted.Say("noted")
	}
}

// repository returns a bed whose folder is a git repository with these files committed.
func repository(t *testing.T, files map[string]string) *testbed.Bed {
	t.Parallel()
	testbed.Need(t, "nvim")
	testbed.Need(t, "git")
	bed := testbed.New(t)
	for name, content := range files {
		bed.Write(name, content)
	}
	const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first"
	git := exec.Command("sh", "-c", commit)
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
	return bed
}

// row puts the cursor on the board's row that matches a pattern of Vim's, once there is one.
func (n *neovim) row(pattern string) {
	n.t.Helper()
	n.await(fmt.Sprintf("vim.bo.filetype == 'agentlstasks' and vim.fn.search([[%s]], 'cw') > 0", pattern), true)
}

// choice takes an answer in the window of a card, once that counts.
func (n *neovim) choice(label string) {
	n.t.Helper()
	n.see("<CR> chooses")
	n.keys("/▸ " + label + "<CR><CR>")
}

// noted waits for a message, and returns how many hold its text.
func (n *neovim) noted(text string) (count int) {
	n.t.Helper()
	n.poll("the message "+text, func() bool {
		count = strings.Count(n.text(`table.concat(T.notes, '\n')`), text)
		return count > 0
	})
	return count
}

func TestTasksAreCountedAnsweredAndStoppedFromOneView(t *testing.T) {
	hold := scripted.NewGate()
	slow := shell("touch one")
	slow.Gate = hold
	long := shell(numbered("true %d; ", 900) + "touch two")
	bed, _ := stage(t)
	bed.Model(byPrompt(map[string][]scripted.Reply{
		"one":   {slow, shell("touch again")},
		"two":   {long},
		"serve": {scripted.Use("shell", scripted.Args{"command": "sleep 600", "background": true})},
	}))
	n := start(t, bed)
	n.open()
	first := n.text("T.chat().id")
	n.keys("/new<CR>")
	n.await(fmt.Sprintf("T.chat().id ~= %q and T.status()", first), "idle")
	first = n.text("T.chat().id")
	n.keys("&one<CR>&two<CR>")
	n.see("1 waiting elsewhere")
	n.command("Agentls toggle")
	hold.Release()
	n.await("require('agentls').status():match('%d waiting elsewhere')", "2 waiting elsewhere")
	assert.Equal(t, 1, n.noted("needs your answer: Run touch one"))

	// A key that allows only shows the card, and the card ends with its approval.
	n.command("Agentls tasks")
	n.row(`waiting \+one \+work \+native .*touch one`)
	n.keys("gygy")
	n.see("▸ Allow  gy")
	assert.NoFileExists(t, bed.Path("one"))
	n.keys("gy")
	n.row(`waiting \+one .*touch again`)
	assert.FileExists(t, bed.Path("one"))

	// The row of a task that ends keeps its place, so a key meant for it reaches no other.
	n.keys("<C-c>")
	n.row(`ended \+one`)
	n.keys("<C-c>")
	n.noted("this task has ended")
	assert.NoFileExists(t, bed.Path("again"))

	// A request that is longer than the window must be paged through. Skipping to its end is not enough.
	n.row(`waiting \+two`)
	n.keys("ga")
	n.see("$ true 1; ")
	n.keys("G")
	n.see("▸ Allow  gy")
	n.keys("gy")
	n.noted("the request goes on here")
	assert.NotRegexp(t, "true 2;|true 899;", n.text("T.screen()"), "it shows the second page")
	assert.NoFileExists(t, bed.Path("two"))
	n.keys("q")
	n.row(`waiting \+two`)
	n.keys("<CR>")
	n.await("T.chat().state.session.title", "two")
	n.allow("gy")
	n.finish("finished two")
	assert.NotContains(t, n.text("vim.inspect(T.notes)"), "“two” is done", "it was in sight")
	assert.NotContains(t, n.text("require('agentls').status()"), "elsewhere")

	// The first session is found again, and the job outlives the look at it.
	n.command("Agentls ask serve")
	n.allow("gy")
	n.finish("finished serve")
	n.command("Agentls sessions")
	n.choose("&one")
	n.await("T.chat().id", first)
	n.command("Agentls ask")
	n.keys("/tasks<CR>")
	n.row(`serving \+two .*sleep 600`)
	assert.Contains(t, fmt.Sprint(bed.Processes()), "sleep")
	n.keys("<CR>")
	n.await("T.chat().state.session.title", "two")
	n.enter("Open the session that started")
	n.await("T.chat().id", first)
	n.command("Agentls tasks")
	n.row(`serving \+two`)
	n.keys("<C-c>")
	n.row(`ended \+two`)
	n.poll("the job's end", func() bool { return !strings.Contains(fmt.Sprint(bed.Processes()), "sleep") })
}

func TestNewsComesOnceAndRunsTheCommandOnlyWhileAway(t *testing.T) {
	bed, _ := stage(t)
	bed.Model(byPrompt(map[string][]scripted.Reply{"ask": {shell("touch made")}}))
	bed.Configure(fmt.Sprintf("notify.command = 'cat >> %s'", bed.Path("news")))
	bed.Write("news", "")
	n := start(t, bed)
	n.open()
	n.keys("ask<CR><Esc>:Agentls toggle<CR>")
	n.noted("touch made")
	n.command("Agentls deny")
	assert.Equal(t, 1, n.noted("is done"))
	assert.Equal(t, 1, n.noted("touch made"))

	n.lua("vim.cmd('doautocmd FocusLost')")
	n.command("Agentls ask")
	n.keys("&away<CR>")
	n.poll("the command's run", func() bool { return strings.Contains(bed.Read("news"), `"title":"away"`) })
	assert.NotContains(t, bed.Read("news"), `"title":"ask"`)
}

func TestACardAnswersOnlyWhatItHasShown(t *testing.T) {
	huge := scripted.Use("write", scripted.Args{"path": "huge", "content": numbered("%0100d\n", 3000)})
	bed, _ := stage(t, shell("touch one"), shell("touch two"), huge, scripted.Say("done"))
	other := bed.Editor().NewSession(api.NewParams{})
	other.Send("go")
	asked := other.AwaitApproval()
	n := start(t, bed)
	n.command("Agentls tasks")
	n.row(`waiting \+go`)
	n.keys("ga")
	n.see("▸ Allow  gy")
	other.Respond(asked, state.Answer{OptionID: state.OptionAllow})
	n.row(`waiting \+go .*touch two`)
	n.keys("gygn")
	n.see("$ touch two")
	assert.NoFileExists(t, bed.Path("two"))
	n.see("▸ Allow  gy")
	n.keys("gn")

	// A diff that the server has cut is allowed only from its review.
	n.row(`waiting \+go .*huge`)
	n.keys("ga")
	n.see("<CR> chooses")
	n.keys("gy")
	n.noted("the diff is cut here")
	assert.NoFileExists(t, bed.Path("huge"))
	n.keys("gd")
	n.await("vim.wo.diff and vim.fn.line('$')", 3000)
	n.keys("gy")
	n.row(`ended \+go`)
	assert.FileExists(t, bed.Path("huge"))
	n.await("#require('agentls.chat').all", 0)

	n.keys(":only<CR>q:edit a.txt<CR>")
	n.await("vim.fn.bufname()", "a.txt")
}

func TestATaskWithAConflictIsResolvedAndLands(t *testing.T) {
	bed := repository(t, map[string]string{"a.txt": "old\n"})
	write := func(path, content string) scripted.Reply {
		return scripted.Use("write", scripted.Args{"path": path, "content": content})
	}
	model := bed.Model(byPrompt(map[string][]scripted.Reply{
		"reword":      {edit("a.txt", "old", "theirs")},
		"add a file":  {write("b.txt", "more\n")},
		"Resolve the": {scripted.Use("read", scripted.Args{"path": "a.txt"}), write("a.txt", "both\n")},
	}))
	bed.Setenv("AGENTLS_MODE", "edit")
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("&reword<CR>")
	n.noted("“reword”")
	n.keys("<Esc><C-w>hCmine<Esc>:write<CR>:Agentls tasks<CR>")
	n.row(`ready \+reword \+work \+native \++1 -1`)

	n.keys("gl")
	n.see("conflicts with your changes in a.txt")
	n.choice("Tell the agent")
	n.keys("add a file<CR>")
	n.row(`ready \+reword .*+2 -1`)
	assert.Contains(t, string(model.Requests()[2].Body), "add a file")

	n.keys("gl")
	n.choice("Resolve")
	n.row(`ended \+reword`)
	assert.Equal(t, "both", n.text("T.text(vim.fn.bufnr('a.txt'))"))
	assert.Equal(t, "both\nmore\n", bed.Read("a.txt")+bed.Read("b.txt"))
}

func TestWordsOnAResultsCardGoToTheAgent(t *testing.T) {
	bed := repository(t, map[string]string{"a.txt": "old\n"})
	bed.Model(byPrompt(map[string][]scripted.Reply{"reword": {edit("a.txt", "old", "new")}, "be brief": nil}))
	bed.Setenv("AGENTLS_MODE", "edit")
	n := start(t, bed)
	n.command("Agentls ask /worktree new")
	n.await("T.chat().state.session.origin ~= nil", true)
	n.command("Agentls ask reword")
	n.finish("finished reword")
	n.command("Agentls ask /worktree")
	n.see("Tell the agent what to change")
	n.enter("Tell the agent")
	n.keys("be brief<CR>")
	n.finish("finished be brief")
	assert.Equal(t, "old\n", bed.Read("a.txt"))
}
