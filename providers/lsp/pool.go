package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"agentls/internal/base/bug"
	"agentls/session/language"
	"agentls/terminal"
)

// limits bound what servers cost.
type limits struct {
	// servers is how many run at once, and starts how often one is started before it is given up.
	servers, starts int
	// idle is how long a server outlasts its last question, and how long a failure is remembered.
	idle time.Duration
	// silence is how long one may let deadlines pass without a word.
	silence time.Duration
}

// Pool has the daemon's language servers, which all sessions share.
type Pool struct {
	runner  *terminal.Runner
	limits  limits
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	slots map[string]*slot // By the key of their launch.
}

// slot is the place of a server, which outlasts a crash.
type slot struct {
	server *server
	starts int
	users  int
	usedAt time.Time
	idle   *time.Timer
}

// NewPool returns a pool. Nothing is started until a question needs it.
func NewPool(runner *terminal.Runner) *Pool {
	p := &Pool{runner: runner, slots: map[string]*slot{}}
	p.limits = limits{servers: 6, starts: 3, idle: 10 * time.Minute, silence: time.Minute}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Close ends all servers, and waits for them.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	for key := range p.slots {
		p.drop(key)
	}
	p.mu.Unlock()
	p.running.Wait()
}

// errReplace is a job's way to ask for a new server. One that has failed to load a project may not recover.
var errReplace = partial("the language server is starting anew")

// use has a launch's server do a job. It starts one if none runs.
func (p *Pool) use(ctx context.Context, l launch, job func(context.Context, *server) error) error {
	for {
		s, release, err := p.acquire(l)
		if err != nil {
			return err
		}
		err = s.do(ctx, p.limits.silence, func(ctx context.Context) error { return job(ctx, s) })
		release()
		if !errors.Is(err, errReplace) {
			return err
		}
		p.dismiss(s)
	}
}

func (p *Pool) dismiss(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := p.slots[s.key()]; at != nil && at.server == s {
		p.drop(s.key())
	}
}

func (p *Pool) acquire(l launch) (_ *server, release func(), _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, nil, terminal.ErrClosed
	}
	key := l.key()
	at := cmp.Or(p.slots[key], &slot{})
	if at.server == nil || isClosed(at.server.gone) {
		if err := cmp.Or(p.givenUp(at), p.makeRoom()); err != nil {
			return nil, nil, err
		}
		at.server = p.start(l)
		at.starts++
		p.slots[key] = at
	}
	at.users++
	return at.server, func() { p.release(key, at) }, nil
}

// givenUp tells why a slot's server is not started again, or returns nil.
func (p *Pool) givenUp(at *slot) error {
	switch {
	case at.server == nil:
		return nil
	case errors.Is(at.server.failure, language.ErrNoServer):
		return at.server.failure
	case at.starts >= p.limits.starts:
		return fmt.Errorf("%w: after %d starts, %s", language.ErrNoServer, at.starts, at.server.failure.Error())
	}
	return nil
}

// makeRoom ends the server that was used longest ago, if no more may run.
func (p *Pool) makeRoom() error {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(p.slots)), func(key string) bool {
		return isClosed(p.slots[key].server.gone)
	})
	if len(keys) < p.limits.servers {
		return nil
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return p.slots[key].users > 0 })
	if len(keys) == 0 {
		return partial(fmt.Sprintf("%d language servers are at work, and no more are started", p.limits.servers))
	}
	p.drop(slices.MinFunc(keys, func(a, b string) int { return p.slots[a].usedAt.Compare(p.slots[b].usedAt) }))
	return nil
}

func (p *Pool) start(l launch) *server {
	s := newServer(p.ctx, l)
	p.running.Go(func() {
		defer close(s.gone)
		defer s.stop(nil)
		s.failure = s.ending(bug.Catch("language server "+l.name, func() error { return s.run(p.runner) }))
	})
	return s
}

func (p *Pool) release(key string, at *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at.users--
	at.usedAt = time.Now()
	if at.idle != nil {
		at.idle.Stop()
	}
	if p.slots[key] != at {
		return
	}
	at.idle = time.AfterFunc(p.limits.idle, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.slots[key] == at && at.users == 0 {
			p.drop(key)
		}
	})
}

// drop ends a slot's server and forgets it. It expects the lock.
func (p *Pool) drop(key string) {
	at := p.slots[key]
	if at.idle != nil {
		at.idle.Stop()
	}
	at.server.stop(nil)
	delete(p.slots, key)
}

// launches returns those of the servers that run.
func (p *Pool) launches() (all []launch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, at := range p.slots {
		if !isClosed(at.server.gone) {
			all = append(all, at.server.launch)
		}
	}
	return all
}
