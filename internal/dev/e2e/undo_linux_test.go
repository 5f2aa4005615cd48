package e2e_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

func TestAnUndoThatIsKilledIsTakenBackAndCanBeDoneAndRedone(t *testing.T) {
	const fill = "for n in $(seq 1000 2499); do echo $0 > $n; done"
	w := newWorld(t, shell("sh -c '"+fill+"' old"), say("done"), shell("sh -c '"+fill+"' new"), say("done"))
	s := w.session("--mode", "auto")
	s.Turn("old")
	s.Turn("new")
	count := func(text string) (n int) {
		entries, err := os.ReadDir(w.Dir)
		require.NoError(t, err)
		require.Len(t, entries, 1500, "no spare file is left")
		for _, entry := range entries {
			n += strings.Count(w.Read(entry.Name()), text)
		}
		return n
	}
	undoing := w.Start(w.Command("run", "-c", "/undo"))
	for w.Read("1100") != "old\n" { //nolint:revive // The kill must come at once.
	}
	w.killDaemon()
	s.Editor.Exited()

	editor := w.Editor()
	if count("new") == 0 {
		t.Skip("the undo was quicker than the kill")
	}
	ended := undoing()
	assert.Equal(t, 1, ended.Code)
	assert.Contains(t, ended.Stderr, "Put back as they were")
	assert.Equal(t, 1500, count("new"), "before any session is opened")
	s = editor.Attach(s.ID)
	assert.Contains(t, last(s.State()).Text, "Put back as they were: 1000, ")
	assert.Len(t, testbed.Call(editor, api.SessionUndo, params(s)).Restored, 1500)
	assert.Equal(t, 1500, count("old"))
	s.Turn("/redo")
	assert.Equal(t, 1500, count("new"))
}

func TestAnUndoThatFillsTheDiskChangesNothing(t *testing.T) {
	w := isolatedWorld(t, shell("echo a > a; echo b > b"), say("done"))
	if w == nil {
		return
	}
	d := w.mount(w.Dir)
	long := strings.Repeat("long\n", 20_000)
	w.Write("a", long)
	w.Write("b", long)
	s := w.session("--mode", "auto")
	s.Turn("go")
	d.fill(150 << 10) // Enough for one file, and not for the copy that stands in while it is put back.

	refusal := testbed.Refused(s.Editor, api.SessionUndo, params(s))
	assert.Equal(t, problem.Failed.Errorf("cannot undo: cannot change b: no space left on device; nothing was changed"), refusal)
	assert.Equal(t, []string{"a\n", "b\n"}, []string{w.Read("a"), w.Read("b")})
	d.free()
	testbed.Call(s.Editor, api.SessionUndo, params(s))
	assert.Equal(t, []string{long, long}, []string{w.Read("a"), w.Read("b")})
}
