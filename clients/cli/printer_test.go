package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func TestATerminalGetsEachPieceOnceAndProgressOnItsOwnLine(t *testing.T) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	require.NoError(t, err)
	defer screen.Close()
	p := newPrinter(&CLI{Stdout: screen, Stderr: screen})
	p.live = true
	reply := func(id, text string, status state.ItemStatus) state.Item {
		return state.Item{ID: id, Kind: state.ItemAssistant, Text: text, Status: status}
	}
	failed := state.Item{ID: "t", Kind: state.ItemTool, Status: state.ItemFailed, Tool: &state.Tool{Name: "shell", Title: "cd a\nmake", Summary: "exit 2"}}
	silent := func(title string) state.Item {
		return state.Item{ID: "w", Kind: state.ItemTool, Status: state.ItemRunning, Tool: &state.Tool{Kind: state.ToolWait, Title: title}}
	}
	var want strings.Builder
	for _, step := range []struct {
		item state.Item
		adds string
	}{
		{reply("a", "one\r", state.ItemRunning), "one"},
		{reply("a", "one\r\ntwo", state.ItemRunning), "\ntwo"},
		{failed, "\n✗ shell cd a ↵ make (exit 2)\n"},
		{failed, ""},
		{silent("silent for 20s"), "silent for 20s\n"},
		{silent("silent for 21s"), ""},
		{state.Item{ID: "n", Kind: state.ItemNotice, Status: state.ItemDone, Text: "a: connected\nb: disabled"}, "a: connected\nb: disabled\n"},
		{reply("b", "three", state.ItemRunning), "\nthree"},
		{reply("b", "three", state.ItemDone), "\n"},
	} {
		require.NoError(t, p.show(step.item))
		want.WriteString(step.adds)
		got, err := os.ReadFile(screen.Name())
		require.NoError(t, err)
		assert.Equal(t, want.String(), string(got))
	}
}

func TestProgressTellsOfTheSandboxOnce(t *testing.T) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	require.NoError(t, err)
	defer screen.Close()
	p := newPrinter(&CLI{Stdout: screen, Stderr: screen})
	session := state.Session{NoSandbox: "bubblewrap is missing", Ports: []state.Port{{Inside: 3000, Local: 41234}}}
	p.showSandbox(session)
	p.showSandbox(session)
	require.NoError(t, p.show(state.Item{Status: state.ItemDone, Tool: &state.Tool{Name: "shell", Title: "git push", Outside: true}}))
	got, err := os.ReadFile(screen.Name())
	require.NoError(t, err)
	assert.Equal(t, `No sandbox: bubblewrap is missing
A server in the sandbox is at http://localhost:41234 (3000 inside)
✓ shell git push [outside the sandbox]
`, string(got))
}
