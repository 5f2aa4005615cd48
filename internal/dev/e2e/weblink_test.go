package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func linkWorld(t *testing.T, replies ...scripted.Reply) *world {
	w := newWorld(t, replies...)
	w.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	return w
}

// useLink does what a browser does with a link.
func useLink(t *testing.T, link string) (deviceID, credential string) {
	t.Helper()
	origin, secret, _ := strings.Cut(link, "/#link=")
	body := bytes.NewBufferString(fmt.Sprintf(`{"link": %q}`, secret))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, origin+"/pair", body)
	require.NoError(t, err)
	request.Header.Set("Origin", origin)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", answer)
	paired := decode[map[string]string](t, string(answer))
	return paired["deviceId"], paired["credential"]
}

func (w *world) page() api.Web { return decode[api.Web](w.t, w.Run("web", "devices", "--json").Stdout) }

func TestTheWebCommands(t *testing.T) {
	w := linkWorld(t)
	assert.Equal(t, "The page is off already.\n", w.Run("web", "stop").Stdout)
	assert.Contains(t, w.Run("web", "devices").Stderr, "No devices")
	assertFails(t, w.Run("web", "--standalone"), 2, "the daemon serves the page")
	assertFails(t, w.Run("web", "stopp"), 2, "stop")
	assertFails(t, w.Run("web", "devices", "revoke"), 2, "--all")
	assertFails(t, w.Run("web", "devices", "revoke", "--all", "x"), 2, "--all")

	piped := w.Run("web")
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+/#link=agentls_link_\w+\n$`, piped.Stdout)
	assert.Regexp(t, `(?s)environment.*until \d\d:\d\d`, piped.Stderr)
	first, _ := useLink(t, strings.TrimSpace(piped.Stdout))
	printed := decode[map[string]string](t, w.Run("web", "--json").Stdout)
	require.Len(t, printed, 1)
	second, _ := useLink(t, printed["url"])
	assert.Contains(t, w.Run("doctor").Stdout, "the web page is on at "+w.page().URL)
	offered := w.Run("__complete", "web", "devices", "revoke", first, "").Stdout
	assert.Contains(t, offered, second)
	assert.NotContains(t, offered, first)

	assert.NotZero(t, w.Run("web", "devices", "revoke", first, "nobody").Code)
	assert.Contains(t, w.Run("web", "devices", "revoke", first).Stdout, "Revoked "+first)
	assert.Contains(t, w.Run("web", "stop").Stdout, "Turned the page off")
	w.Run("daemon", "stop")
	listed := w.Run("web", "devices")
	assert.Regexp(t, `^ID +NAME +ADDED +LAST SEEN\n`+second+` .*\n$`, listed.Stdout)
	assert.Equal(t, "The page is off.\n", listed.Stderr)
	assert.JSONEq(t, `{"deviceId": "`+second+`"}`, w.Run("web", "devices", "revoke", "--all", "--json").Stdout)
	assert.Equal(t, api.Web{Devices: []api.Device{}}, w.page())
}

func TestOnlyThePersonsClientMakesALink(t *testing.T) {
	w := linkWorld(t, shell("agentls web"), say("/web"), say("Expanded."))
	w.Write(".agentls/commands/phone.md", "/web")
	s := w.session("--mode", "auto")
	s.Turn("make a link")
	assert.Contains(t, w.told(), "refused to a process that an agent started")
	testbed.Call(s.Editor, api.TerminalRun, api.RunParams{SessionID: s.ID, Command: "agentls web --json"})
	s.Await("the command's end", func(now state.Snapshot) bool { return last(now).Status == state.ItemFailed })
	assert.Contains(t, last(s.State()).Text, "run it from your own terminal")
	assert.Equal(t, "Expanded.", last(s.Turn("/phone")).Text)

	send := func(editor *testbed.Editor, text string) state.Sent {
		return testbed.Call(editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text})
	}
	assert.Nil(t, send(s.Editor, "/web").View)
	assert.Contains(t, last(s.State()).Text, "Run `agentls web` in a terminal")
	run := w.Run("run", "/web")
	assert.Contains(t, run.Stdout+run.Stderr, "Run `agentls web` in a terminal")
	viewer := w.Serve()
	viewer.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Views: true}}})
	assert.Equal(t, state.Sent{View: &state.View{Kind: state.ViewWeb}}, send(viewer, "/web"))
	assert.Empty(t, w.page().URL)

	browser := w.browserOf(viewer)
	for _, text := range []string{"/web", "/web stop"} {
		sent := decode[state.Sent](t, string(browser.request("chat/send", object{"sessionId": s.ID, "text": text}).Result))
		assert.Contains(t, last(s.AwaitIdle(sent.ItemID)).Text, "Use `agentls web` on the machine")
	}
	assert.NotEmpty(t, w.page().URL)
	send(viewer, "/web stop")
	assert.Empty(t, w.page().URL)
}

