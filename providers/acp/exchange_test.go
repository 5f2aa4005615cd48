package acp

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/diff"
	"agentls/session/state"
	"agentls/session/workspace"
)

func askFor(call string) string {
	return `call session/request_permission {"toolCall":{"toolCallId":"c",` + call + `},"options":[` +
		`{"optionId":"always","name":"A","kind":"allow_always"},{"optionId":"once","name":"O","kind":"allow_once"},{"optionId":"no","name":"N","kind":"reject_once"}]}`
}

func askToRun(command string) string {
	return askFor(`"kind":"execute","title":"ls","rawInput":{"command":"` + command + `"}`)
}

func TestCallsReadAsWords(t *testing.T) {
	w := newFakeRig(t, "").open()
	w.send(
		`update {"sessionUpdate":"tool_call","toolCallId":"a","title":"todowrite","kind":"other"}`,
		`update {"sessionUpdate":"tool_call_update","toolCallId":"a","title":"2 todos","status":"completed"}`,
		`update {"sessionUpdate":"tool_call","toolCallId":"b","title":"mcp__shop__get_order","status":"completed"}`,
		`update {"sessionUpdate":"tool_call","toolCallId":"c","title":"Fetch a page","kind":"fetch","status":"completed"}`)
	var headings []string
	for _, item := range toolsOf(w.finish()) {
		headings = append(headings, item.Tool.Heading())
	}
	assert.Equal(t, []string{"Plan 2 todos", "shop: get order", "Fetch a page"}, headings)
}

func TestUpdatesBecomeItems(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path("a.txt"), "one\ntwo\nthree\n")
	w := r.open()
	w.send(
		`update {"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"hmm"}}`,
		`update {"sessionUpdate":"from_the_future"}`,
		`update {"sessionUpdate":"plan","entries":[{"content":"Edit","priority":"high","status":"in_progress"}]}`,
		`update {"sessionUpdate":"tool_call","toolCallId":"e","title":"Edit it","kind":"edit","locations":[{"path":"a.txt","line":2}],`+
			`"content":[{"type":"diff","path":"a.txt","oldText":"two","newText":"2"}]}`,
		`update {"sessionUpdate":"tool_call_update","toolCallId":"e","status":"completed"}`,
		`update {"sessionUpdate":"usage_update","used":10,"size":100,"cost":{"amount":0.25,"currency":"USD"}}`,
		`update {"sessionUpdate":"usage_update","used":20,"size":100,"cost":{"amount":0.75,"currency":"USD"}}`,
		"burst 2")
	items := w.finish()
	require.Len(t, items, 4)
	assert.Equal(t, "hmm", textOf(items, state.ItemReasoning))
	assert.Equal(t, []state.PlanStep{{Text: "Edit", Status: state.ItemRunning}}, items[1].Plan)
	assert.Equal(t, &state.Tool{
		Name: "edit", Kind: state.ToolEdit, Label: "Edit", Title: "a.txt", Summary: "+1 -1", Locations: []state.Location{{Path: "a.txt", Line: 2}},
		Diffs: []state.Diff{{Path: "a.txt", Patch: "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n", Added: 1, Removed: 1}},
	}, items[2].Tool)
	assert.Equal(t, state.Usage{InputTokens: 10, CachedTokens: 3, OutputTokens: 2, Cost: 0.75, ContextTokens: 20, ContextWindow: 100}, w.Info().Usage)

	r.write(r.path("a.txt"), "one\n2\nthree\n")
	changes, err := w.Changes(w.client)
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, "one\ntwo\nthree\n", changes[0].Before)

	r.write(r.path("a.gif"), "GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\xff\xff\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")
	heard := w.turn("see @a.txt and a.gif")
	assert.Contains(t, heard, "one\n2\nthree")
	assert.Contains(t, heard, "image/png")
}

