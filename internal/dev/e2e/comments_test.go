package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func changedPaths(s *testbed.Session, kind state.ScopeKind) (paths []string) {
	scope := &state.Scope{Kind: kind}
	for _, file := range testbed.Call(s.Editor, api.SessionChanges, api.ChangesParams{SessionID: s.ID, Scope: scope}).Files {
		paths = append(paths, file.Diff.Path)
	}
	return paths
}

func commentOn(s *testbed.Session, path string, line int, text string) state.Comment {
	return testbed.Call(s.Editor, api.CommentAdd, api.AddCommentParams{SessionID: s.ID, Path: path, Line: line, Text: text})
}

// awaitPlaces waits until the comments stand at these places, where a "?" marks an outdated one.
func awaitPlaces(s *testbed.Session, want ...string) {
	s.Await(fmt.Sprint("comments at ", want), func(now state.Snapshot) bool {
		var places []string
		for _, c := range now.Comments {
			places = append(places, fmt.Sprint(c.Path, ":", c.Line, map[bool]string{true: "?"}[c.Outdated]))
		}
		return slices.Equal(want, places)
	})
}

func TestCommentsFollowTheirLinesAndGoAsOnePrompt(t *testing.T) {
	working, gate := held("working")
	w := newWorld(t,
		write("b.txt", "new\n"), say("made"),
		shell("(echo zero; cat a.txt) > c && mv c a.txt"), say("moved"),
		scripted.Use("edit", scripted.Args{"path": "a.txt", "old": "two", "new": "2"}), say("edited"),
		shell("mv a.txt z.txt"), say("renamed"),
		working, say("addressed"))
	w.Write("a.txt", "one\ntwo\nthree\n")
	w.commitAll()
	w.Write("mine.txt", "by hand\n")
	w.Write(".env", "TOKEN=hunter2hunter2\n")
	s := w.Editor().NewSession(api.NewParams{Mode: state.ModeAuto})
	assert.Equal(t, "This session has edited no files.", last(s.Turn("/changes")).Text)
	s.Turn("make b")

	assert.Equal(t, "two", commentOn(s, "a.txt", 2, "rename this").Quote)
	assert.Empty(t, commentOn(s, ".env", 1, "why is hunter2hunter2 here?").Quote)
	s.Turn("add a line")
	awaitPlaces(s, ".env:1", "a.txt:3")
	assert.Equal(t, []string{"a.txt"}, changedPaths(s, state.ScopeTurn))
	assert.Equal(t, []string{"a.txt", "b.txt"}, changedPaths(s, state.ScopeSession))
	assert.Equal(t, []string{".env", "a.txt", "b.txt", "mine.txt"}, changedPaths(s, state.ScopeUncommitted))
	shown := last(s.Turn("/changes HEAD")).Text
	assert.Contains(t, shown, "+by hand")
	assert.NotContains(t, shown, "hunter2")

	s.Turn("change it")
	awaitPlaces(s, ".env:1", "a.txt:3?")
	testbed.Call(s.Editor, api.SessionUndo, params(s))
	awaitPlaces(s, ".env:1", "a.txt:3")
	s.Turn("rename it")
	awaitPlaces(s, ".env:1", "z.txt:3")
	testbed.Call(s.Editor, api.SessionUndo, params(s))
	awaitPlaces(s, ".env:1", "a.txt:3")
	document := object{"uri": uri.File(w.Path("a.txt")), "version": 1, "text": "typed\nzero\none\ntwo\nthree\n"}
	s.Editor.Notify("textDocument/didOpen", object{"textDocument": document})
	awaitPlaces(s, ".env:1", "a.txt:4")

	w.killDaemon()
	s.Editor.Close()
	w.Write("a.txt", "two\nthree\n")
	viewer := w.Serve()
	viewer.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Views: true}}})
	s = viewer.Attach(s.ID)
	awaitPlaces(s, ".env:1", "a.txt:1")
	sent := testbed.Call(viewer, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "/changes HEAD"})
	scope := &state.Scope{Kind: state.ScopeBranch, Branch: "HEAD"}
	assert.Equal(t, state.Sent{View: &state.View{Kind: state.ViewChanges, Scope: scope}}, sent)

	refused := testbed.Refused(viewer, api.CommentSend, api.SendCommentsParams{SessionID: s.ID, Agent: "nobody"})
	assert.Contains(t, refused.Message, `no agent "nobody"`)
	require.Len(t, s.State().Comments, 2)

	s.Send("work")
	await(t, gate.Reached())
	draft(s, 1, "half a thought")
	sent = testbed.Call(viewer, api.CommentSend, api.SendCommentsParams{SessionID: s.ID})
	assert.True(t, last(s.State()).Queued())
	assert.Empty(t, s.State().Comments)
	gate.Release()
	assert.Equal(t, "half a thought", s.AwaitIdle(sent.ItemID).Draft.Text)
	assert.Regexp(t, "Address 2 comments from my review.\n\n1. .env:1\nwhy is .secret: TOKEN. here\\?\n\n2. a.txt:1\n```\ntwo\n```\nrename this$", w.told())
	assert.NotContains(t, w.told(), "hunter2")
}

func TestTheLastTurnIsNotARevertAndTakenBackCommentsAreNotLost(t *testing.T) {
	working, gate := held("working")
	w := newWorld(t, shell("sed -i 's/^1$/one/; s/^20$/twenty/' a"), say("first"), write("b", "b\n"), say("second"), working)
	w.Write("a", "1\n"+strings.Repeat("-\n", 18)+"20\n")
	s := w.Editor().NewSession(api.NewParams{Mode: state.ModeAuto})
	s.Turn("first")
	s.Turn("second")
	testbed.Call(s.Editor, api.SessionRevert, api.RevertParams{SessionID: s.ID, Path: "a", Line: 20})
	assert.Equal(t, []string{"b"}, changedPaths(s, state.ScopeTurn))
	assert.Contains(t, last(s.Turn("/changes")).Text, "a +1 -1 (uncertain")

	commentOn(s, "a", 1, "spell it out")
	s.Send("work")
	await(t, gate.Reached())
	s.Send("/comments send native")
	unsent := testbed.Call(s.Editor, api.ChatCancel, params(s))
	require.Len(t, unsent.Prompts, 1)
	assert.Contains(t, unsent.Prompts[0], "a:1\n```\none\n```\nspell it out")
}
