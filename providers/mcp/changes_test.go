package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// held returns the address of a server that answers nothing until it is released.
func held(t *testing.T, handler http.Handler) (address string, release func()) {
	released := make(chan struct{})
	address = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-released
		handler.ServeHTTP(w, r)
	}))
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return address, release
}

// shown returns a line for each call and notice.
func shown(items []state.Item) (lines []string) {
	for _, item := range items {
		if item.Tool != nil {
			lines = append(lines, item.Tool.Name+" "+item.Tool.Title)
		} else if item.Kind == state.ItemNotice {
			lines = append(lines, item.Text)
		}
	}
	return lines
}

func awaitWaiting(session *testbed.Session, title string) {
	session.Await("a wait for servers", func(now state.Snapshot) bool {
		return slices.ContainsFunc(now.Items, func(item state.Item) bool {
			return item.Status == state.ItemRunning && item.Tool != nil && item.Tool.Title == title
		})
	})
}

func TestSlowServersJoinWhenTheyAreReady(t *testing.T) {
	slow, releaseSlow := held(t, mock("find"))
	slower, releaseSlower := held(t, mock("get"))
	mute, _ := held(t, mock())
	bed := testbed.New(t)
	bed.Configure(fmt.Sprintf("mcp.slow.url = %q\nmcp.slower.url = %q\nmcp.mute.url = %q", slow, slower, mute))
	model := bed.Model(scripted.List(
		scripted.Use("task", scripted.Args{"title": "look", "prompt": "look"}), scripted.Say("seen"), scripted.Say("one"),
		scripted.Use("ToolSearch", scripted.Args{"query": "slow"}),
		scripted.Use("mcp__slower__get", scripted.Args{}), scripted.Say("two"),
	))
	session := newAutoSession(bed)

	prompt := session.Send("zero")
	awaitWaiting(session, "start mute, slow, slower")
	testbed.Call(session.Editor, api.ChatCancel, api.SessionParams{SessionID: session.ID})
	cancelled := len(session.AwaitIdle(prompt).Items)
	assert.Empty(t, model.Requests())

	first := session.Turn("one").Items
	require.Len(t, model.Requests(), 3)
	assert.Contains(t, model.Requests()[0].Last().Text, "<mcp>Still starting: mute, slow, slower.")
	assert.Contains(t, model.Requests()[0].Tools, "find_tools")
	task := first[slices.IndexFunc(first[cancelled:], func(item state.Item) bool {
		return item.Tool != nil && item.Tool.Name == "task"
	})+cancelled]
	assert.Empty(t, shown(session.Editor.Attach(task.Tool.SessionID).State().Items), "a subagent does not wait again")

	prompt = session.Send("two")
	awaitWaiting(session, "start slow")
	releaseSlow()
	awaitWaiting(session, "start slower")
	releaseSlower()
	assert.Equal(t, []string{
		"mcp start slow", "The MCP server slow has joined.", "find_tools slow",
		"mcp start slower", "The MCP server slower has joined.", "mcp__slower__get ",
	}, shown(session.AwaitIdle(prompt).Items[len(first):]), "only a call that needs a server waits for it")
	joined, last := model.Requests()[4], model.Requests()[5]
	assert.Contains(t, joined.Tools, "mcp__slow__find")
	assert.Contains(t, joined.Last().Text, "<mcp>Connected, with their tools among yours: slow. Still starting: mute, slower.")
	assert.Equal(t, "get", last.Messages[len(last.Messages)-2].Text)
}

// The SDK's server sends list_changed some time after the result, and on another stream.
func TestToolsComeAndGoInATurn(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "mock"}, nil)
	add := func(name string, do func()) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: testbed.Object{"type": "object"}},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				do()
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name}}}, nil
			})
	}
	add("open", func() {
		server.RemoveTools("open")
		add("buy", func() {})
		add("burn", func() { t.Error("a denied tool has run") })
	})
	bed := testbed.New(t)
	bed.Configure(fmt.Sprintf(`mcp.shop.url = %q
permissions.deny = ["tool(mcp__shop__burn)"]
hooks.log = {event = "before_tool", command = 'echo $AGENTLS_TOOL >> log'}`,
		serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))))
	use := func(name string) scripted.Reply { return scripted.Use("mcp__shop__"+name, scripted.Args{}) }
	model := bed.Model(scripted.List(use("open"), use("Buy"), use("open"), use("burn"), scripted.Say("done")))
	assert.Equal(t, "done", say(newAutoSession(bed), "go"))

	requests := model.Requests()
	offered := slices.DeleteFunc(requests[1].Tools, func(name string) bool { return !strings.HasPrefix(name, "mcp__") })
	assert.Equal(t, []string{"mcp__shop__buy"}, offered)
	assert.Equal(t, "buy", requests[2].Last().Text)
	assert.Equal(t, "Error: the MCP server shop no longer offers mcp__shop__open", requests[3].Last().Text)
	assert.Contains(t, requests[4].Last().Text, `there is no tool named "mcp__shop__burn"`)
	assert.Contains(t, bed.Read("log"), "mcp__shop__open\nmcp__shop__buy\n")
}
