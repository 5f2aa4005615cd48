package nvim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestANarrowScreenStaysReadable(t *testing.T) {
	const table = "| Name | What it does | n |\n|-|-|-:|\n| total | adds a \\| b to the shipping | 7 |\n"
	gate := scripted.NewGate()
	bed, _ := stage(t, edit("src/shop/checkout/prices.txt", "old", "new"),
		scripted.Reply{Text: table + "\n```\n|a|b|\n|-|-|\n```\n- [x] a task that is too long for one line", Gate: gate})
	bed.Setenv("AGENTLS_MODE", "edit")
	bed.Write("src/shop/checkout/prices.txt", "old\n")
	n := start(t, bed, "--cmd", "autocmd VimEnter * set columns=80")
	n.command("Agentls ask correct all the prices of the shop, please")
	n.see("for one line")
	n.see("│ correct al…  edit · no sandbox")
	n.see("● working <C-c> stop")
	other := n.observer()
	image := []state.Attachment{{Kind: state.AttachmentImage, Data: "AA=="}}
	testbed.Call(other.Editor, api.ChatSend, api.SendParams{SessionID: other.ID, Attachments: image})
	n.see("… queued: image")
	testbed.Call(other.Editor, api.ChatTakeBack, api.TakeBackParams{SessionID: other.ID})
	gate.Release()
	n.finish("- Name: total\n  - What it does: adds a \\| b to the shipping\n  - n: 7\n\n```\n|a|b|\n")
	assert.Regexp(t, `│ - \[x\] a task.*\n.*│ {7}\w`, n.text("T.screen()"))
	n.command("set columns=150")
	n.see("| total | adds a \\| b to the shipping |   7 |")

	n.command("set columns=80")
	n.see("- Name: total")

	n.command("Agentls changes turn")
	n.see("last turn: gc comment")
	n.command("Agentls changes")
	n.see("session: gc comment · g? keys")
	n.see(" src/shop/checkout/prices.txt  +1 -1")
	assert.EqualValues(t, 2, n.lua("vim.fn.tabpagenr('$')"), "the view of the last scope is gone")
	n.command("vertical 1resize 30")
	n.see(" prices.txt  +1 -1")
	n.keys("g?")
	n.see("gH   revert file")
}
