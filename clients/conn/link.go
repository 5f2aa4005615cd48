package conn

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session/state"
)

// envelope is room for what surrounds a request's params.
const envelope = 256

// link is the connection to one server process. It works on messages rather than
// through jsonrpc2.Conn, whose blocking calls would lose the order among requests,
// and between answers and updates.
type link struct {
	transport transport
	stream    jsonrpc2.Stream
	// incoming has answers, updates, events and calls, and is closed when the server is gone.
	incoming chan any
	lastID   int64
	sent     map[int64]*request
	// ready is false while the handshake or an Open holds the queue back.
	ready bool
	// up is set once the handshake has succeeded.
	up bool
	// refusal is why this side gave the server up.
	refusal error
}

func newLink(t transport) *link {
	return &link{transport: t, stream: rpc.NewStream(t), incoming: make(chan any), sent: map[int64]*request{}}
}

func (l *link) read(ctx context.Context) {
	defer close(l.incoming)
	for {
		message, _, err := l.stream.Read(ctx)
		if fault, ok := errors.AsType[problem.Problem](err); ok {
			l.incoming <- problem.Failed.Errorf("the server's output is not agentls's protocol (%v); "+
				"check --server, and that nothing else prints to its stdout", fault)
		}
		if err != nil {
			return
		}
		switch message := message.(type) {
		case *jsonrpc2.Response:
			l.incoming <- message
		case *jsonrpc2.Notification:
			if news, ok := decode(message); ok {
				l.incoming <- news
			}
		case *jsonrpc2.Call:
			l.incoming <- message
		}
	}
}

// decode returns what a notification tells, if it is one that clients follow.
func decode(n *jsonrpc2.Notification) (news any, ok bool) {
	switch n.Method() {
	case string(api.SessionUpdate):
		var update state.Update
		err := rpc.Unmarshal(n.Params(), &update)
		return update, err == nil
	case string(api.TasksChanged):
		var changed TasksChanged
		err := rpc.Unmarshal(n.Params(), &changed.Summary)
		return changed, err == nil
	case string(api.TasksEvent):
		var happened TaskNews
		err := rpc.Unmarshal(n.Params(), &happened.Event)
		return happened, err == nil
	}
	return nil, false
}

func (l *link) answer(call *jsonrpc2.Call, host func(string, []byte) (any, error)) {
	var result any
	err := errors.ErrUnsupported
	if host != nil {
		result, err = host(call.Method(), call.Params())
	}
	var encoded []byte
	if errors.Is(err, errors.ErrUnsupported) {
		err = jsonrpc2.ErrMethodNotFound
	} else if err == nil {
		encoded, err = rpc.Marshal(result)
	}
	l.write(jsonrpc2.NewResponse(call.ID(), encoded, err))
}

func (l *link) send(r *request) {
	params, err := rpc.Marshal(r.params)
	if err == nil && len(params) > rpc.MaxFrame-envelope {
		err = problem.TooLarge.Errorf(
			"the message is over the limit of %d MiB; put the text in a file and name that", rpc.MaxFrame>>20)
	}
	if err != nil {
		r.answer(nil, asProblem(err))
		return
	}
	l.lastID++
	l.sent[l.lastID] = r
	if r.opens {
		l.ready = false
	}
	l.write(jsonrpc2.NewCall(jsonrpc2.NewNumberID(l.lastID), r.method, params))
}

func (l *link) write(message jsonrpc2.Message) {
	// A write fails only once the stream has closed, which the reader reports.
	_, _ = l.stream.Write(context.Background(), message)
}

func (l *link) settle(response *jsonrpc2.Response) {
	id, _ := response.ID().Number()
	if r, ok := l.sent[id]; ok {
		delete(l.sent, id)
		if r.opens {
			l.ready = true
		}
		slog.Debug("answered", "method", r.method, "failed", response.Err() != nil)
		r.answer(response.Result(), asProblem(response.Err()))
	}
}

// close ends the server, and returns the unanswered requests, oldest first, and the cause.
func (l *link) close() (unanswered []*request, cause error) {
	_ = l.stream.Close() // It only starts the closing, and cannot fail.
	cause = l.transport.wait()
	for range l.incoming { //nolint:revive // Draining lets the reader end.
	}
	for _, id := range slices.Sorted(maps.Keys(l.sent)) {
		unanswered = append(unanswered, l.sent[id])
	}
	if l.refusal != nil {
		cause = l.refusal
	}
	return unanswered, cause
}

func asProblem(err error) error {
	if err == nil {
		return nil
	}
	if problem, ok := errors.AsType[problem.Problem](rpc.Problem(err)); ok {
		return problem
	}
	return problem.Failed.Errorf("%v", err)
}
