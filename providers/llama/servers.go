// Package llama starts and stops an installed llama-server, so that a model needs no account.
package llama

import (
	"context"
	"strings"
	"sync"
	"time"

	"agentls/terminal"
)

// idleLimit is how long a server keeps its memory after its last request.
const idleLimit = 10 * time.Minute

// Servers runs one server for each model, which all sessions share.
type Servers struct {
	runner *terminal.Runner

	mu      sync.Mutex
	running map[string]*server
}

// New starts no server yet. Those that it starts later end with the runner.
func New(runner *terminal.Runner) *Servers {
	return &Servers{runner: runner, running: map[string]*server{}}
}

// Address is a server that is ready.
type Address struct{ BaseURL, Key string }

// Acquire returns a model's server, and a function to call once it is no longer needed.
// While a server starts, progress gets a line for each step. It fails with a *model.Fault or the error of ctx.
func (s *Servers) Acquire(ctx context.Context, spec Spec, progress func(string)) (Address, func(), error) {
	held, err := s.hold(spec)
	if err != nil {
		return Address{}, nil, err
	}
	address, err := held.await(ctx, progress)
	if err != nil {
		s.release(held)
		return Address{}, nil, err
	}
	return address, func() { s.release(held) }, nil
}

// Window returns the context window of a model whose server is ready, and else 0.
func (s *Servers) Window(spec Spec) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if running := s.running[spec.id()]; running != nil {
		return running.window.Load()
	}
	return 0
}

func (s *Servers) hold(spec Spec) (*server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.running[spec.id()]
	if held == nil || held.hasEnded() {
		// Few machines have room for two models.
		for _, other := range s.running {
			s.stopIfIdle(other)
		}
		var err error
		if held, err = start(s.runner, spec); err != nil {
			return nil, err
		}
		s.running[spec.id()] = held
	}
	if held.idle != nil {
		held.idle.Stop()
	}
	held.users++
	return held, nil
}

func (s *Servers) release(held *server) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held.users--
	switch {
	case held.users > 0:
	case !held.ready.Load() || held.hasEnded(): // Nobody waits for this download any more.
		s.stopIfIdle(held)
	default:
		held.idle = time.AfterFunc(idleLimit, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.stopIfIdle(held)
		})
	}
}

func (s *Servers) stopIfIdle(running *server) {
	if running.users > 0 {
		return
	}
	running.process.Stop()
	if s.running[running.spec.id()] == running {
		delete(s.running, running.spec.id())
	}
}

func (s Spec) id() string { return s.program + "\x00" + strings.Join(s.arguments, "\x00") }
