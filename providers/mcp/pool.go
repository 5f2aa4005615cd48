// Package mcp gives the native agent the tools, resources and prompts of MCP servers.
package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"agentls/providers/model"
	"agentls/session/config"
	"agentls/terminal"
)

const (
	// startTimeout leaves npx or uvx the time to download a server.
	startTimeout = time.Minute
	callTimeout  = 10 * time.Minute
	// idleTimeout is above callTimeout, so that it ends no call.
	idleTimeout = 30 * time.Minute
)

// Pool keeps the servers of all sessions. Each starts when a turn first needs it.
type Pool struct {
	runner      *terminal.Runner
	version     string
	connections *model.Connections
	ctx         context.Context
	stop        context.CancelFunc
	links       sync.WaitGroup
	logins      sync.Map // Of *login, by address.

	mu      sync.Mutex
	servers map[string]*server
}

// NewPool returns an empty pool.
func NewPool(runner *terminal.Runner, version string) *Pool {
	p := &Pool{runner: runner, version: version, connections: model.NewConnections(), servers: map[string]*server{}}
	p.ctx, p.stop = context.WithCancel(context.Background())
	return p
}

// Close ends every server. Call it once no turn runs.
func (p *Pool) Close() {
	p.stop()
	p.links.Wait()
	p.connections.Close()
}

// configured returns a session's servers by name, and starts none.
func (p *Pool) configured(config config.Config) (servers []*server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(config.Settings.MCP)) {
		if entry := config.Settings.MCP[name]; !entry.Disabled {
			wanted := newSpec(config, name, entry)
			if p.servers[wanted.key()] == nil {
				p.servers[wanted.key()] = &server{spec: wanted, pool: p}
			}
			servers = append(servers, p.servers[wanted.key()])
		}
	}
	return servers
}

// server is one configured server, whether or not it runs.
type server struct {
	spec
	pool *Pool

	mu   sync.Mutex
	link *link
}

// current returns the link that works, or has failed to start, or nil.
func (s *server) current() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil && s.link.settled() && s.link.ctx.Err() == nil {
		return s.link
	}
	return nil
}

// connect returns a link to the server, which it starts if none runs. One that failed
// to start is not tried again until it is reset or idle, so it delays no further turn.
func (s *server) connect(ctx context.Context) (*link, error) {
	s.mu.Lock()
	if s.link == nil || s.link.ctx.Err() != nil {
		l, previous := newLink(s), s.link
		s.link = l
		s.pool.links.Go(func() { l.run(previous) })
	}
	l := s.link
	l.idle.Reset(idleTimeout)
	s.mu.Unlock()
	select {
	case <-l.ready:
		return l, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// reset ends the server, so that the next use starts it again.
func (s *server) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		s.link.end()
	}
}

// status is a server with what it offers, or with why it offers nothing.
type status struct {
	*server
	offer *offer
	err   error
}

// connectAll connects to the servers, all at once.
func connectAll(ctx context.Context, servers []*server) []status {
	return iter.Mapper[*server, status]{MaxGoroutines: len(servers)}.Map(servers, func(s **server) status {
		l, err := (*s).connect(ctx)
		if err != nil {
			return status{server: *s, err: err}
		}
		return status{server: *s, offer: l.freshOffer(ctx)}
	})
}
