package acp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/bug"
)

const (
	maxLine = 64 << 20
	// maxSDKLine is the length at which the SDK would close the connection.
	maxSDKLine = 10<<20 - 1
	// answerTooLarge stands in for an answer of that length.
	answerTooLarge = `{"id":%s,"error":{"code":-32600,"message":"its answer is over 10 MiB"}}`
	// methodTooLarge stands in for a request of that length, so that the agent gets an answer.
	methodTooLarge = "_agentls/too_large"
)

// read takes the agent's output until it ends. It handles updates itself: an
// agent that sends them faster than they are shown then waits, where the SDK's
// queue would overflow and close the connection. The SDK gets the rest.
func (p *process) read(stdout io.Reader, forward io.Writer) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var message struct {
			JSONRPC, Method string
			ID, Params      json.RawMessage
		}
		line := lines.Bytes()
		switch {
		case json.Unmarshal(line, &message) != nil || message.JSONRPC == "":
			_, _ = fmt.Fprintf(&p.output, "%.500s\n", line)
		case message.Method == sdk.ClientMethodSessionUpdate:
			var note sdk.SessionNotification
			if json.Unmarshal(message.Params, &note) == nil { // Newer kinds of update are passed over.
				// A panic must not end the process, which serves other sessions too.
				_ = bug.Contain("an agent's update", func() { p.routes.deliver(note) })
			}
			if note.Update.SessionInfoUpdate != nil {
				p.watch(message.Params)
			}
		case message.ID == nil && message.Method != sdk.ProtocolMethodCancelRequest:
			p.watch(message.Params)
		case len(line) < maxSDKLine:
			_, _ = fmt.Fprintf(forward, "%s\n", line)
		case message.Method == "":
			_, _ = fmt.Fprintf(forward, answerTooLarge+"\n", message.ID)
		default:
			_, _ = fmt.Fprintf(forward, `{"id":%s,"method":%q}`+"\n", message.ID, methodTooLarge)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		_, _ = fmt.Fprintf(&p.output, "(agentls ended it, for a message of over %d MiB)\n", maxLine>>20)
	}
}

// serve answers the agent's requests.
func (p *process) serve(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	handlers := map[string]handler{sdk.ClientMethodSessionRequestPermission: inTurn((*exchange).permit)}
	if !p.remote {
		handlers[sdk.ClientMethodFsReadTextFile] = inTurn((*exchange).readFile)
		handlers[sdk.ClientMethodFsWriteTextFile] = inTurn((*exchange).writeFile)
		handlers[sdk.ClientMethodTerminalCreate] = inTurn((*exchange).startJob)
		handlers[sdk.ClientMethodTerminalOutput] = onJob((*job).output)
		handlers[sdk.ClientMethodTerminalWaitForExit] = onJob((*job).wait)
		handlers[sdk.ClientMethodTerminalKill] = onJob((*job).kill)
		handlers[sdk.ClientMethodTerminalRelease] = onJob((*job).release)
	}
	var about struct{ SessionID sdk.SessionId }
	_ = json.Unmarshal(params, &about) // What cannot be read names no conversation.
	handle := handlers[method]
	c := p.routes.find(about.SessionID)
	switch {
	case method == methodTooLarge:
		return nil, sdk.NewRequestError(codeInternal, "the request is over 10 MiB", nil)
	case handle == nil:
		return nil, sdk.NewMethodNotFound(method)
	case c == nil:
		return nil, sdk.NewInvalidParams("there is no such session")
	}
	var result any
	err := bug.Catch("an agent's "+method, func() (err error) {
		result, err = handle(ctx, c, params)
		return err
	})
	if refusal, ok := errors.AsType[*sdk.RequestError](err); ok || err == nil {
		return result, refusal
	}
	return nil, sdk.NewRequestError(codeInternal, err.Error(), nil)
}

type handler func(ctx context.Context, c *conversation, params json.RawMessage) (any, error)

var errNoTurn = errors.New("no turn is running, so nobody can allow this")

// inTurn makes a handler of a request that needs a turn, and ends with it.
func inTurn[Params any](handle func(*exchange, context.Context, Params) (any, error)) handler {
	return func(ctx context.Context, c *conversation, raw json.RawMessage) (any, error) {
		var params Params
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		x := c.exchange()
		if x == nil {
			return nil, errNoTurn
		}
		id, _ := field[sdk.SessionId](raw, "sessionId")
		x = x.of(id)
		ctx, cancel := x.within(ctx)
		defer cancel()
		return handle(x, ctx, params)
	}
}
