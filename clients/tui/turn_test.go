//go:build unix

package tui_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func newBed(t *testing.T, replies ...scripted.Reply) (*testbed.Bed, *scripted.Server) {
	t.Parallel()
	bed := testbed.New(t)
	return bed, bed.Model(scripted.List(replies...))
}

func lastSent(model *scripted.Server) scripted.Message {
	requests := model.Requests()
	return requests[len(requests)-1].Last()
}

func shell(command string) scripted.Reply {
	return scripted.Use("shell", scripted.Args{"command": command})
}

func TestATurnAndItsDraftOutliveTheTerminal(t *testing.T) {
	streaming, ending := scripted.NewGate(), scripted.NewGate()
	edit := scripted.Use("edit", scripted.Args{"path": "sum.txt", "old": "a - b", "new": "a + b"})
	edit.Text, edit.Chunk, edit.Gate = "The sign is **wrong**.", 3, streaming
	bed, _ := newBed(t, edit, shell("cat sum.txt && touch seen"), scripted.Reply{Text: "Checking the rest.", Gate: ending})
	bed.Write("sum.txt", "return a - b\n")

	w := chat(t, bed)
	w.press("the tests fail, fix them", enter)
	w.await("The sign is wrong.", "Working")
	streaming.Release()
	w.await("1 - return a - b", "1 + return a + b", "tab then enter")
	w.press(tab, enter)
	w.await("$ cat sum.txt")
	assert.Equal(t, "return a + b\n", bed.Read("sum.txt"))
	w.press(tab, enter)
	w.await("│ return a + b", "Checking the rest.")
	w.press("and then add a te")
	w.awaitComposer("and then add a te")
	w.hangUp()

	w = chat(t, bed, "-c")
	w.await("❯ the tests fail, fix them", "Checking the rest.", "Working")
	w.press("st")
	w.awaitComposer("and then add a test")
	ending.Release()
	w.awaitGone("Working")
	assert.Equal(t, 1, strings.Count(w.text(), "Checking the rest."))
}

func TestTypingApprovesNothing(t *testing.T) {
	bed, model := newBed(t, shell("touch made"), scripted.Say("Understood."), scripted.Say("Second answer."))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press(enter, altY, "y", enter, "yes 1 a", tab, "!", enter)
	w.await("↳ queued y\n", "↳ queued yes 1 a!", "$ touch made")
	w.press(altUp)
	w.await("❯ y\n\n  yes 1 a!")

	w.press(ctrlC, tab, up, "use a temporary file", enter)
	w.awaitIdle("Understood.")
	assert.Contains(t, lastSent(model).Text, "use a temporary file")
	assert.NoFileExists(t, bed.Path("made"))
}

func TestAPlainDenialLeavesTheDraft(t *testing.T) {
	bed, model := newBed(t, shell("touch made"), scripted.Say("Understood."))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press("next thing", altN)
	w.await("Understood.")
	w.awaitComposer("next thing")
	assert.NotContains(t, lastSent(model).Text, "next thing")
}

func TestADiffTallerThanTheScreenSaysSoAndIsInThePager(t *testing.T) {
	bed, _ := newBed(t, scripted.Use("write", scripted.Args{"path": "big.txt", "content": numbered("row %d\n", 100)}))
	w := chat(t, bed, "go")
	w.await("Create big.txt", "+ row 1\n", "more lines  ctrl+o shows all", "Allow  ctrl+] · ")
	w.press(tab)
	w.await("▸ Allow", "Deny with a note", "more lines")
	w.press(ctrlO)
	w.await("+ row 100")
}

