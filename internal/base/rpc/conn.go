// Package rpc makes a jsonrpc2 connection fit for a long life: bad JSON is
// answered instead of ending it, frames are capped, and a peer that stops
// reading blocks no caller beyond its context.
package rpc

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
)

// Conn is a JSON-RPC connection with LSP's framing.
type Conn struct {
	jsonrpc2.Conn
	stream *stream
}

// NewConn returns a connection over transport, which it closes when it ends.
func NewConn(transport io.ReadWriteCloser) *Conn {
	s := newStream(transport)
	return &Conn{Conn: jsonrpc2.NewConn(s, jsonrpc2.WithCodec(codec{})), stream: s}
}

// AfterReply runs f once the reply to the current request is queued. It is for
// handlers that do not call jsonrpc2.Async.
func (c *Conn) AfterReply(f func()) { c.stream.afterReply = append(c.stream.afterReply, f) }

// Gone is closed when no more messages will arrive. Unlike Done, it waits for no handler.
func (c *Conn) Gone() <-chan struct{} { return c.stream.outbox.closing }

// Close writes what is queued and closes the transport. It waits for no handler and no call.
func (c *Conn) Close() error {
	c.stream.outbox.close()
	<-c.stream.outbox.closed
	return nil
}

// Error returns the wire form of a problem.
func Error(code jsonrpc2.Code, problem problem.Problem) *jsonrpc2.Error {
	data, _ := Marshal(problem) // Strings and flags always encode.
	return &jsonrpc2.Error{Code: code, Message: problem.Message, Data: data}
}

// Problem returns the problem that an error from a call carries, or else the error itself.
func Problem(err error) error {
	var problem problem.Problem
	wire, ok := errors.AsType[*jsonrpc2.Error](err)
	if ok && Unmarshal(wire.Data, &problem) == nil && problem.Reason != "" {
		return problem
	}
	return err
}

// Marshal encodes a payload, with U+FFFD in place of invalid UTF-8.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }

// Unmarshal decodes a payload, with U+FFFD in place of invalid UTF-8.
func Unmarshal(data []byte, v any) error {
	return json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true))
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return Unmarshal(data, v) }
