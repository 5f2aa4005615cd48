package acp

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentls/internal/base/bug"
	"agentls/providers/native"
	"agentls/providers/native/tools"
	"agentls/session/history"
	"agentls/terminal"
)

const instructions = "These tools reach the user, their editor and their terminals. " +
	"A file may have unsaved changes there, which only this server's read shows."

// bridge offers our tools to hosted agents, as an MCP server on loopback. It runs
// nothing itself: a token leads to a conversation, whose turn runs the call.
type bridge struct {
	mu      sync.Mutex
	server  *http.Server // Nil until an agent needs it.
	address string
	closed  bool
	byToken map[string]*conversation
}

// access is how one conversation reaches the bridge. Each has its own name for the
// server, since some agents keep the servers of all their sessions in one table.
type access struct{ name, token, url string }

// listen returns the server's address. The first call starts it.
func (b *bridge) listen() (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return "", terminal.ErrClosed
	}
	if b.server == nil {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return "", fmt.Errorf("cannot offer tools to the agent: %w", err)
		}
		server := &http.Server{Handler: b, ReadHeaderTimeout: time.Minute}
		b.server = server
		b.address = listener.Addr().String()
		b.byToken = map[string]*conversation{}
		go func() { _ = server.Serve(listener) }() // It ends with close.
	}
	return b.address, nil
}

func (b *bridge) grant(c *conversation) (access, error) {
	address, err := b.listen()
	if err != nil {
		return access{}, err
	}
	a := access{name: "agentls" + c.sessionID[:6], token: rand.Text(), url: "http://" + address + "/mcp"}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.byToken[a.token] = c
	return a, nil
}

func (b *bridge) revoke(a access) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.byToken, a.token)
}

func (b *bridge) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.server != nil {
		_ = b.server.Close()
	}
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	c := b.byToken[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	address := b.address
	b.mu.Unlock()
	switch {
	case r.Host != address || r.Header.Get("Origin") != "":
		http.Error(w, "this server is not for web pages", http.StatusForbidden)
	case c == nil || c.process.ctx.Err() != nil:
		http.Error(w, "the token is unknown or revoked", http.StatusUnauthorized)
	default:
		server := c.toolServer(r.Context())
		getServer := func(*http.Request) *mcp.Server { return server }
		mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{Stateless: true}).ServeHTTP(w, r)
	}
}

// toolServer serves one request, so that a question closes if the agent stops waiting for it.
func (c *conversation) toolServer(ctx context.Context) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "agentls", Version: c.process.host.version}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	shared := slices.DeleteFunc(c.process.tools(), func(tool tools.Tool) bool {
		return tool.Name == tools.Lookup && !c.looksUp()
	})
	for _, tool := range shared {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				x := c.exchange()
				if x == nil {
					return toolResult(history.Message{Text: errNoTurn.Error(), Failed: true}), nil
				}
				ctx, cancel := x.within(ctx)
				defer cancel()
				call := history.Call{Name: tool.Name, Arguments: string(request.Params.Arguments)}
				var result history.Message
				hooked := native.WithEditHooks(x.turn, shared)
				err := bug.Contain("the tool "+tool.Name, func() { result = tools.Serve(ctx, x.turn, hooked, call) })
				x.learnShown(result.Seen)
				return toolResult(result), err
			})
	}
	return server
}

// tools returns those of our tools that the agent gets. Our shell is its only way to run a command outside the sandbox.
func (p *process) tools() []tools.Tool {
	if p.place.confined() {
		return append(tools.Shared(), tools.Commands()...)
	}
	return tools.Shared()
}

func toolResult(message history.Message) *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: message.Failed, Content: []mcp.Content{&mcp.TextContent{Text: message.Text}}}
	for _, image := range message.Images {
		data, _ := base64.StdEncoding.DecodeString(image.Data) // We encoded it.
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: image.MimeType, Data: data})
	}
	return result
}

func (a access) server() sdk.McpServer {
	headers := []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + a.token}}
	return sdk.McpServer{Http: &sdk.McpServerHttpInline{Type: "http", Name: a.name, Url: a.url, Headers: headers}}
}

// isOurTool reports whether a call has the name of one of our tools, in any agent's spelling.
func (a access) isOurTool(r *report) bool {
	if a.name == "" || !strings.Contains(r.name+r.title, a.name) {
		return false
	}
	if strings.Contains(string(r.input), strconv.Quote(r.title)) {
		return false // A title that is taken from the input was chosen by the model, and proves nothing.
	}
	for _, tool := range append(tools.Shared(), tools.Commands()...) {
		for _, spelling := range []string{"%s_%s", "%s-%s", "%s: %s", "mcp_%s_%s", "mcp__%s__%s"} {
			if name := fmt.Sprintf(spelling, a.name, tool.Name); name == r.name || name == r.title {
				return true
			}
		}
	}
	return false
}