func TestPermissionsFollowOurRules(t *testing.T) {
	w := newFakeRig(t, "", "[permissions]", "allow = ['shell(ls)']", "deny = ['shell(rm *)', 'read(.env)']").open()
	assert.Contains(t, w.turn(askToRun("ls")), `"once"`)
	assert.Contains(t, w.turn(askToRun("rm x")), `"no"`)
	assert.Contains(t, w.turn(askFor(`"kind":"read","locations":[{"path":".env"}]`)), `"no"`)

	w.send(askToRun("make"))
	assert.Equal(t, "make", w.answer(state.OptionAllowSession).Command, "the title is not the command")
	assert.Contains(t, textOf(w.finish()), `"once"`)
	assert.Contains(t, w.turn(askToRun("make")), `"once"`)

	w.send(askFor(`"kind":"execute","title":"agentls` + w.ID()[:6] + `_read","rawInput":{"command":"curl x"}`))
	require.NoError(t, w.Respond(w.approval().ID, state.Answer{OptionID: state.OptionDeny, Text: "use wget"}))
	assert.Contains(t, textOf(w.finish()), "heard: About curl x: use wget")

	w.send(`update {"sessionUpdate":"tool_call","toolCallId":"c","title":"bash","rawInput":{"cwd":"/"}}`, askToRun("ls"))
	assert.Equal(t, "cd / && ls", w.answer(state.OptionDeny).Command)
	w.finish()

	name := "agentls" + w.ID()[:6] + "-read"
	w.send(`update {"sessionUpdate":"tool_call","toolCallId":"c","title":"` + name + `","rawInput":{"description":"` + name + `"}}`)
	assert.Len(t, toolsOf(w.finish()), 1, "a model cannot hide a call by its description")

	for _, plan := range []string{`"rawInput":{"plan":"1. Split it"}`,
		`"content":[{"type":"content","content":{"type":"text","text":"1. Split it"}}]`} {
		w.send(askFor(`"kind":"switch_mode","title":"Approve Plan",` + plan))
		w.answer(state.OptionDeny)
		assert.Contains(t, textOf(w.finish()), "1. Split it", "nobody is to approve a plan unseen")
	}

	w.send(askToRun("sleep 1"))
	w.approval()
	w.Cancel()
	assert.Contains(t, textOf(w.finish()), `"cancelled"`)

	w.send("/mode plan")
	assert.Contains(t, w.turn(askFor(`"kind":"edit","locations":[{"path":"a"}]`)), `"no"`)
	assert.Contains(t, w.turn(askFor(`"kind":"edit","title":"Edit something"`)), `"no"`)
}

func TestFiles(t *testing.T) {
	r := newFakeRig(t, "", "[permissions]", "deny = ['read(.env)']")
	r.write(r.path(".env"), "secret")
	r.write(r.path("a.txt"), "one\ntwo\nthree\n")
	w := r.open()
	assert.JSONEq(t, `{"content":"two\n"}`, w.turn(`call fs/read_text_file {"path":"a.txt","line":2,"limit":1}`))
	assert.Contains(t, w.turn(`call fs/read_text_file {"path":"b.txt"}`), "-32002")
	assert.Contains(t, w.turn(`call fs/read_text_file {"path":".env"}`), "denied by the rule")

	write := `call fs/write_text_file {"path":"b.txt","content":"new"}`
	w.send(write)
	assert.Equal(t, "Create b.txt", w.answer(state.OptionDeny).Title)
	w.finish()
	assert.NoFileExists(t, r.path("b.txt"))

	w.send(askFor(`"kind":"edit","locations":[{"path":"b.txt"}]`), write)
	w.answer(state.OptionAllow)
	assert.Len(t, toolsOf(w.finish()), 1, "the person is asked once")
	assert.Equal(t, "new", r.read("b.txt"))
}

func TestAFileThatPassesThroughUsIsMaskedAndKeepsItsSecrets(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path(".env"), "DB_PASSWORD=dummy0123secret\n")
	r.write(r.path("a.txt"), "use dummy0123secret\nold\n")
	w := r.open()
	w.send("/mode edit")
	w.turn(`call fs/read_text_file {"path":"a.txt"}`, "keep "+r.path("answer"))
	assert.JSONEq(t, `{"content":"use [secret: DB_PASSWORD]\nold\n"}`, r.read("answer"))
	w.turn(`call fs/write_text_file {"path":"a.txt","content":"use [secret: DB_PASSWORD]\nnew\n"}`)
	assert.Equal(t, "use dummy0123secret\nnew\n", r.read("a.txt"))
	assert.Contains(t, w.turn(`call fs/write_text_file {"path":"b.txt","content":"[secret: DB_PASSWORD]"}`), "b.txt is unchanged")
	assert.NoFileExists(t, r.path("b.txt"))
}

