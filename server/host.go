package server

import (
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session/state"
)

// host is a connection as a client.TerminalHost.
type host struct{ conn *rpc.Conn }

func (h host) Type(ctx context.Context, terminalID string, typing state.Typing) error {
	return askHost(ctx, h, api.TerminalSend, api.TypeParams{TerminalID: terminalID, Typing: typing}, new(api.Null))
}

func (h host) Open(ctx context.Context, opening state.Opening) (string, error) {
	var placed api.PlacedResult
	err := askHost(ctx, h, api.TerminalOpen, opening, &placed)
	return placed.Note, err
}

func (h host) Read(ctx context.Context, terminalID string) (string, error) {
	var screen api.ScreenResult
	err := askHost(ctx, h, api.TerminalRead, api.TerminalParams{TerminalID: terminalID}, &screen)
	return screen.Text, err
}

func (h host) Focus(ctx context.Context, terminalID string) error {
	return askHost(ctx, h, api.TerminalFocus, api.TerminalParams{TerminalID: terminalID}, new(api.Null))
}

func (h host) Close(ctx context.Context, terminalID string) error {
	return askHost(ctx, h, api.TerminalClose, api.TerminalParams{TerminalID: terminalID}, new(api.Null))
}

func (h host) Bind(ctx context.Context, terminalID, sessionID string) error {
	params := api.BindParams{TerminalID: terminalID, SessionID: sessionID}
	return askHost(ctx, h, api.TerminalBind, params, new(api.Null))
}

func askHost[P, R any](ctx context.Context, h host, method api.ServerRequest[P, R], params P, result *R) error {
	ctx, cancel := context.WithTimeout(ctx, hostPatience)
	defer cancel()
	err := protocol.Call(ctx, h.conn, string(method), params, result)
	switch wire, answered := errors.AsType[*jsonrpc2.Error](err); {
	case answered && wire.Code == jsonrpc2.MethodNotFound:
		return fmt.Errorf("%w: this window cannot do %s", errors.ErrUnsupported, method)
	case answered:
		return errors.New(wire.Message)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the window gave no answer to %s in %s", method, hostPatience)
	}
	return err
}
