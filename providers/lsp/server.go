package lsp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/bug"
	"agentls/internal/base/guarded"
	"agentls/internal/base/rpc"
	"agentls/session/language"
)

// server is one process of a language server.
type server struct {
	launch
	// ctx ends when the process should, or has.
	ctx  context.Context
	stop context.CancelCauseFunc
	// ready is closed once it is initialized, and gone once nothing of it runs. failure tells why then.
	ready, gone chan struct{}
	failure     error

	hidden hidden
	conn   *rpc.Conn
	inbox  inbox

	// turn is held for one question, since sessions may see different text in a file. It guards the rest.
	turn      chan struct{}
	disk      disk
	documents map[string]*document
	// unsaved are the documents whose text is an editor's.
	unsaved []string
	// clock counts questions, and changedAt is the last before which some text had changed.
	clock, changedAt int
	// settled tells that the whole project was checked, and that no text has changed since.
	settled bool
	// cyclic is a file in which gopls has found a cycle of imports, or "".
	cyclic string
	// versions counts those of all documents.
	versions int
}

func newServer(ctx context.Context, l launch) *server {
	s := &server{
		launch: l, ready: make(chan struct{}), gone: make(chan struct{}), turn: make(chan struct{}, 1),
		documents: map[string]*document{},
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.disk = disk{root: l.root, wanted: func(path string) bool { return s.serves(path) || s.isManifest(path) }}
	s.inbox.change(func(h *heard) { *h = heard{published: map[string]publication{}, working: map[string]work{}} })
	s.inbox.config = func() object {
		if l.config == nil {
			return nil
		}
		return l.config(l.setup.Rules.Env, l.root)
	}
	return s
}

func (s *server) serves(path string) bool     { return matches(s.files, s.top, path) }
func (s *server) isManifest(path string) bool { return matches(s.manifests, s.root, path) }

// partial is an error that leaves an answer incomplete. Its text is the whole explanation.
type partial string

func (p partial) Error() string { return string(p) }

var errSilent = errors.New("it had stopped answering")

// do gives a job the server's turn, and returns when that has ended or ctx has, whatever the server does.
func (s *server) do(ctx context.Context, patience time.Duration, job func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- bug.Catch("a question to "+s.name, func() error { return s.inTurn(ctx, job) }) }()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil && s.ctx.Err() == nil && !s.isCutOff() {
			return err
		}
	case <-ctx.Done():
	case <-s.gone:
	}
	select {
	case <-s.gone:
		return s.failure
	case <-ctx.Done():
		return s.late(patience)
	}
}

func (s *server) isCutOff() bool { return isClosed(s.conn.Gone()) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// late tells why the server has let a deadline pass. If it has done so for too long without a word, it is ended.
func (s *server) late(patience time.Duration) error {
	since := guarded.Get(&s.inbox.heard, func(h *heard) time.Time {
		if h.lateSince.IsZero() {
			h.lateSince = time.Now()
		}
		return h.lateSince
	})
	title := s.inbox.work()
	if title != "" {
		patience *= 10 // The first check of a large project takes minutes.
	}
	if time.Since(since) >= patience {
		s.stop(errSilent)
	}
	if !isClosed(s.ready) {
		return partial(s.name + " is still starting")
	}
	if title != "" {
		return partial(fmt.Sprintf("%s is still at work (%s)", s.name, title))
	}
	return partial(s.name + " has not answered in time, and may still be loading the project")
}

// ending words how the process has ended, given its last words.
func (s *server) ending(words error) error {
	if cause := context.Cause(s.ctx); errors.Is(cause, errSilent) {
		words = cause
	}
	if !isClosed(s.ready) {
		return fmt.Errorf("%w: %s does not start (%w)", language.ErrNoServer, s.name, words)
	}
	return partial(fmt.Sprintf("%s has ended (%v)", s.name, words))
}

// call asks again if the server has dropped a request because it was loading something.
func (s *server) call(ctx context.Context, method string, params, result any) error {
	const contentModified, serverCancelled = -32801, -32802
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		id, err := s.conn.Call(ctx, method, params, result)
		wire, refused := errors.AsType[*jsonrpc2.Error](err)
		if err != nil && !refused {
			number, _ := id.Number()
			_ = s.conn.Notify(s.ctx, "$/cancelRequest", object{"id": number}) // It only saves work.
			return err
		}
		s.inbox.change(func(h *heard) { h.lateSince = time.Time{} })
		if !refused || wire.Code != contentModified && wire.Code != serverCancelled {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// refusal tells whether an error is a server's answer.
func refusal(err error) bool {
	_, is := errors.AsType[*jsonrpc2.Error](err)
	return is
}

// barrier returns once the server has read all that was sent. LSP has it refuse an unknown request that starts with $/.
func (s *server) barrier(ctx context.Context) error {
	if err := s.call(ctx, "$/agentls/barrier", object{}, nil); !refusal(err) {
		return err
	}
	return nil
}
