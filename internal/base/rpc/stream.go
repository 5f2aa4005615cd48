package rpc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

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
	in         *bufio.Reader
	outbox     *outbox
	afterReply []func() // Used by the read loop alone.
}

// NewStream returns the messages beneath a Conn, for a caller that needs their exact order.
func NewStream(transport io.ReadWriteCloser) jsonrpc2.Stream { return newStream(transport) }

func newStream(transport io.ReadWriteCloser) *stream {
	return &stream{in: bufio.NewReader(transport), outbox: newOutbox(transport)}
}

// Read runs on the library's goroutine, where a panic would end the program.
func (s *stream) Read(ctx context.Context) (message jsonrpc2.Message, size int64, err error) {
	err = bug.Catch("reading a connection", func() (err error) {
		message, size, err = s.read(ctx)
		return err
	})
	if err != nil {
		s.outbox.close()
	}
	return message, size, err
}

func (s *stream) read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	// The read loop comes back here only once an inline handler's reply is queued.
	for _, f := range s.afterReply {
		f()
	}
	s.afterReply = nil

	for !s.outbox.isClosing() {
		frame, err := readFrame(s.in)
		if problem, ok := errors.AsType[problem.Problem](err); ok {
			s.refuse(ctx, jsonrpc2.ParseError, problem)
		}
		if err != nil {
			return nil, 0, err
		}
		if !jsontext.Value(frame).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
			s.refuse(ctx, jsonrpc2.ParseError, problem.Problem{Reason: problem.ParseError, Message: "the frame is not valid JSON, or nests deeper than 10,000"})
			continue
		}
		message, err := jsonrpc2.DecodeMessage(frame)
		if err == nil {
			return message, int64(len(frame)), nil
		}
		s.refuse(ctx, jsonrpc2.InvalidRequest, problem.Problem{
			Reason: problem.InvalidRequest, Message: `the frame is not one JSON-RPC message; send an object with "jsonrpc": "2.0", and no batch`,
		})
	}
	return nil, 0, io.EOF
}

func (s *stream) refuse(ctx context.Context, code jsonrpc2.Code, problem problem.Problem) {
	// A write that fails closes the outbox, which ends the read loop.
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, Error(code, problem)))
}

func (s *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	body := jsonrpc2.AppendMessage(nil, message)
	if len(body) > MaxFrame {
		body = refuseIfAnswer(body)
	}
	return int64(len(body)), s.outbox.put(ctx, body)
}

// refuseIfAnswer puts an error in place of an answer that is too large. The peer would end the connection over it,
// and fail all its other calls too.
func refuseIfAnswer(body []byte) []byte {
	// The library keeps the type of its own answers to itself, so the id comes from the bytes.
	message, _ := jsonrpc2.DecodeMessage(body)
	answer, isAnswer := message.(*jsonrpc2.Response)
	if !isAnswer {
		return body
	}
	problem := problem.Problem{
		Reason:  problem.TooLarge,
		Message: fmt.Sprintf("the answer is over the limit of %d MiB; ask for less", MaxFrame>>20),
	}
	return jsonrpc2.AppendMessage(nil, jsonrpc2.NewResponse(answer.ID(), nil, Error(codeRequestFailed, problem)))
}

func (s *stream) Close() error {
	s.outbox.close()
	return nil
}

// readFrame returns the next frame's body. After a problem.Problem the start of the next frame is unknown.
func readFrame(in *bufio.Reader) ([]byte, error) {
	length, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	if length > MaxFrame {
		return nil, problem.TooLarge.Errorf("a frame of %d bytes is over the limit of %d MiB", length, MaxFrame>>20)
	}
	// The header's word alone gets little memory. Once that is filled the rest follows in one step, not by doubling.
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
	length, started := int64(-1), false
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
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil || length < 0 {
				return 0, malformed
			}
		}
	}
}
