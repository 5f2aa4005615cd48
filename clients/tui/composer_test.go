//go:build unix

package tui_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestTextAndEnterInOneRead(t *testing.T) {
	bed, model := newBed(t, scripted.Say("Done."))
	w := chat(t, bed)
	w.press("junk", ctrlU, "one", shiftEnter, "two", ctrlJ, paste("a\rb\rc"), enter)
	w.awaitIdle("Done.")
	assert.Equal(t, "one\ntwo\na\nb\nc", lastSent(model).Text)
}

func TestKeysInTheExtendedEncodings(t *testing.T) {
	bed, model := newBed(t, scripted.Say("Done."))
	w := chat(t, bed)
	const xtermCtrlU, xtermShifted, kittyShifted, keypad1, keypadEnter = "\x1b[27;5;117~", "\x1b[27;2;65~\x1b[27;2;32~\x1b[27;2;63~", "\x1b[32;2u", "\x1b[57400;129u", "\x1b[57414u"
	w.press("junk", xtermCtrlU, xtermShifted, kittyShifted, keypad1, "\x1b[27;2;13~", "x", keypadEnter)
	w.awaitIdle("Done.")
	assert.Equal(t, "A ? 1\nx", lastSent(model).Text)
}

func TestALongPasteIsALabelAndIsQueuedInFull(t *testing.T) {
	gate, long := scripted.NewGate(), numbered("pasted %d\n", 3000)
	bed, model := newBed(t, scripted.Reply{Text: "First.", Gate: gate}, scripted.Say("Second."))
	w := chat(t, bed, "go")
	w.await("First.")
	w.press("see ", paste(long), " ok")
	w.awaitComposer("see [pasted 3000 lines] ok")
	w.press(enter)
	w.await("↳ queued")
	gate.Release()
	w.awaitIdle("Second.")
	assert.Equal(t, "see "+long+" ok", lastSent(model).Text)
}

func TestADroppedImageIsAttached(t *testing.T) {
	bed, model := newBed(t, scripted.Say("A dot."))
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	bed.Write("my shot.png", picture.String())
	w := chat(t, bed)
	w.press("what is ", paste(bed.Path(`my\ shot.png `)), paste("none.png"))
	w.awaitComposer("what is [image my shot.png]none.png")
	w.press(enter)
	w.awaitIdle("A dot.")
	assert.Equal(t, 1, lastSent(model).Images)
}

func TestWideCharactersInANarrowWindow(t *testing.T) {
	bed, _ := newBed(t)
	w := open(t, bed.Command(), 21, 20)
	w.await("ask mode")
	w.press(strings.Repeat("汉", 29), "字")
	w.await("❯ " + strings.Repeat("汉", 9) + strings.Repeat("\n  "+strings.Repeat("汉", 9), 2) + "\n  汉汉字\n")
	w.until("the cursor at the caret", func() bool { row, col := w.caret(); return row == "  汉汉字" && col == 8 })
}

func TestCompletionOfFilesAndCommands(t *testing.T) {
	bed, model := newBed(t, scripted.Say("Read it."))
	bed.Write("docs/guide.md", "the guide's text")
	w := chat(t, bed)
	w.press("see @gui")
	w.await("▸ docs/guide.md")
	w.press(tab, "please")
	w.awaitComposer("see @docs/guide.md please")
	w.press(enter)
	w.awaitIdle("Read it.")
	assert.Contains(t, lastSent(model).Text, "the guide's text")

	w.press("/hel")
	w.await("▸ /help")
	w.press(enter)
	w.awaitIdle("Attach a file")
}