func TestSeveralQuestions(t *testing.T) {
	bed, model := newBed(t, scripted.Use("request_user_input", scripted.Args{"questions": []scripted.Args{
		{"question": "Which database?", "choices": []string{"SQLite, " + strings.Repeat("very ", 20) + "small", "Postgres"}},
		{"question": "Which systems?", "choices": []string{"Linux", "macOS", "Plan 9"}, "multiple": true},
		{"question": "Its name?"},
	}}), scripted.Say("Noted."))
	w := chat(t, bed, "go")
	w.await("Which database?  2 more after this", "very small")
	w.press(down, down, enter)
	w.await("Which systems?")
	w.press(tab, " ", down, down, enter, down)
	w.await("[x] Linux", "[ ] macOS", "[x] Plan 9", "▸ Send the ticked")
	w.press(enter)
	w.await("Its name?")
	w.press("little bobby", enter)
	w.awaitIdle("Noted.")
	for _, answer := range []string{"Postgres", "Linux", "Plan 9", "little bobby"} {
		assert.Contains(t, lastSent(model).Text, answer)
	}
	assert.NotContains(t, lastSent(model).Text, "macOS")
}

func TestEscStopsTheTurnAndHandsTheQueueBack(t *testing.T) {
	bed, _ := newBed(t, scripted.Reply{Text: "Thinking aloud", Gate: scripted.NewGate()})
	w := chat(t, bed, "go")
	w.await("Thinking aloud")
	w.press("later", enter, "now", altEnter)
	w.await("↳ queued later", "↳ steering now")
	w.press("\x1b") // A bare ESC, as most terminals send it.
	w.await("❯ later\n\n  now\n")
	w.awaitGone("Working")
}

func TestTheStopCommandHandsTheQueueBack(t *testing.T) {
	bed, _ := newBed(t, scripted.Reply{Text: "Thinking aloud", Gate: scripted.NewGate()})
	w := chat(t, bed, "go")
	w.await("Thinking aloud")
	w.press("later", enter, "/stop", enter)
	w.awaitGone("Working")
	w.awaitComposer("later")
}

func TestALongReplyIsPrintedOnceAndInOrder(t *testing.T) {
	code := numbered("line %d\n", 150)
	bed, _ := newBed(t, scripted.Reply{Text: "# Title\n\n```text\n" + code + "```\n\nThe end.", Chunk: 7})
	w := chat(t, bed, "go")
	w.awaitIdle("The end.")
	assert.Contains(t, w.text(), "  Title\n\n"+numbered("    line %d\n", 150)+"\n  The end.\n")

	w.press(altC)
	w.await("Code block 1")
	w.press(down, enter)
	w.awaitBytes(ansi.SetSystemClipboard(code))
}

func TestSequencesFromModelsAndToolsAreHarmless(t *testing.T) {
	const hostile = "\x1b]52;c;aGk=\a\x1b[2J\u009b2J"
	bed, _ := newBed(t, shell(`printf 'out\033]52;c;aGk=\a\033[2Jput'; touch m # `+hostile), scripted.Say("a"+hostile+"&#27;[2J `"+hostile+"` done"))
	w := chat(t, bed, "go")
	w.await("␛]52", "tab then enter")
	w.press(tab, enter)
	w.awaitIdle("done")
	w.await("│ output")
	w.press(ctrlO)
	w.await("Transcript", "done")
	for _, sequence := range []string{"\x1b]52", "\x1b[2J", "\u009b"} {
		assert.NotContains(t, w.bytes(), sequence)
	}
}

func TestOwnCommandShowsLiveOutput(t *testing.T) {
	bed, _ := newBed(t)
	require.NoError(t, syscall.Mkfifo(bed.Path("gate"), 0o600))
	w := chat(t, bed)
	w.press("!echo early; cat gate; exit 3", enter)
	w.await("│ early")
	require.NoError(t, os.WriteFile(bed.Path("gate"), []byte("late\n"), 0o600))
	w.await("✗ Run", "│ early\n  │ late")
}

