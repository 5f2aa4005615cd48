package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// large returns the address of a server with instructions and many tools, which answer with their arguments.
func large(t *testing.T, count int) string {
	things := strings.Fields("order invoice customer refund coupon parcel warehouse supplier review payout")
	const schema = `{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}`
	instructions := strings.Repeat("Amounts are in cents. ", 150)
	server := sdk.NewServer(&sdk.Implementation{Name: "mock"}, &sdk.ServerOptions{Instructions: instructions})
	for i := range count {
		thing := things[i%len(things)]
		name := fmt.Sprintf("get_%s_%d", thing, i/len(things))
		server.AddTool(&sdk.Tool{Name: name, Description: "Looks up one " + thing + ".", InputSchema: json.RawMessage(schema)},
			func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				text := name + " got " + string(call.Params.Arguments)
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
			})
	}
	return serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
}

func TestThreeHundredToolsAddUnder2000Bytes(t *testing.T) {
	for _, api := range []string{"chat", "responses", "messages"} {
		bed := testbed.New(t)
		model := bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("hello") })
		editor := bed.Editor("--standalone")
		request := func(servers int) scripted.Request {
			settings := []string{fmt.Sprintf("providers.openai.api = %q", api)}
			if servers > 0 {
				address := large(t, 300/servers)
				for i := range servers {
					settings = append(settings, fmt.Sprintf("mcp.department-store-%d.url = %q", i, address))
				}
			}
			bed.Configure(strings.Join(settings, "\n"))
			newSession(editor).Turn("hello")
			return model.Requests()[len(model.Requests())-1]
		}
		without := len(request(0).Body)
		for _, servers := range []int{1, 30} {
			with := request(servers)
			assert.Equal(t, servers, strings.Count(with.Last().Text, fmt.Sprintf(" (%d", 300/servers)), "each is named")
			assert.Less(t, len(with.Body)-without, 2000)
			t.Logf("%s, %d servers: %d bytes", api, servers, len(with.Body)-without)
		}
	}
}

func newSession(editor *testbed.Editor) *testbed.Session { return editor.NewSession(api.NewParams{}) }

// caller is a model that makes the call in the person's latest prompt, "NAME JSON", and then says "done".
func caller(request scripted.Request) scripted.Reply {
	last := withoutNotes(request).Last()
	if name, arguments, _ := strings.Cut(last.Text, " "); last.Role == "user" && json.Valid([]byte(arguments)) {
		return scripted.Reply{Calls: []scripted.Call{{Name: name, Arguments: arguments}}}
	}
	return scripted.Say("done")
}

func TestToolsOnDemand(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(caller)
	bed.Configure(fmt.Sprintf(`mcp.shop.url = %q
permissions = {deny = ["tool(mcp__shop__get_payout_*)"], allow = ["tool(mcp__shop__get_order_*)"]}
hooks.log = {event = "after_tool", tools = ["mcp__shop__get_refund_*"], command = 'cat >> log'}`, large(t, 300)))
	editor := bed.Editor("--standalone")
	session := newSession(editor)
	latest := func() scripted.Request { return model.Requests()[len(model.Requests())-1] }
	result := func(prompt string) string {
		session.Turn(prompt)
		return latest().Last().Text
	}

	found := result(`ToolSearch {"query":"refunds 7","max_results":1}`)
	assert.Regexp(t, `(?s)^Loaded mcp__shop__get_refund_7\nNot loaded: .*in cents.*Looks up one refund.\nSchema: {`, found)
	assert.NotContains(t, result(`find_tools {"query":"select:get_parcel_1,mcp__shop__get_coupon_2"}`), "in cents")
	assert.Regexp(t, `^No tool fits`, result(`find_tools {"query":"payout"}`))
	assert.Equal(t, "Among your tools: fetch", result(`ToolSearch {"query":"select:WebFetch"}`))

	prompt := session.Send(`call_tool {"name":"mcp__shop__get_refund_7","arguments":"{\"id\":\"4\"}"}`)
	approval := session.AwaitApproval()
	assert.Equal(t, `Use shop: get refund 7 {"id":4}`, approval.Title)
	session.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	assert.Contains(t, shown(session.AwaitIdle(prompt).Items), "mcp__shop__get_refund_7 (id: 4)")
	assert.Equal(t, `get_refund_7 got {"id":4}`, latest().Last().Text)
	assert.Equal(t, "call_tool", latest().Messages[len(latest().Messages)-2].Calls[0].Name)
	assert.Contains(t, bed.Read("log"), `"tool_name":"mcp__shop__get_refund_7","tool_input":{"id":4}`)

	assert.Regexp(t, `^get_order_1 got {"id":1}\n\n<tool name=`, result(`mcp__shop__get_order_1 {"id":1}`))
	for _, slip := range []string{
		`get_order_1 {"id":1}`,
		`call_tool {"name":"shop.get_order_1","arguments":{"id":1}}`,
		`call.tool {"name":"get_order_1","arguments":{"id":"1"}}`,
		`call_tool {"tool":"get_order_1","args":{"id":1}}`,
		`call_tool {"name":"mcp__shop__get_order_1","id":1}`,
	} {
		assert.Equal(t, `get_order_1 got {"id":1}`, result(slip), slip)
	}
	assert.Contains(t, result(`get_order_2 {"id":1}`), "The closest are mcp__shop__get_order_2, ", "it is not loaded")
	for _, wrong := range []string{"mcp__shop__get_payout_1", "call_tool", "bash", ""} {
		refusal := result(fmt.Sprintf(`call_tool {"name":%q,"arguments":"{}"}`, wrong))
		assert.Contains(t, refusal, fmt.Sprintf("there is no tool named %q", wrong))
	}
	for _, request := range model.Requests() {
		assert.Equal(t, model.Requests()[0].System, request.System)
		assert.Equal(t, gjson.GetBytes(model.Requests()[0].Body, "tools").Raw, gjson.GetBytes(request.Body, "tools").Raw)
	}
	assert.Regexp(t, `MCP tools +~\d+ .*on demand`, say(session, "/context"))

	session.Turn("/compact")
	editor.Close()
	session = bed.Editor("--standalone").Attach(session.ID)
	again := result("hello")
	for _, name := range []string{"order_1", "refund_7", "parcel_1", "coupon_2"} {
		assert.Contains(t, again, `<tool name="mcp__shop__get_`+name+`">`)
	}
	assert.Contains(t, again, "in cents")
	require.Equal(t, "again", result("again"), "the definitions are given once")

	session.Turn("/clear")
	session.Turn("hello")
	assert.NotContains(t, string(latest().Body), "Looks up one")
}

func TestCompactionInATurnKeepsWhatWasLoaded(t *testing.T) {
	bed := testbed.New(t)
	search := func(query string) scripted.Reply { return scripted.Use("find_tools", scripted.Args{"query": query}) }
	model := bed.Model(scripted.WithAsides("Notes.", scripted.List(
		search("select:get_order_1"), search("select:get_refund_1"),
		scripted.Fail(http.StatusBadRequest, "prompt is too long"), scripted.Say("done"),
	)))
	bed.Configure(fmt.Sprintf("mcp.shop.url = %q", large(t, 60)))
	assert.Equal(t, "done", say(newAutoSession(bed), "go"))

	heard := fmt.Sprint(model.Requests()[len(model.Requests())-1].Messages)
	assert.Contains(t, heard, "<mcp_tools>Loaded earlier")
	for _, once := range []string{"<mcp>", `<tool name="mcp__shop__get_order_1">`, `<tool name="mcp__shop__get_refund_1">`} {
		assert.Equal(t, 1, strings.Count(heard, once), once)
	}
}