func TestNoLinkReachesATranscriptALogOrAModel(t *testing.T) {
	profile := "config/chromium/Default/Local Storage/leveldb/000003.log"
	const quote = "My own tool read agentls_link_N5XW4ZLTMVRXEZLUOR3W6MRTGQ. Done."
	streaming := scripted.NewGate()
	w := linkWorld(t, readFile("screen.txt"), shell("cat screen.txt"), say("Read."),
		readFile("../"+profile), say("Noted."), say("Fixed."),
		scripted.Reply{Text: quote, Chunk: 9, Pace: 40 * time.Millisecond, Gate: streaming})
	w.Setenv("AGENTLS_LOG", "trace")
	editor := w.Serve()
	editor.Initialize(object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Terminals: true}}})
	link := testbed.Call(editor, api.WebLink, struct{}{})
	_, credential := useLink(t, testbed.Call(editor, api.WebLink, struct{}{}).URL)
	code := strings.Join(link.QR, "\n")
	tear := len(link.URL) - 22
	screen := code + "\n" + link.URL[:tear] + "\n" + link.URL[tear:] + "\n" + credential + "\n"
	w.Write("screen.txt", screen)
	w.Write(filepath.Join(w.Root, profile), "the browser's storage")
	editor.Handle(string(api.TerminalRead), func(json.RawMessage) any { return api.ScreenResult{Text: screen} })
	s := editor.NewSession(api.NewParams{Mode: state.ModeAsk})
	testbed.Call(editor, api.TerminalRegister, api.RegisterParams{TerminalID: "1", SessionID: s.ID, Shell: "bash", Cwd: w.Dir})

	// A draft, a prompt with its attachments, a file and a command's output.
	testbed.Call(editor, api.DraftUpdate, api.DraftParams{
		SessionID: s.ID, DraftSeq: 1, Text: link.URL + " is mine", Cursor: new(len(link.URL)),
	})
	stored := editor.Attach(s.ID).State().Draft
	assert.Regexp(t, `^http.*#link=\[secret: agentls link\]$`, stored.Text[:stored.Cursor])
	assert.Equal(t, " is mine", stored.Text[stored.Cursor:])
	s.AwaitIdle(testbed.Call(editor, api.ChatSend, api.SendParams{
		SessionID: s.ID, DraftSeq: new(int64(2)), Text: "@terminal @screen.txt " + link.URL,
		Attachments: []state.Attachment{{Kind: state.AttachmentSelection, Text: code}},
	}).ItemID)
	assert.Contains(t, w.told(), "[secret: agentls device]")

	// A note, on the question whether the browser's profile may be read.
	prompt := s.Send("look at the profile")
	asked := s.AwaitApproval()
	testbed.Call(editor, api.ApprovalReview, api.ReviewParams{
		SessionID: s.ID, ApprovalID: asked.ID, ReviewChange: state.ReviewChange{Note: &link.URL},
	})
	s.Respond(asked, state.Answer{OptionID: state.OptionDeny})
	s.AwaitIdle(prompt)
	assert.Contains(t, w.told(), "[secret: agentls link]")

	// A terminal's record, the person's own command, and a title.
	editor.Notify(string(api.TerminalCommandFinished), api.CommandFinishedParams{
		TerminalID: "1", Command: "agentls web; open " + link.URL, ExitCode: 1, Output: screen,
	})
	s.AwaitIdle(testbed.Call(editor, api.TerminalRun, api.RunParams{SessionID: s.ID, Command: "cat screen.txt"}).ItemID)
	s.Turn("/fix")
	assert.Contains(t, w.told(), "[secret: QR code]")
	s.Send("/rename " + link.URL)

	// A reply, in which a hosted agent may quote what it has read by itself.
	prompt = s.Send("go on")
	s.Await("the reply", func(now state.Snapshot) bool {
		assert.NotContains(t, last(now).Text, "N5XW")
		return strings.HasSuffix(last(now).Text, "Done.")
	})
	streaming.Release()
	assert.Regexp(t, `^My own tool read [a-z_]*\[secret: agentls link\]\. Done\.$`, last(s.AwaitIdle(prompt)).Text)

	id := testbed.Call(editor, api.TermList, api.Aim{}).Terminals[0].ID
	seen := fmt.Sprint(w.model.Requests(), s.State(), history(s), w.Run("sessions", "export", s.ID, "--json"),
		w.Run("sessions", "export", s.ID), w.Run("term", "read", "--terminal", id), w.Run("term", "wait", "--terminal", id))
	editor.Close()
	w.Run("daemon", "stop")
	for _, part := range []string{link.URL[tear:], credential, strings.TrimSpace(link.QR[9])} {
		assert.NotContains(t, seen, part)
		assert.Equal(t, []string{w.Path("screen.txt")}, w.grep(part))
	}
	assert.True(t, slices.ContainsFunc(w.grep("[secret: agentls link]"), func(path string) bool {
		return filepath.Ext(path) == ".log"
	}), "the trace was on")
}
