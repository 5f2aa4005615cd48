//go:build unix

package tui_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestOneChordAllowsAndLeavesTheDraft(t *testing.T) {
	write := func(path string) scripted.Reply {
		return scripted.Use("write", scripted.Args{"path": path, "content": "new\n"})
	}
	bed, _ := newBed(t, shell("touch made"), write("a.txt"), write("b.txt"), write(".envrc"), scripted.Say("Finished."))
	w := chat(t, bed, "go")
	w.await("$ touch made", "Allow  ctrl+]")
	w.press("half a ", allow, "thought")
	w.await("Create a.txt", "Allow all edits in this session  ctrl+^")
	w.press(allowEdits)
	w.await("Create .envrc", "This file is protected", "Allow  ctrl+]")
	w.press(allowEdits)
	w.await("not offered here")
	w.press(altN)
	w.await("Finished.", "ask mode")
	w.awaitComposer("half a thought")
	for _, name := range []string{"made", "a.txt", "b.txt"} {
		assert.FileExists(t, bed.Path(name))
	}
	assert.NoFileExists(t, bed.Path(".envrc"))
}