func TestThePagerUnfoldsSearchesAndPagesBack(t *testing.T) {
	reads := scripted.Reply{Reasoning: "First thought.\nA hidden needle."}
	for i := range 450 {
		reads.Calls = append(reads.Calls, scripted.NewCall("read", scripted.Args{"path": "a.txt", "limit": 1 + i}))
	}
	bed, _ := newBed(t, reads, scripted.Say("All read."))
	bed.Write("a.txt", "folded content\n")
	w := chat(t, bed, "go")
	w.awaitIdle("All read.")
	assert.Equal(t, 450, strings.Count(w.text(), "● Read a.txt"))
	assert.NotContains(t, w.text(), "needle")

	w.press(ctrlO)
	w.await("Transcript", "folded content")
	w.press("/HIDDEN needle", enter)
	w.await("A hidden needle.", "❯ go")
	w.press("q")
	w.awaitIdle("All read.")
}

func TestANotificationComesOnlyWithoutFocus(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("One."), shell("touch made"))
	w := chat(t, bed, "go")
	w.awaitIdle("One.")
	assert.NotContains(t, w.bytes(), "\x1b]9;")
	w.press("again", enter, blur)
	w.awaitBytes("\x1b]9;agentls waits for you")
}

func TestWhatIsTypedBeforeTheSessionOpensOutlastsAQuit(t *testing.T) {
	bed, model := newBed(t)
	bed.Editor()
	daemon := bed.DaemonPID()
	require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
	w := open(t, bed.Command("a prompt"), 80, 30)
	w.await("❯")
	w.press("a draft")
	w.awaitComposer("a draft")
	w.press(ctrlQ)
	require.NoError(t, syscall.Kill(daemon, syscall.SIGCONT))
	require.Zero(t, w.exitCode())

	chat(t, bed, "-c").awaitComposer("a draft")
	assert.Empty(t, model.Requests(), "a prompt is not sent after a quit")
}

func TestItCarriesOnAfterTheDaemonIsKilled(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("One."), scripted.Say("Two."))
	w := chat(t, bed, "go")
	w.awaitIdle("One.")
	require.NoError(t, syscall.Kill(bed.DaemonPID(), syscall.SIGKILL))
	w.press("again", enter)
	w.awaitIdle("Two.")
	assert.Equal(t, 1, strings.Count(w.text(), "One."))
}

func TestTheDemoRunsAndLeavesNothing(t *testing.T) {
	bed, model := newBed(t)
	w := chat(t, bed, "demo")
	w.await("price * count", "tab then enter")
	w.press(tab, enter)
	w.await("$ sh test.sh")
	w.press(tab, enter)
	w.awaitIdle("The test passes")
	assert.Contains(t, w.text(), "scripted model")
	w.press(ctrlD)
	assert.Zero(t, w.exitCode())
	assert.Empty(t, model.Requests())
	assert.NoDirExists(t, bed.Env.DataDir())
	left, _ := filepath.Glob(filepath.Join(bed.Env.Get("TMPDIR"), "agentls-demo-*"))
	assert.Empty(t, left)
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestATabAheadOfItsCompletionsCompletesAndApprovesNothing(t *testing.T) {
	bed, _ := newBed(t, shell("touch made"))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press("/usa", tab)
	w.awaitComposer("/usage")
	w.press(ctrlU, "/usa", tab, enter)
	w.await("there is no command /usa", "$ touch made")
	assert.NoFileExists(t, bed.Path("made"))
}

func TestALimitIsWaitedForAndACancelledTurnRetried(t *testing.T) {
	limit := scripted.Reply{Status: 429, Text: "Rate limit reached", Header: http.Header{"Retry-After": {"7200"}}}
	bed, model := newBed(t, limit, scripted.Say("All done."))
	w := chat(t, bed)
	w.press("go", enter)
	w.await("The limit resets at", "Wait for openai/")
	w.press(enter, tab, enter) // Enter alone answers nothing.
	w.await("Waiting until", "stops")
	w.press("/stop", enter)
	w.await("alt+t retries")
	w.press("\x1bt")
	w.await("All done.")
	assert.Equal(t, "go", lastSent(model).Text)
}
