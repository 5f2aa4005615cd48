package rpc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/bug"
	"agentls/internal/base/problem"
)

// MaxFrame is the most bytes that one message may have.
const MaxFrame = 64 << 20

// codeRequestFailed is LSP's code for a valid request that failed.
const codeRequestFailed jsonrpc2.Code = -32803

// stream is a jsonrpc2.Stream that answers what it cannot decode.
type stream struct {
	in     *bufio.Reader
	outbox *outbox
	slow   atomic.Pointer[slowRequest]

	// Used by the read loop alone.
	current    jsonrpc2.Message // The message that is being handled.
	afterReply []func()
	waiting    []incoming      // Read while a slow request ran, oldest first.
	ahead      <-chan incoming // Set while another goroutine reads.
}

// incoming is the outcome of one read.
type incoming struct {
	message jsonrpc2.Message
	size    int64
	err     error
}

// NewStream returns the messages beneath a Conn, for a caller that needs their exact order.
func NewStream(transport io.ReadWriteCloser) jsonrpc2.Stream { return newStream(transport) }

func newStream(transport io.ReadWriteCloser) *stream {
	return &stream{in: bufio.NewReader(transport), outbox: newOutbox(transport)}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	in := caught(func() incoming {
		// The read loop comes back here only once an inline handler's reply is queued.
		for _, f := range s.afterReply {
			f()
		}
		s.afterReply = nil
		s.current = nil // Or a large frame would be kept while the connection rests.
		return s.next(ctx)
	})
	if in.err != nil {
		s.outbox.close()
	}
	s.current = in.message
	return in.message, in.size, in.err
}

// caught turns a panic into a failed read. Nothing else would keep it from ending the program.
func caught(read func() incoming) (in incoming) {
	err := bug.Catch("reading a connection", func() error {
		in = read()
		return in.err
	})
	in.err = err
	return in
}

// read returns the next message on the wire.
func (s *stream) read(ctx context.Context) incoming {
	for !s.outbox.isClosing() {
		frame, err := ReadFrame(s.in)
		if _, ok := errors.AsType[problem.Problem](err); ok {
			s.refuse(ctx, jsonrpc2.ParseError, err)
		}
		if err != nil {
			return incoming{err: err}
		}
		if !jsontext.Value(frame).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
			err = problem.ParseError.Errorf("the frame is not valid JSON, or nests deeper than 10,000")
			s.refuse(ctx, jsonrpc2.ParseError, err)
			continue
		}
		if message, err := jsonrpc2.DecodeMessage(frame); err == nil {
			return incoming{message: message, size: int64(len(frame))}
		}
		s.refuse(ctx, jsonrpc2.InvalidRequest, problem.InvalidRequest.Errorf(
			`the frame is not one JSON-RPC message; send an object with "jsonrpc": "2.0", and no batch`))
	}
	return incoming{err: io.EOF}
}

func (s *stream) refuse(ctx context.Context, code jsonrpc2.Code, err error) {
	// A write that fails closes the outbox, which ends the read loop.
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, Error(code, problem.From(err))))
}

func (s *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	body := jsonrpc2.AppendMessage(nil, message)
	if len(body) > MaxFrame {
		body = refuseIfAnswer(body)
	}
	defer s.wrote(body)
	return int64(len(body)), s.outbox.put(ctx, body)
}

// refuseIfAnswer puts an error in place of an answer that is too large. The peer would end the connection over it,
// and fail all its other calls too.
func refuseIfAnswer(body []byte) []byte {
	id, ok := answerID(body)
	if !ok {
		return body
	}
	err := problem.TooLarge.Errorf("the answer is over the limit of %d MiB; ask for less", MaxFrame>>20)
	return jsonrpc2.AppendMessage(nil, jsonrpc2.NewResponse(id, nil, Error(codeRequestFailed, problem.From(err))))
}

// answerID reads an answer's id from its bytes, since the library keeps the type of its own answers to itself.
func answerID(body []byte) (jsonrpc2.ID, bool) {
	message, _ := jsonrpc2.DecodeMessage(body)
	if answer, ok := message.(*jsonrpc2.Response); ok {
		return answer.ID(), true
	}
	return jsonrpc2.ID{}, false
}

func (s *stream) Close() error {
	s.outbox.close()
	return nil
}

// ReadFrame returns the next frame's body. After a problem.Problem the start of the next frame is unknown.
func ReadFrame(in *bufio.Reader) ([]byte, error) {
	length, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	if length > MaxFrame {
		return nil, problem.TooLarge.Errorf("a frame of %d bytes is over the limit of %d MiB", length, MaxFrame>>20)
	}
	// A header alone must not claim much memory. The whole body is allocated once its start has arrived.
	start := make([]byte, min(length, 1<<16))
	if _, err := io.ReadFull(in, start); err != nil || int64(len(start)) == length {
		return start, err
	}
	body := make([]byte, length)
	_, err = io.ReadFull(in, body[copy(body, start):])
	return body, err
}

func readHeader(in *bufio.Reader) (int64, error) {
	malformed := problem.Problem{Reason: problem.ParseError, Message: "a frame must start with a Content-Length header"}
	length := int64(-1)
	started := false
	for {
		raw, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return 0, malformed
		} else if err != nil {
			return 0, err
		}
		line := strings.TrimSpace(string(raw))
		if line == "" && length >= 0 {
			return length, nil
		} else if line == "" && !started {
			continue
		}
		started = true
		name, value, isHeader := strings.Cut(line, ":")
		if !isHeader || strings.ContainsAny(name, `{["`) {
			return 0, malformed
		}
		if strings.EqualFold(name, "Content-Length") {
			length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			if err != nil || length < 0 {
				return 0, malformed
			}
		}
	}
}
