package testbed

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/base/problem"
	"agentls/server/api"
)

// Object is a JSON object.
type Object = map[string]any

// Message is any JSON-RPC message.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

func (m Message) answers(id int) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(id) }

// Error is a JSON-RPC error.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    problem.Problem `json:"data"`
}

// Editor is a fake editor on the stdio of `agentls serve`. It shares no code with the
// server's transport, and fails the test when updates break the protocol's order.
type Editor struct {
	t     testing.TB
	cmd   *exec.Cmd
	stdin io.WriteCloser
	wait  func() Result
	gone  chan struct{}
	// reading is held while the editor is stalled.
	reading sync.Mutex
	writing sync.Mutex

	mu       sync.Mutex
	changed  chan struct{} // Closed and replaced at each message.
	received []Message
	methods  []string // Of the requests sent, by id.
	handlers map[string]func(params json.RawMessage) any
	sessions map[string]*view
}

// Editor starts `agentls serve` with these flags, and initializes it as a client that renders sessions.
func (b *Bed) Editor(flags ...string) *Editor {
	b.t.Helper()
	e := b.Serve(flags...)
	e.Initialize(Object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version}}})
	return e
}

// Serve starts `agentls serve` with these flags, and sends nothing.
func (b *Bed) Serve(flags ...string) *Editor {
	b.t.Helper()
	e := &Editor{
		t: b.t, cmd: b.Command(append([]string{"serve"}, flags...)...), gone: make(chan struct{}),
		changed: make(chan struct{}), handlers: map[string]func(json.RawMessage) any{}, sessions: map[string]*view{},
	}
	var err error
	e.stdin, err = e.cmd.StdinPipe()
	require.NoError(b.t, err)
	stdout, err := e.cmd.StdoutPipe()
	require.NoError(b.t, err)
	e.wait = sync.OnceValue(b.Start(e.cmd))
	go e.read(bufio.NewReader(stdout))
	b.t.Cleanup(func() { e.Close() })
	return e
}

// Initialize opens LSP's life cycle with the workspace as its folder, and returns the server's result.
func (e *Editor) Initialize(capabilities Object) json.RawMessage {
	e.t.Helper()
	reply := e.Request("initialize", Object{
		"processId": nil, "capabilities": capabilities,
		"workspaceFolders": []Object{{"uri": uri.File(e.cmd.Dir), "name": "work"}},
	})
	require.Nil(e.t, reply.Error)
	e.Notify("initialized", Object{})
	return reply.Result
}

// Close closes the server's stdin and waits for it to exit.
func (e *Editor) Close() Result {
	e.t.Helper()
	_ = e.stdin.Close() // It may be closed already.
	return e.Exited()
}

// Exited waits for the server to exit by itself.
func (e *Editor) Exited() Result {
	e.t.Helper()
	select {
	case <-e.gone:
	case <-time.After(Patience):
		e.t.Error("agentls serve did not exit")
		assert.NoError(e.t, e.cmd.Process.Kill())
	}
	return e.wait()
}

// Stall stops reading the server's output until resume is called.
func (e *Editor) Stall() (resume func()) {
	e.reading.Lock()
	resume = sync.OnceFunc(e.reading.Unlock)
	e.t.Cleanup(resume)
	return resume
}

// Handle answers the server's requests of one method. Others get an error.
func (e *Editor) Handle(method string, handler func(params json.RawMessage) (result any)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.handlers[method] = handler
}

// Await returns the first message, past or future, that matches.
func (e *Editor) Await(what string, matches func(Message) bool) Message {
	e.t.Helper()
	next := 0
	e.until(func() string { return what }, func() bool {
		for next < len(e.received) && !matches(e.received[next]) {
			next++
		}
		return next < len(e.received)
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.received[next]
}

// until waits for a condition. Both functions run under the lock.
func (e *Editor) until(what func() string, holds func() bool) {
	e.t.Helper()
	deadline := time.After(Patience)
	for failure := ""; ; {
		e.mu.Lock()
		done := holds()
		changed := e.changed
		if !done && failure != "" {
			failure += " waiting for " + what()
		}
		e.mu.Unlock()
		if done {
			return
		} else if failure != "" {
			e.t.Fatal(failure)
		}
		select {
		case <-changed:
		case <-e.gone:
			failure = fmt.Sprintf("the server exited (%+v) while", e.wait())
		case <-deadline:
			failure = "gave up"
		}
	}
}

func (e *Editor) read(stdout *bufio.Reader) {
	defer close(e.gone)
	for {
		header, err := textproto.NewReader(stdout).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, err := strconv.Atoi(header.Get("Content-Length"))
		assert.NoError(e.t, err)
		body := make([]byte, length)
		if _, err := io.ReadFull(stdout, body); err != nil {
			return
		}
		var message Message
		assert.NoError(e.t, json.Unmarshal(body, &message))
		e.reading.Lock()
		e.receive(message)
		e.reading.Unlock()
	}
}

func (e *Editor) receive(message Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.received = append(e.received, message)
	e.reduce(message)
	if message.Method != "" && message.ID != nil {
		go e.answer(message, e.handlers[message.Method])
	}
	close(e.changed)
	e.changed = make(chan struct{})
}

func (e *Editor) answer(request Message, handler func(json.RawMessage) any) {
	if handler == nil {
		failure := Object{"code": -32601, "message": "the fake editor has no " + request.Method}
		e.send(Object{"id": request.ID, "error": failure})
		return
	}
	e.send(Object{"id": request.ID, "result": handler(request.Params)})
}
