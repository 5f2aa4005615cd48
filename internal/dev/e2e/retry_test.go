package e2e_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func refusal() scripted.Reply { return scripted.Fail(http.StatusNotFound, "no such model") }

func writes(path string) scripted.Reply {
	return scripted.Use("write", scripted.Args{"path": path, "content": "new\n"})
}

// heard returns the user's messages in a model's latest request.
func heard(model *scripted.Server) (texts []string) {
	requests := model.Requests()
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "user" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func lastItem(snapshot state.Snapshot) state.Item { return snapshot.Items[len(snapshot.Items)-1] }

func refusedRetry(s *testbed.Session) string {
	return testbed.Refused(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "/retry", Force: true}).Message
}

func TestUndoTakesBackAPromptWithItsRetries(t *testing.T) {
	w := newWorld(t, writes("a"), refusal(), refusal(), writes("b"), scripted.Say("done"))
	w.Configure("permissions.allow = ['edit(**)']")
	s := w.session()
	assert.Contains(t, refusedRetry(s), "nothing to retry")
	failed := s.Turn("write two")
	assert.True(t, failed.OffersRetry())
	s.Turn("/retry")
	done := s.Turn("/RETRY")
	assert.False(t, done.OffersRetry())
	assert.Equal(t, []string{"write two"}, heard(w.model))
	assert.Contains(t, refusedRetry(s), "nothing to retry")

	undone := s.Turn("/undo")
	assert.Contains(t, lastItem(undone).Text, `Undid "write two". /redo`)
	assert.Equal(t, "write two", undone.Draft.Text)
	assert.NoFileExists(t, w.Path("a"))
	assert.NoFileExists(t, w.Path("b"))
}

func TestRetryAfterTheHistoryHasChanged(t *testing.T) {
	w := newWorld(t, scripted.Say("hi"), refusal(), scripted.Say("A summary"), scripted.Say("done"), refusal())
	s := w.session()
	s.Turn("hello")
	s.Turn("go")
	s.Turn("/compact")
	assert.Equal(t, "done", lastItem(s.Turn("/retry")).Text)
	assert.Contains(t, w.told(), "Go on with the user's last request")

	s.Turn("again")
	cleared := s.Turn("/clear")
	assert.False(t, cleared.OffersRetry())
	assert.Contains(t, refusedRetry(s), "until /clear or /edit")
}

func TestRetryAfterACrashRunsNoCallAgain(t *testing.T) {
	gate := scripted.NewGate()
	count := scripted.Use("shell", scripted.Args{"command": "echo ran >> count"})
	w := newWorld(t, count, scripted.Reply{Gate: gate}, scripted.Say("done"))
	wait := w.Start(w.Command("run", "--mode", "auto", "count"))
	<-gate.Reached()
	w.killDaemon()
	assert.Contains(t, wait().Stderr, "/retry goes on")

	assert.Equal(t, "done\n", w.Run("run", "-c", "/retry").Stdout)
	assert.Equal(t, "ran\n", w.Read("count"))
	assert.Equal(t, "count", heard(w.model)[0])
	assert.NotContains(t, heard(w.model)[1:], "count")
}

func TestRetryHasTheAttachmentsOfAPromptThatNoAgentTook(t *testing.T) {
	const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	w := newWorld(t, scripted.Say("done"))
	w.Write("notes.txt", "the notes")
	w.Configure("mode = 'broken'")
	s := w.session()
	sent := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "look", Attachments: []state.Attachment{
		{Kind: state.AttachmentFile, Path: "notes.txt"}, {Kind: state.AttachmentImage, Data: pixel, MimeType: "image/png"},
	}})
	assert.True(t, lastItem(s.AwaitIdle(sent.ItemID)).Retryable)
	assert.True(t, lastItem(s.Turn("/retry")).Retryable)
	w.killDaemon()

	w.Configure("")
	assert.Equal(t, "done\n", w.Run("run", "--session", s.ID, "/retry").Stdout)
	messages := w.model.Requests()[0].Messages
	require.Len(t, messages, 1)
	assert.Regexp(t, `(?s)the notes.*look$`, messages[0].Text)
	assert.Equal(t, 1, messages[0].Images)
}
