//go:build unix

package tui_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func awaitDraft(other *testbed.Session, text string) {
	other.Await("the draft "+text, func(s state.Snapshot) bool { return s.Draft.Text == text })
}

func TestADraftOutlastsAWalkThroughTheHistory(t *testing.T) {
	bed, model := newBed(t, scripted.Say("One."), scripted.Say("Two."))
	w := chat(t, bed, "first")
	w.awaitIdle("One.")
	w.press("my draft", up)
	w.awaitComposer("first")
	w.press("!", down)
	w.awaitComposer("my draft")
	w.press(up)
	w.awaitComposer("first!")
	awaitDraft(observe(bed), "my draft\n\nfirst!")

	w.press(enter)
	w.await("Two.")
	w.awaitComposer("my draft")
	assert.Equal(t, "first!", lastSent(model).Text)

	w.press(ctrlR, "first!", enter)
	w.awaitComposer("first!")
	w.press(ctrlQ)
	assert.Zero(t, w.exitCode())
	chat(t, bed, "-c").awaitComposer("my draft")
}

func TestAClearedDraftCanBePastedAfterAnotherPrompt(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("One."))
	w := chat(t, bed)
	w.press("my draft", ctrlC)
	w.await("ctrl+y brings it back")
	w.press("other", enter)
	w.awaitIdle("One.")
	w.press(ctrlY)
	w.awaitComposer("my draft")
}

func TestTheExternalEditorWritesANote(t *testing.T) {
	bed, _ := newBed(t, shell("touch made"))
	bed.Write("edit.sh", `printf 'type: '; read -r more; printf ' %s\n' "$more" >> "$1"`)
	bed.Setenv("EDITOR", "sh edit.sh")
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press("a draft", tab, up, "begun", ctrlG)
	w.await("type:")
	w.press("finished", enter)
	w.await("✎ begun finished")
	w.awaitComposer("a draft")
}

func TestAKilledDaemonHandsBackAllThatWasTyped(t *testing.T) {
	// A frozen daemon misses the last keys, as one does that is killed before it has saved them.
	for name, freeze := range map[string]bool{"heard": false, "unheard": true} {
		t.Run(name, func(t *testing.T) {
			bed, model := newBed(t, shell("touch made"))
			w := chat(t, bed, "go")
			w.await("$ touch made")
			w.press("later", enter, tab, up, "a note", esc)
			w.await("↳ queued later", "✎ a note")
			onlooker := chat(t, bed, "-c")
			daemon := bed.DaemonPID()
			w.press("half")
			onlooker.awaitComposer("half")
			if freeze {
				require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
				w.press(" typed")
				w.awaitComposer("half typed")
			} else {
				w.press(" typed")
				onlooker.awaitComposer("half typed")
			}
			require.NoError(t, syscall.Kill(daemon, syscall.SIGKILL))

			w.awaitComposer("a note\n\n  later\n\n  half typed")
			w.press("!")
			onlooker.awaitComposer("a note\n\n  later\n\n  half typed!")
			awaitDraft(observe(bed), "a note\n\nlater\n\nhalf typed!")
			assert.Len(t, model.Requests(), 1)
		})
	}
}

func TestQuittingAFrozenDaemonShowsWhatItHasNotTaken(t *testing.T) {
	bed, _ := newBed(t, scripted.Reply{Text: "Thinking aloud", Gate: scripted.NewGate()})
	w := chat(t, bed, "go")
	w.await("Thinking aloud")
	daemon := bed.DaemonPID()
	require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
	defer func() { require.NoError(t, syscall.Kill(daemon, syscall.SIGCONT)) }()
	w.press("a prompt", enter)
	w.await("↳ sending a prompt")
	w.press(esc, "my draft", ctrlQ)
	assert.Zero(t, w.exitCode())
	assert.Contains(t, w.text(), "Not sent:\na prompt\n\nmy draft")
}
