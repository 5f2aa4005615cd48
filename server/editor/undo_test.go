package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestBuffersFollowAnUndo(t *testing.T) {
	bed := testbed.New(t)
	const original = "\xef\xbb\xbfone\r\ntwo\r\n"
	bed.Write("a.go", original)
	bed.Model(scripted.List(edit("one", "1"), scripted.Use("shell", args{"command": "echo x > made"}), done, edit("one", "uno"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\ntwo\n")
	session := b.NewSession(auto)
	undo := func() state.Undone {
		return testbed.Call(session.Editor, api.SessionUndo, api.SessionParams{SessionID: session.ID})
	}

	session.Turn("go")
	assert.Equal(t, state.Undone{Prompt: "go", Restored: []string{"a.go"}, Removed: []string{"made"}, Uncertain: []string{"made"}}, undo())
	assert.Equal(t, []string{original, "one\ntwo\n"}, []string{bed.Read("a.go"), b.Text()})

	b.Type(span(2, 0, 0), "mine\n")
	session.Turn("again")
	b.Type(span(3, 0, 0), "more\n")
	assert.Equal(t, state.Undone{Prompt: "again", Unsaved: []string{"a.go"}}, undo())
	assert.Equal(t, []string{original, "one\ntwo\nmine\nmore\n"}, []string{bed.Read("a.go"), b.Text()})

	assert.Contains(t, bed.Run("run", "-c", "/redo").Stdout, `Redid "again"`)
	assert.Equal(t, []string{original, "uno\ntwo\nmine\nmore\n"}, []string{bed.Read("a.go"), b.Text()})
}
