package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/base/webport"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// browser speaks the page's wire, with no page.
type browser struct {
	t      *testing.T
	socket *websocket.Conn
	device struct{ DeviceID, Credential string }
	lastID int
}

// browserOf uses a link of an editor's, and initializes as one that claims to host terminals.
func (w *world) browserOf(e *testbed.Editor) *browser {
	t, b := w.t, &browser{t: w.t}
	origin, secret, _ := strings.Cut(testbed.Call(e, api.WebLink, struct{}{}).URL, "/#link=")
	header := http.Header{"Origin": {origin}}
	request, err := http.NewRequest(http.MethodPost, origin+"/pair", strings.NewReader(fmt.Sprintf(`{"link": %q}`, secret)))
	require.NoError(t, err)
	request.Header, request.Close = header, true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.NoError(t, json.NewDecoder(response.Body).Decode(&b.device))

	//nolint:bodyclose // Dial does that.
	b.socket, _, err = websocket.Dial(t.Context(), origin+"/socket", &websocket.DialOptions{HTTPHeader: header})
	require.NoError(t, err)
	t.Cleanup(func() { _ = b.socket.CloseNow() })
	for _, frame := range []object{{"deviceId": b.device.DeviceID, "challenge": "a"}, {"credential": b.device.Credential}} {
		require.NoError(t, wsjson.Write(t.Context(), b.socket, frame))
		require.NoError(t, wsjson.Read(t.Context(), b.socket, &object{}))
	}
	ours := api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Terminals: true}}
	require.Nil(t, b.request("initialize", object{"capabilities": object{"experimental": ours}}).Error)
	return b
}

func (b *browser) post(method string, params any) {
	b.lastID++
	message := object{"jsonrpc": "2.0", "id": b.lastID, "method": method, "params": params}
	require.NoError(b.t, wsjson.Write(b.t.Context(), b.socket, message))
}

func (b *browser) request(method string, params any) testbed.Message {
	for b.post(method, params); ; {
		var message testbed.Message
		require.NoError(b.t, wsjson.Read(b.t.Context(), b.socket, &message))
		if message.Method == "" && string(message.ID) == fmt.Sprint(b.lastID) {
			return message
		}
	}
}

func (b *browser) closeCode() int {
	for {
		if _, _, err := b.socket.Read(b.t.Context()); err != nil {
			return int(websocket.CloseStatus(err))
		}
	}
}

const onAnyPort = "[web]\nlisten = '127.0.0.1:0'\n"

var webMethods = []string{"web/link", "web/status", "web/stop", "web/revoke"}

func TestABrowserHasItsStartersEnvironmentAndNoMoreRights(t *testing.T) {
	w := newWorld(t, shell("echo $STARTER"), say("Done."))
	w.Configure(onAnyPort)
	other := w.Editor()
	w.Setenv("STARTER", "the starter's")
	starter := w.Editor("--mode", "auto")
	testbed.Call(starter, api.WebLink, struct{}{})
	starter.Close()
	b := w.browserOf(other)

	made := decode[state.Snapshot](t, string(b.request("session/new", object{}).Result)).Session
	assert.Equal(t, state.ModeAsk, made.Mode, "not the starter's flag")
	assert.Equal(t, w.Dir, made.Cwd)
	s := other.Attach(made.ID)
	sent := decode[state.Sent](t, string(b.request("chat/send", object{"sessionId": s.ID, "text": "print it"}).Result))
	approval := s.AwaitApproval()
	answer := object{"sessionId": s.ID, "approvalId": approval.ID, "optionId": approval.Options[0].ID}
	require.Nil(t, b.request("approval/respond", answer).Error)
	s.AwaitIdle(sent.ItemID)
	assert.Contains(t, w.told(), "the starter's")

	for _, method := range append([]string{
		"folder/trust", "terminal/register", "term/list", "term/read", "term/send", "term/open", "term/bind",
		"agent/report", "textDocument/didOpen", "workspace/executeCommand", "editor/rewrite",
	}, webMethods...) {
		refusal := b.request(method, object{}).Error
		require.NotNil(t, refusal, method)
		assert.Equal(t, problem.Forbidden, refusal.Data.Reason, method)
	}
	w.Setenv("AGENTLS_CHILD_OF", w.Env.DataDir())
	agent := w.Editor()
	for _, method := range webMethods {
		assert.Contains(t, agent.Request(method, object{}).Error.Message, "refused to a process that an agent started")
	}
	agent.Close()
	w.Env = w.Env.Without("AGENTLS_CHILD_OF")

	address := testbed.Call(other, api.WebStatus, struct{}{}).URL
	other.Close()
	assert.Contains(t, w.Run("daemon", "status").Stdout, "web      on at "+address)
	assert.Contains(t, w.Run("daemon", "stop").Stdout, "The web page is off")
	assert.Equal(t, 4503, b.closeCode())
	assert.Empty(t, w.grep(b.device.Credential))
	assert.Empty(t, w.grep("STARTER="), "the environment is in memory alone")
}

func TestARevokedBrowsersWaitingRequestsAreDropped(t *testing.T) {
	w := newWorld(t)
	w.Configure(onAnyPort)
	gate, reached := w.gatedGit()
	s := w.session()
	b, doomed := w.browserOf(s.Editor), s.Editor.NewSession(api.NewParams{})

	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	b.post("chat/send", object{"sessionId": s.ID, "text": "/worktree new"})
	reached()
	b.post("session/configure", object{"sessionId": doomed.ID, "mode": "auto"})
	// This passes the others, so the server has read them by now.
	require.Nil(t, b.request("draft/update", api.DraftParams{SessionID: s.ID, DraftSeq: 1, Text: "a"}).Error)

	testbed.Call(s.Editor, api.WebRevoke, api.RevokeParams{DeviceIDs: []string{b.device.DeviceID}})
	assert.Equal(t, 4401, b.closeCode())
	require.NoError(t, os.Remove(gate))
	testbed.Call(s.Editor, api.WebStop, struct{}{}) // It waits for the browser's connection to end.
	assert.Equal(t, state.ModeAsk, w.Editor().Attach(doomed.ID).State().Session.Mode)
}

func TestAStandaloneServersPageEndsWithIt(t *testing.T) {
	w := newWorld(t)
	w.Configure(onAnyPort)
	e := w.Editor("--standalone")
	assert.Contains(t, strings.Join(testbed.Call(e, api.WebLink, struct{}{}).Remarks, " "), "off once it ends")
	b := w.browserOf(e)
	e.Close()
	assert.Equal(t, 4503, b.closeCode())
}

func TestSandboxNeitherReadsNorWritesTheDevices(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t, shell("sh try.sh"), say("Done."))
	w.Configure(onAnyPort + "[sandbox]\nwritable = ['" + w.Root + "']")
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	devices := filepath.Join(w.Env.DataDir(), webport.Folder, "devices.json")
	w.Write("try.sh", fmt.Sprintf("cat %[1]s; mkdir -p $(dirname %[1]s); echo [] > %[1]s; echo tried", devices))
	s := w.session("--mode=edit")
	b := w.browserOf(s.Editor)
	s.Turn("try it")
	assert.Contains(t, w.told(), "tried")
	assert.NotContains(t, w.told(), b.device.DeviceID)
	assert.Contains(t, w.Read(devices), b.device.DeviceID)
}
