package testbed

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/server/api"
)

// Write sends bytes as they are. If the server is gone, the next wait says so.
func (e *Editor) Write(raw string) {
	e.writing.Lock()
	defer e.writing.Unlock()
	_, _ = io.WriteString(e.stdin, raw)
}

// Frame sends any body under a correct header.
func (e *Editor) Frame(body string) {
	e.Write(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body))
}

func (e *Editor) send(message Object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	assert.NoError(e.t, err)
	e.Frame(string(body))
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.send(Object{"method": method, "params": params})
}

// Post sends a request, and returns its id for Reply.
func (e *Editor) Post(method string, params any) int {
	e.mu.Lock()
	id := len(e.methods)
	e.methods = append(e.methods, method)
	e.mu.Unlock()
	e.send(Object{"id": id, "method": method, "params": params})
	return id
}

// Reply waits for the answer to a request.
func (e *Editor) Reply(id int) Message {
	e.t.Helper()
	return e.Await(fmt.Sprint("the answer to request ", id), func(m Message) bool { return m.answers(id) })
}

// Request sends a request and waits for its answer.
func (e *Editor) Request(method string, params any) Message {
	e.t.Helper()
	return e.Reply(e.Post(method, params))
}

// Call makes a request that must succeed.
func Call[P, R any](e *Editor, method api.Request[P, R], params P) (result R) {
	e.t.Helper()
	reply := e.Request(string(method), params)
	require.Nil(e.t, reply.Error, method)
	require.NoError(e.t, json.Unmarshal(reply.Result, &result))
	return result
}

// Attempt is Call on a server that may be killed before it answers.
func Attempt[P, R any](e *Editor, method api.Request[P, R], params P) (result R, answered bool) {
	e.t.Helper()
	id := e.Post(string(method), params)
	var reply Message
	e.until(func() string { return string(method) }, func() bool {
		gone := false
		select {
		case <-e.gone:
			gone = true
		default:
		}
		if i := slices.IndexFunc(e.received, func(m Message) bool { return m.answers(id) }); i >= 0 {
			reply, answered = e.received[i], true
		}
		return answered || gone
	})
	if answered {
		require.Nil(e.t, reply.Error, method)
		require.NoError(e.t, json.Unmarshal(reply.Result, &result))
	}
	return result, answered
}

// Refused makes a request that must fail.
func Refused[P, R any](e *Editor, method api.Request[P, R], params P) problem.Problem {
	e.t.Helper()
	reply := e.Request(string(method), params)
	require.NotNil(e.t, reply.Error, "%s succeeded with %s", method, reply.Result)
	return reply.Error.Data
}
