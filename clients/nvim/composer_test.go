package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestTheDraftTravelsBothWays(t *testing.T) {
	bed, _ := stage(t)
	bed.Write("a.txt", "one\ntwo\n")
	n := start(t, bed, "a.txt")
	n.open()
	other := n.observer()
	n.keys("héllo<C-j>世界")
	draft := other.Await("the draft", func(now state.Snapshot) bool { return now.Draft.Text == "héllo\n世界" }).Draft
	assert.Equal(t, len(draft.Text), draft.Cursor)

	testbed.Call(other.Editor, api.DraftUpdate, api.DraftParams{
		SessionID: other.ID, DraftSeq: 1, Text: "é\nthey wrote", Cursor: new(len("é\nthey")),
		Attachments: []state.Attachment{{Kind: state.AttachmentFile, Path: "theirs.txt"}},
	})
	n.see("+ theirs.txt")
	n.keys(" also<Esc>gx")
	other.Await("the edited draft", func(now state.Snapshot) bool {
		return now.Draft.Text == "é\nthey also wrote" && len(now.Draft.Attachments) == 0
	})
}

func TestADraftThatOvertakesTheAnswerToOursIsShown(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	n.open()
	other := n.observer()
	n.lua(`local chat = T.chat(); function chat:request(method, params, done)
		self.request = nil
		self:request(method, params, function(result) T.answer = function() done(result) end end)
	end`)
	n.keys("a")
	n.await("T.answer ~= nil", true)
	testbed.Call(other.Editor, api.DraftUpdate, api.DraftParams{SessionID: other.ID, DraftSeq: 1, Text: "theirs"})
	n.await("T.chat().state.draft.text", "theirs")
	n.lua("T.answer()")
	n.await("T.chat().composer:text()", "theirs")
}

func TestTheActiveFileGoesOnceAndSelectionsWhenAsked(t *testing.T) {
	bed, model := stage(t, scripted.Say("r1"), scripted.Say("r2"), scripted.Say("r3"), scripted.Say("r4"))
	bed.Write("a.txt", "one\ntwo\nthree\n")
	bed.Write("b c.txt", "spaced\n")
	n := start(t, bed, "a.txt")
	n.keys("A unsaved")
	n.command("Agentls ask what | is \"this\"")
	n.finish("r1")
	assert.Regexp(t, `(?s)Attached a.txt.*one unsaved.*what \| is "this"$`, told(model, 0))
	assert.Equal(t, "a.txt", n.lua("vim.fn.bufname()"), "the cursor stays")

	n.command("Agentls ask again")
	n.finish("r2")
	assert.NotContains(t, told(model, 1), "Attached")

	n.command("2,3Agentls ask these")
	n.finish("r3")
	assert.Contains(t, told(model, 2), "a.txt, lines 2-3:\n```\ntwo\nthree\n```")

	n.command(`Agentls add b\ c.txt`)
	n.command("xmap Q <lt>Plug>(agentls-ask)")
	n.keys("GVQ")
	n.see("+ b c.txt + a.txt:3-3")
	n.keys("both<CR>")
	n.finish("r4")
	assert.Regexp(t, `(?s)spaced.*lines 3-3.*both$`, told(model, 3))
}

func TestCompletionPickersAndHistory(t *testing.T) {
	bed, model := stage(t, scripted.Say("seen"))
	bed.Write("src/needle.go", "package needle\n")
	n := start(t, bed)
	n.open()
	n.keys("read @ndl")
	n.see("src/needle.go")
	n.keys("<Tab><CR>")
	n.await("T.prompt()", "read @src/needle.go")
	n.keys(" now<CR>")
	n.finish("seen")
	assert.Contains(t, told(model, 0), "package needle")

	n.keys("/mod")
	n.see("Choose the model")
	n.keys("e<CR>")
	n.choose("plan")
	n.await("require('agentls').status()", "idle · scripted · plan")
	assert.Equal(t, []any{"auto"}, n.lua("vim.fn.getcompletion('Agentls mode au', 'cmdline')"))

	n.keys("/nope<CR>")
	n.await("#T.notes .. T.prompt()", "1/nope")
	n.keys("<C-u>needle<Up>")
	n.await("T.prompt()", "read @src/needle.go now")
	n.keys("<Down>")
	n.await("T.prompt()", "needle")

	n.keys(`<C-u>!printf '\033[2Ja\000b'; echo $((6*7))<CR>`)
	n.see("b42")
}

func TestQueueingSteeringAndStopping(t *testing.T) {
	first, second := scripted.Use("glob", scripted.Args{"pattern": "*"}), scripted.Say("second step")
	first.Text, first.Gate, second.Gate = "first step", scripted.NewGate(), scripted.NewGate()
	bed, model := stage(t, first, second)
	n := start(t, bed)
	n.open()
	n.lua(`vim.api.nvim_create_autocmd('User', { pattern = 'AgentlsIdle', callback = function(e) T.idle = e.data.session.title end })`)
	n.keys("go<CR>")
	n.see("first step")
	n.keys("later<CR>")
	n.see("… queued: later")
	n.keys("<Up>")
	n.await("T.prompt()", "later")
	n.keys(" on<CR>turn left<C-s>")
	n.see("… steering: turn left")

	first.Gate.Release()
	n.see("second step")
	assert.Equal(t, "turn left", told(model, 1))
	n.keys("typed")
	n.command("Agentls stop")
	n.await("T.prompt()", "later on\n\ntyped")
	n.await("T.idle", "go")
	assert.Regexp(t, `(?s)first step.*❯ turn left.*second step[^…]*$`, n.text("T.transcript()"))
}

func TestWhatIsTypedAheadOfACommandsAnswerFollowsItsSwitch(t *testing.T) {
	bed, model := stage(t, scripted.Say("r1"), scripted.Say("r2"), scripted.Say("r3"))
	n := start(t, bed)
	n.open()
	n.keys("before<CR>")
	n.finish("r1")
	old := n.observer()

	// Neovim takes keys that are waiting before it reads from the server.
	n.keys("/new<CR>ahead<CR>half typ")
	n.finish("r2")
	assert.NotEqual(t, old.ID, n.text("T.chat().id"))
	assert.NotContains(t, string(model.Requests()[1].Body), "before\"")
	n.keys("ed")
	n.observer().Await("the draft", func(now state.Snapshot) bool { return now.Draft.Text == "half typed" })
	old.Await("no draft", func(now state.Snapshot) bool { return now.Draft.Text == "" })

	n.keys("<C-u>/nope<CR>all the same<CR>")
	n.finish("r3")
	assert.Equal(t, "/nope", n.text("T.prompt()"))
}

func TestStopHandsAQueuedPromptBackAheadOfWhatWasTypedSince(t *testing.T) {
	reply := scripted.Say("and on")
	reply.Gate = scripted.NewGate()
	bed, _ := stage(t, reply)
	n := start(t, bed)
	n.open()
	n.keys("go<CR>")
	n.see("and on")
	n.keys("later<CR>/stop<CR>typed")
	n.await("T.prompt()", "later\n\ntyped")
	n.observer().Await("the draft", func(now state.Snapshot) bool { return now.Draft.Text == "later\n\ntyped" })
}
