package acp

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentls/internal/base/bug"
	"agentls/providers/native/tools"
	"agentls/session/history"
	"agentls/terminal"
)

const instructions = "These tools reach the user, their editor and their terminals. A file may have unsaved changes there, which only this server's read shows."

// bridge offers our tools to hosted agents, as an MCP server on loopback. It runs
// nothing itself: a token leads to a conversation, whose turn runs the call.
type bridge struct {
	mu      sync.Mutex
	server  *http.Server // Nil until an agent needs it.
	address string
	closed  bool
	guests  map[string]*conversation // By token.
}

// pass is a conversation's way to the bridge. Its name is its own too, since some
// agents keep the servers of all their sessions in one table.
type pass struct{ name, token, url string }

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
		b.server, b.address, b.guests = server, listener.Addr().String(), map[string]*conversation{}
		go func() { _ = server.Serve(listener) }() // It ends with close.
	}
	return b.address, nil
}

func (b *bridge) admit(c *conversation) (pass, error) {
	if _, err := b.listen(); err != nil {
		return pass{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	p := pass{name: "agentls" + c.sessionID[:6], token: rand.Text(), url: "http://" + b.address + "/mcp"}
	b.guests[p.token] = c
	return p, nil
}

func (b *bridge) revoke(p pass) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.guests, p.token)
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
	c, address := b.guests[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")], b.address
	b.mu.Unlock()
	switch {
	case r.Host != address || r.Header.Get("Origin") != "":
		http.Error(w, "this server is not for web pages", http.StatusForbidden)
	case c == nil || c.process.ctx.Err() != nil:
		http.Error(w, "the token is unknown or revoked", http.StatusUnauthorized)
	default:
		server := c.toolServer(r.Context())
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}).ServeHTTP(w, r)
	}
}

// toolServer serves one request, so that a question closes if the agent stops waiting for it.
func (c *conversation) toolServer(ctx context.Context) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "agentls", Version: c.process.host.version}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	shared := c.process.tools()
	for _, tool := range shared {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				x := c.exchange()
				if x == nil {
					return toolResult(history.Message{Text: errNoTurn.Error(), Failed: true}), nil
				}
				ctx, cancel := x.bound(ctx)
				defer cancel()
				call := history.Call{Name: tool.Name, Arguments: string(request.Params.Arguments)}
				var result history.Message
				err := bug.Contain("the tool "+tool.Name, func() { result = tools.Start(ctx, x.turn, shared, call)() })
				x.learnShown(result.Seen)
				return toolResult(result), err
			})
	}
	return server
}

// tools returns those of ours that the agent gets. Our shell is its way out of the sandbox.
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

func (p pass) server() sdk.McpServer {
	return sdk.McpServer{Http: &sdk.McpServerHttpInline{
		Type: "http", Name: p.name, Url: p.url, Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + p.token}},
	}}
}

// names tells whether a call has the name of one of our tools, in any agent's spelling.
// A title that is taken from the input was chosen by the model, and proves nothing.
func (p pass) names(r *report) bool {
	if p.name == "" || !strings.Contains(r.name+r.title, p.name) || strings.Contains(string(r.input), strconv.Quote(r.title)) {
		return false
	}
	for _, tool := range append(tools.Shared(), tools.Commands()...) {
		for _, spelling := range []string{"%s_%s", "%s-%s", "%s: %s", "mcp_%s_%s", "mcp__%s__%s"} {
			if name := fmt.Sprintf(spelling, p.name, tool.Name); name == r.name || name == r.title {
				return true
			}
		}
	}
	return false
}
