package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentls/internal/base/bug"
	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/server/daemon"
	"agentls/server/editor"
	"agentls/session/client"
)

// connection is one client. Its messages are handled one at a time, in order;
// a handler that waits says so with jsonrpc2.Async, or with yield.
type connection struct {
	*Server
	rpc     *rpc.Conn
	feed    *feed
	peer    daemon.Peer
	client  *client.Client
	editor  *editor.Editor
	actions *editor.Actions
	leave   context.CancelFunc
	ended   func() error
	phase   atomic.Int32

	completions *editor.Completions

	// folder is where relative paths start. It is set once more by initialize.
	folder string
}

func (c *connection) dispatch(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
	defer logMessage(request.Method(), time.Now(), &err)
	err = bug.Catch("a handler of "+request.Method(), func() (err error) {
		result, err = c.handle(ctx, request)
		return err
	})
	if !request.IsCall() {
		// An error from a notification would close the connection.
		if err != nil {
			slog.Debug("dropped a notification", "method", request.Method(), "error", err)
		}
		return nil, nil
	}
	// A client has seen what its request changed by the time it reads the answer.
	c.feed.flush(context.WithoutCancel(ctx))
	if err != nil {
		return nil, wireError(err)
	}
	return result, nil
}

// logMessage leaves out the params, which may hold a prompt or a key.
func logMessage(method string, began time.Time, err *error) {
	if slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		slog.Debug("handled", "method", method, "took", time.Since(began), "failed", *err != nil)
	}
}

func (c *connection) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	name := request.Method()
	if err := c.checkPhase(name); err != nil {
		return nil, err
	}
	m, known := c.methods[name]
	if !known {
		return nil, problem.MethodNotFound.Errorf("there is no method %q", name)
	}
	if c.peer.FromAgent && !m.forAgents {
		return nil, refusedToAgents(name)
	}
	if err := c.checkBrowser(name); err != nil {
		return nil, err
	}
	if err := checkValues(request.Params()); err != nil {
		return nil, err
	}
	return m.handle(ctx, c, request.Params())
}

func refusedToAgents(method string) error {
	return problem.Forbidden.Errorf(
		"%s is refused to a process that an agent started; run it from your own terminal", method)
}

// yield lets the person type, cancel and answer approvals while this request runs. All else waits for it.
func (c *connection) yield(ctx context.Context) {
	c.rpc.Yield(ctx, rpc.Overtaking{
		Methods: []string{
			string(api.DraftUpdate), string(api.ChatCancel), string(api.ApprovalReview), string(api.ApprovalRespond),
		},
		// A cancel must find the work that was sent before it.
		Barriers: []string{string(api.ChatSend), string(api.TerminalRun)},
	})
}

// resolve returns the absolute form of a folder that the client named, or its own.
func (c *connection) resolve(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.folder, dir)
}

func wireError(err error) error {
	fault := problem.From(err)
	if errors.Is(err, context.Canceled) {
		fault = problem.Problem{Reason: problem.Cancelled, Message: "the request was cancelled"}
	}
	code := map[problem.Reason]jsonrpc2.Code{
		problem.InvalidRequest: jsonrpc2.InvalidRequest,
		problem.MethodNotFound: jsonrpc2.MethodNotFound,
		problem.InvalidParams:  jsonrpc2.InvalidParams,
		problem.NotInitialized: jsonrpc2.ServerNotInitialized,
		problem.Cancelled:      jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled),
	}[fault.Reason]
	return rpc.Error(cmp.Or(code, jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)), fault)
}