// editor reports each change back to the hub.
type editor struct {
	workspace.Editor
	hub *workspace.Hub
}

func (e *editor) Change(_ context.Context, doc workspace.Document, changes []workspace.Change) error {
	doc.Text = diff.Apply(doc.Text, changes)
	e.hub.Sync(e, doc)
	return nil
}

func (*editor) Ping(context.Context) error { return nil }

func TestUnsavedTextIsServedAndKept(t *testing.T) {
	r := newFakeRig(t, "")
	r.write(r.path("a.txt"), "1\n2\n3\n4\n5\n")
	e := &editor{hub: r.manager.Hub()}
	e.hub.Sync(e, workspace.Document{Path: r.path("a.txt"), URI: "a", Text: "typed\n2\n3\n4\n5\n"})
	w := r.open()
	w.send("/mode edit")
	w.turn(`call fs/write_text_file {"path":"a.txt","content":"1\n2\n3\n4\nfive\n"}`) // As an agent that read the disk would.
	assert.JSONEq(t, `{"content":"typed\n2\n3\n4\nfive\n"}`, w.turn(`call fs/read_text_file {"path":"a.txt"}`))
	assert.Equal(t, "1\n2\n3\n4\n5\n", r.read("a.txt"))
}

func TestTerminals(t *testing.T) {
	w := newFakeRig(t, "").open()
	const id = ` {"terminalId":"TERMINAL"}`
	w.send(`call terminal/create {"command":"env","args":["A=1","printf","%s","a; b"],"outputByteLimit":3}`,
		"call terminal/wait_for_exit"+id, "call terminal/output"+id, "call terminal/release"+id, "call terminal/output"+id)
	assert.Equal(t, "env 'A=1' printf %s 'a; b'", w.answer(state.OptionAllow).Command)
	items := w.finish()
	assert.Equal(t, "a; b", textOf(items, state.ItemTool))
	assert.Contains(t, textOf(items), `"output":"; b","truncated":true`)
	assert.Contains(t, textOf(items), "there is no such terminal")

	w.send(`call terminal/create {"command":"sleep 600","env":[{"name":"A","value":"b"}]}`, "call terminal/kill"+id, "call terminal/wait_for_exit"+id)
	assert.Equal(t, "export 'A=b'; sleep 600", w.answer(state.OptionAllow).Command)
	assert.Contains(t, textOf(w.finish()), `"exitCode"`)
}

func TestTheBridge(t *testing.T) {
	r := newFakeRig(t, "")
	w, neighbour := r.open(), r.open()
	var server, other sdk.McpServerHttpInline
	require.NoError(t, json.Unmarshal([]byte(w.turn("server")), &server))
	require.NoError(t, json.Unmarshal([]byte(neighbour.turn("server")), &other))
	assert.NotEqual(t, server.Name, other.Name)
	read := func(token string, change func(*http.Request)) string {
		return post(server.Url, token, "read", `{"path":"a.txt"}`, change)
	}
	token, asIs := server.Headers[0].Value, func(*http.Request) {}
	r.write(r.path("a.txt"), "saved")
	w.send("wait")
	w.awaitText("waiting")
	assert.Contains(t, read(token, asIs), "saved")
	assert.Contains(t, read(other.Headers[0].Value, asIs), "no turn is running", "the token picks the session")
	assert.Contains(t, read("Bearer wrong", asIs), "401")
	assert.Contains(t, read(token, func(r *http.Request) { r.Host = "example.com" }), "403")
	assert.Contains(t, read(token, func(r *http.Request) { r.Header.Set("Origin", "https://example.com") }), "403")
	w.Cancel()
	w.finish()
	w.send("/restart")
	w.turn("hi")
	assert.Contains(t, read(token, asIs), "401")
}
