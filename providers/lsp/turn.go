package lsp

import (
	"context"
	"errors"
	"time"
)

// urgentWithin is the deadline under which a check is urgent, as that of an edit is. A lookup always is.
const urgentWithin = 5 * time.Second

type urgency struct{}

// urgently marks a question that somebody waits for.
func urgently(ctx context.Context) context.Context { return context.WithValue(ctx, urgency{}, true) }

func isUrgent(ctx context.Context) bool { return ctx.Value(urgency{}) != nil }

// errGaveWay is a job's way to ask for another turn, after those that wait.
var errGaveWay = errors.New("it gave way to an urgent question")

func (s *server) inTurn(ctx context.Context, job func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	select {
	case <-s.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		if err := s.oneTurn(ctx, job); !errors.Is(err, errGaveWay) {
			return err
		}
	}
}

func (s *server) oneTurn(ctx context.Context, job func(context.Context) error) error {
	if err := s.awaitTurn(ctx); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	s.clock++
	return job(ctx)
}

func (s *server) awaitTurn(ctx context.Context) error {
	if isUrgent(ctx) {
		s.inbox.change(func(h *heard) { h.urgent++ })
		defer s.inbox.change(func(h *heard) { h.urgent-- })
	}
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// givingWay does work that can be begun again. It ends with errGaveWay once an urgent question waits.
func (s *server) givingWay(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if s.inbox.await(ctx, func(h *heard) bool { return h.urgent > 0 }) == nil {
			cancel(errGaveWay)
		}
	}()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errGaveWay) {
		return errGaveWay
	}
	return err
}
