//go:build unix

package tui_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestCommandsTypedAfterAnUndonePromptAreCommands(t *testing.T) {
	bed, model := newBed(t, scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "old", "new": "new"}), scripted.Say("Done."))
	bed.Write("a.txt", "old\n")
	w := chat(t, bed, "--mode", "edit", "change it")
	w.awaitIdle("Done.")
	w.press("/undo", enter)
	w.awaitComposer("change it")
	assert.Equal(t, "old\n", bed.Read("a.txt"))
	w.press(ctrlJ, "/redo", enter)
	w.awaitIdle("Redid")
	assert.Equal(t, "new\n", bed.Read("a.txt"))

	w.press("/undo", enter)
	w.awaitComposer("change it")
	w.press(" /recover", enter)
	w.await("Type to search", "before /undo")
	w.press(enter)
	w.awaitIdle("Recovered a.txt")
	assert.Equal(t, "new\n", bed.Read("a.txt"))
	assert.Len(t, model.Requests(), 2)
}
