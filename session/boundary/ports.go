package boundary

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/internal/base/webport"
	"agentls/session/state"
	"agentls/terminal/proxy"
	"agentls/terminal/sandbox"
)

const (
	// settling gives a server time to start listening, and lets a test's servers come and go unseen.
	settling = 100 * time.Millisecond
	maxPorts = 32
)

// ports forwards the servers that run in the background to the person's localhost.
type ports struct {
	ctx    context.Context
	env    environ.Env
	shared *sandbox.Shared
	show   func([]state.Port)

	// refreshing keeps what is shown in order. It is locked before mu.
	refreshing sync.Mutex

	mu        sync.Mutex
	servers   map[int]*server // By port.
	published map[*Program]bool
	timer     *time.Timer
}

type server struct {
	owner *Program
	// addresses has two for a server that listens on IPv4 and IPv6.
	addresses []netip.AddrPort
	since     time.Time
	// listeners are on the person's localhost, once it is forwarded.
	listeners []net.Listener
}

func newPorts(ctx context.Context, env environ.Env, shared *sandbox.Shared, show func([]state.Port)) *ports {
	return &ports{
		ctx: ctx, env: env, shared: shared, show: show, servers: map[int]*server{}, published: map[*Program]bool{},
	}
}

func (p *ports) add(owner *Program, address netip.AddrPort) {
	p.mu.Lock()
	defer p.mu.Unlock()
	port := int(address.Port())
	if port == 0 || owner.agent != nil && !p.published[owner] { // What an agent serves as it starts is its own API.
		return
	}
	s := p.servers[port]
	if s == nil {
		s = &server{}
		p.servers[port] = s
	}
	s.owner, s.since = owner, time.Now()
	if !slices.Contains(s.addresses, address) {
		s.addresses = append(slices.Clip(s.addresses), address)
	}
	if p.published[owner] {
		p.refreshSoon()
	}
}

// refreshSoon expects the lock.
func (p *ports) refreshSoon() {
	if p.timer == nil {
		p.timer = time.AfterFunc(settling, p.refresh)
	}
}

func (p *ports) publish(owner *Program) {
	p.mu.Lock()
	owner.mu.Lock()
	if !owner.ended {
		p.published[owner] = true
	}
	owner.mu.Unlock()
	p.mu.Unlock()
	p.refresh()
}

func (p *ports) drop(owner *Program) {
	p.mu.Lock()
	delete(p.published, owner)
	p.mu.Unlock()
	p.refresh()
}

// RefreshPorts shows the servers that listen at this moment.
func (b *Boundary) RefreshPorts() { b.ports.refresh() }

// refresh forwards the servers that listen and no others, and shows them.
func (p *ports) refresh() {
	p.refreshing.Lock()
	defer p.refreshing.Unlock()
	p.mu.Lock()
	p.timer = nil
	none := len(p.servers) == 0
	p.mu.Unlock()
	if !none {
		p.show(p.follow(p.shared.Listening()))
	}
}

func (p *ports) follow(listening []int) (shown []state.Port) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, port := range slices.Sorted(maps.Keys(p.servers)) {
		s := p.servers[port]
		switch {
		case slices.Contains(listening, port):
			if s.listeners == nil && p.published[s.owner] && len(shown) < maxPorts {
				p.forward(s, port)
			}
		case time.Since(s.since) < settling && p.published[s.owner] && p.ctx.Err() == nil:
			p.refreshSoon() // We hear of a server just before it listens.
		default:
			closeAll(s.listeners)
			delete(p.servers, port)
			continue
		}
		if s.listeners != nil {
			shown = append(shown, state.Port{Inside: port, Local: portOf(s.listeners[0])})
		}
	}
	return shown
}

// forward takes the same port if that is free. It expects the lock.
func (p *ports) forward(s *server, port int) {
	if !p.reserved(port) {
		s.listeners = listenOnLocalhost(port)
	}
	if s.listeners == nil {
		s.listeners = p.listenOnAnyPort()
	}
	for _, listener := range s.listeners {
		go proxy.Forward(p.ctx, listener, func() (net.Conn, error) { return p.dial(s) })
	}
}

// reserved tells whether a port is the web page's. A server there could read the credential that a browser keeps.
func (p *ports) reserved(port int) bool {
	own, _ := settings.Load(p.env, settings.Folder{}) // With broken settings the page takes none.
	return webport.Reserved(p.env.DataDir(), own.Web.Listen, port)
}

// listenOnAnyPort holds a port of the page's while it asks again, so that it is given another.
func (p *ports) listenOnAnyPort() []net.Listener {
	listeners := listenOnLocalhost(0)
	if listeners == nil || !p.reserved(portOf(listeners[0])) {
		return listeners
	}
	defer closeAll(listeners)
	return p.listenOnAnyPort()
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

func (p *ports) dial(s *server) (conn net.Conn, err error) {
	p.mu.Lock()
	addresses := s.addresses
	p.mu.Unlock()
	for _, address := range addresses {
		if conn, err = p.shared.Dial(address); err == nil {
			return conn, nil
		}
	}
	p.refresh() // Nothing tells when a server stops to listen.
	return nil, err
}

// listenOnLocalhost takes a port on both of localhost's addresses, or on neither:
// a browser would otherwise reach the person's own server under our port.
func listenOnLocalhost(port int) []net.Listener {
	four, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil
	}
	six, err := net.Listen("tcp6", "[::1]:"+strconv.Itoa(portOf(four)))
	switch {
	case err == nil:
		return []net.Listener{four, six}
	case errors.Is(err, syscall.EADDRINUSE):
		_ = four.Close()
		return nil
	}
	return []net.Listener{four}
}
