//go:build unix

package nvim_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func awaitDraft(other *testbed.Session, text string) {
	other.Await("the draft "+text, func(s state.Snapshot) bool { return s.Draft.Text == text })
}

func TestADraftOutlastsAWalkThroughTheHistory(t *testing.T) {
	bed, model := stage(t, scripted.Say("r1"), scripted.Say("r2"))
	n := start(t, bed)
	n.open()
	n.keys("fix my draft<CR>")
	n.finish("r1")
	n.keys("my draft<Up>")
	n.await("T.prompt()", "fix my draft")
	n.keys("<BS><Down>")
	n.await("T.prompt()", "my draft")

	n.keys("<Up>")
	n.await("T.prompt()", "fix my draft")
	n.keys("<Esc>ccother")
	awaitDraft(n.observer(), "my draft\n\nother")
	n.keys("<CR>")
	n.finish("r2")
	assert.Equal(t, "other", told(model, 1))
	assert.Equal(t, "my draft", n.text("T.prompt()"))
}

func TestTypingWhileTheSessionOpensKeepsItsDraft(t *testing.T) {
	bed, _ := stage(t, scripted.Say("r1"))
	other := bed.Editor().NewSession(api.NewParams{})
	other.Turn("go")
	testbed.Call(other.Editor, api.DraftUpdate, api.DraftParams{SessionID: other.ID, DraftSeq: 1, Text: "earlier"})
	n := start(t, bed)
	n.keys(":Agentls toggle<CR>quick")
	awaitDraft(other, "earlier\n\nquick")
}

func TestAKilledDaemonHandsBackAllThatWasTyped(t *testing.T) {
	// A frozen daemon misses the last keys, as one does that is killed before it has saved them.
	for name, freeze := range map[string]bool{"heard": false, "unheard": true} {
		t.Run(name, func(t *testing.T) {
			bed, model := stage(t, shell("touch made"))
			n := start(t, bed)
			n.open()
			n.keys("go<CR>later<CR>")
			n.see("queued: later")
			n.see("$ touch made")
			n.enter("Add a note")
			n.keys("a note<CR>")
			n.see("✎ a note")
			n.keys("ihalf")
			other, daemon := n.observer(), bed.DaemonPID()
			awaitDraft(other, "half")
			if freeze {
				require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
				n.keys(" typed")
				n.await("T.prompt()", "half typed")
			} else {
				n.keys(" typed")
				awaitDraft(other, "half typed")
			}
			require.NoError(t, syscall.Kill(daemon, syscall.SIGKILL))

			n.await("T.prompt()", "a note\n\nlater\n\nhalf typed")
			n.keys("!")
			awaitDraft(n.observer(), "a note\n\nlater\n\nhalf typed!")
			assert.Len(t, model.Requests(), 1)
		})
	}
}

func TestQuittingAFrozenDaemonKeepsWhatItHasNotTaken(t *testing.T) {
	bed, _ := stage(t)
	n := start(t, bed)
	n.open()
	daemon := bed.DaemonPID()
	require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
	defer func() { require.NoError(t, syscall.Kill(daemon, syscall.SIGCONT)) }()
	n.keys("a prompt<CR>a draft")
	n.await("T.prompt()", "a draft")
	n.quit()
	assert.Equal(t, "a prompt\n\na draft\n\n", bed.Read(filepath.Join(bed.Env.Get("XDG_STATE_HOME"), "nvim", "agentls-unsent.md")))

	n = start(t, bed)
	n.command("Agentls toggle")
	n.await("(T.notes[1] or ''):match('agentls%-unsent.md')", "agentls-unsent.md")
}