func TestPickersAndSwitchingSessions(t *testing.T) {
	bed, model := newBed(t, scripted.Say("About apples."), scripted.Say("About pears."))
	w := chat(t, bed, "apples")
	w.awaitIdle("About apples.")
	w.press("/new", enter, "pears", enter)
	w.awaitIdle("About pears.")
	assert.Len(t, model.Requests()[1].Messages, 1, "the prompt that followed /new went to the new session")

	w.press("/sessions", enter)
	w.await("Type to search", "▸ pears")
	w.press("apples", enter)
	w.await("── apples ─")
	w.press("/mode", enter)
	w.await("Type to search", "\n  plan    no edits", "\n▸ ask   ✓ edits")
	w.press("plan", enter)
	w.await("plan mode ·")
	w.press(shiftTab)
	w.await("ask mode ·")
}

func TestARefusedCommandComesBack(t *testing.T) {
	bed, _ := newBed(t)
	w := chat(t, bed)
	w.press("/nonsense here", enter)
	w.await("there is no command /nonsense")
	w.awaitComposer("/nonsense here")
}

func TestHistoryAndItsSearch(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("One."), scripted.Say("Two."), scripted.Say("Three."))
	w := chat(t, bed, "first prompt")
	w.awaitIdle("One.")
	w.press("second prompt", enter)
	w.awaitIdle("Two.")
	bed.Editor().NewSession(api.NewParams{}).Turn("another session's prompt")
	w.press("half", up)
	w.awaitComposer("second prompt")
	w.press(up)
	w.awaitComposer("first prompt")
	w.press(down, down)
	w.awaitComposer("half")
	w.press(ctrlR, "FIRST", enter)
	w.awaitComposer("first prompt")
}

func TestADraftIsSharedWithAnEditor(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("One."))
	editor := bed.Editor()
	session := editor.NewSession(api.NewParams{})
	session.Turn("go")
	w := chat(t, bed, "--session", session.ID)
	testbed.Call(editor, api.DraftUpdate, api.DraftParams{SessionID: session.ID, DraftSeq: 1, Text: "from the editor"})
	w.awaitComposer("from the editor")
	w.press(" and here", ctrlQ)
	assert.Zero(t, w.exitCode())
	session.Await("the flushed draft", func(s state.Snapshot) bool { return s.Draft.Text == "from the editor and here" })
}

func TestExternalEditor(t *testing.T) {
	bed, _ := newBed(t)
	bed.Write("edit.sh", `printf 'type: '; read -r more; printf ' %s\r\n' "$more" >> "$1"`)
	bed.Setenv("EDITOR", "sh edit.sh")
	w := chat(t, bed)
	w.press("begun", ctrlG)
	w.await("type:")
	w.press("finished", enter)
	w.awaitComposer("begun finished")
}

func TestKeysCanBeRebound(t *testing.T) {
	bed, model := newBed(t, scripted.Say("Done."))
	bed.Configure("[ui.keys]\nsend = ['Ctrl+S']\nnewline = ['enter']\nsned = ['f2']\n")
	w := chat(t, bed)
	w.await("ui.keys.sned is ignored")
	w.press("one", enter, "two", ctrlS)
	w.awaitIdle("Done.")
	assert.Equal(t, "one\ntwo", lastSent(model).Text)
}

func TestTheStatusLineShowsAnEffortThatIsSet(t *testing.T) {
	bed, _ := newBed(t)
	w := chat(t, bed)
	w.press("/effort high", enter)
	w.await(" · high effort")
	w.press("/effort default", enter)
	w.await("Reasoning effort: default")
	assert.NotContains(t, w.screen(), " effort\n")
}

func TestAStreamingReplyIsCopiedAndAQueuedImageIsNamed(t *testing.T) {
	bed, _ := newBed(t, scripted.Reply{Text: "Run:\n```sh\nmake all\nmake", Gate: scripted.NewGate()})
	bed.Write("shot.png", "")
	w := chat(t, bed, "go")
	w.await("make all")
	w.press(altC)
	w.await("Code block 1")
	w.press("block", enter)
	w.await("Copied")
	w.awaitBytes(ansi.SetSystemClipboard("make all\nmake"))
	w.press(paste(bed.Path("shot.png")), enter)
	w.await("↳ queued [image ", "shot.png]")
}
