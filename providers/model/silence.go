package model

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// longSilence is how long a server may say nothing before the person is told.
	longSilence = 20 * time.Second
	// maxSilence ends the wait for a server that outlasts the connection's time limit by sending filler.
	maxSilence = 30 * time.Minute
)

// silence times the pauses of one request. Its timer shows deltas too, so all of them pass its lock.
type silence struct {
	model  string
	giveUp context.CancelCauseFunc

	mu    sync.Mutex
	show  func(Delta)
	timer *time.Timer
	since time.Time
	told  bool
	over  bool
}

type silenceKey struct{}

// watch asks m, and tells each second how long its server has been silent, once that is long.
func (t Target) watch(ctx context.Context, m Model, request Request, show func(Delta)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := &silence{model: t.name(), giveUp: cancel, show: show, since: time.Now()}
	s.with(func() { s.timer = time.AfterFunc(longSilence, s.tell) })
	reply, err := m.Reply(context.WithValue(ctx, silenceKey{}, s), request, func(delta Delta) {
		s.with(func() { show(delta) })
	})
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		err = t.Broken(errSilent)
	}
	s.with(func() {
		if fault, ok := errors.AsType[*Fault](err); ok && fault.silent {
			fault.Cause = s.describe()
		}
		s.end()
		s.timer.Stop()
		s.over = true
	})
	return reply, err
}

// heard notes that the server which is asked in ctx has sent an event. One with nothing to show
// counts too, such as a piece of a call or a sign that the model is thinking.
func heard(ctx context.Context) {
	if s, ok := ctx.Value(silenceKey{}).(*silence); ok {
		s.with(s.end)
	}
}

func (s *silence) end() {
	s.since = time.Now()
	if s.told {
		s.told = false
		s.show(Delta{})
	}
}

func (s *silence) tell() {
	s.with(func() {
		if early := longSilence - time.Since(s.since); early > 0 {
			s.timer.Reset(early)
			return
		}
		if time.Since(s.since) >= maxSilence {
			s.giveUp(errSilent)
		}
		s.told = true
		s.show(Delta{Silence: s.describe()})
		s.timer.Reset(time.Second)
	})
}

func (s *silence) describe() string {
	return fmt.Sprintf("%s has sent nothing for %s", s.model, time.Since(s.since).Round(time.Second))
}

func (s *silence) with(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.over {
		do()
	}
}
