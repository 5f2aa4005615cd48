package boundary

import (
	"context"
	"net"
	"net/netip"
	"sync"

	"agentls/internal/base/guarded"
	"agentls/terminal/proxy"
	"agentls/terminal/sandbox"
)

// Program is a command or a hosted agent in the sandbox, with all that it starts.
type Program struct {
	// Box is where to run it.
	Box *sandbox.Box

	boundary *Boundary // Nil for a command that only looks.
	setup    Setup
	// command is its line, or a hosted agent's name.
	command string
	agent   *Agent // Nil for a command.

	// asking is held during a question, so that connections to one host raise only one.
	asking sync.Mutex

	mu sync.Mutex
	// ctx ends its questions.
	ctx    context.Context
	cancel context.CancelFunc
	// awaited tells that a tool call waits for the command, and for the answers to its questions.
	awaited bool
	ended   bool // Nothing of it runs any more.
	// allowed holds the rules that the person has granted to it alone, in the turn allowedIn.
	allowed   []string
	allowedIn string
	stopped   stopped
}

func newProgram(b *Boundary, setup Setup, box sandbox.Box, command string) *Program {
	p := &Program{Box: &box, boundary: b, setup: setup, command: command, awaited: true, cancel: func() {}}
	box.Observer = (*observer)(p)
	return p
}

// Detach tells that no call waits for the program. Its servers are forwarded to the person from now on.
func (p *Program) Detach() {
	p.mu.Lock()
	p.awaited = false
	if p.ended {
		p.cancel()
	}
	p.mu.Unlock()
	if p.boundary != nil {
		p.boundary.ports.publish(p)
	}
}

// Await waits, once the command has ended, for the answer to a question that it has raised. Then it detaches.
// A command gives up long before a person who has looked away does.
func (p *Program) Await(ctx context.Context) {
	p.mu.Lock()
	defer context.AfterFunc(ctx, p.cancel)()
	p.mu.Unlock()
	p.asking.Lock()
	defer p.asking.Unlock()
	p.Detach()
}

func (p *Program) context() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ctx
}

// observer is a Program's methods for the sandbox, which other callers should not see.
type observer Program

func (o *observer) Starts(env []string, temporary string, listener net.Listener) []string {
	p := (*Program)(o)
	kept := p.withoutSecrets(env)
	if !p.Box.Loose {
		kept = kept.With("GIT_OPTIONAL_LOCKS", "0")
	}
	switch {
	case p.Box.ReadOnly:
		return forLooking(kept)
	case listener == nil:
		return kept
	}
	p.mu.Lock()
	p.ctx, p.cancel = context.WithCancel(p.boundary.ctx)
	p.allowed = guarded.Get(&p.boundary.common, (*common).takeLate)
	p.ended = false
	p.mu.Unlock()
	p.openLocalPorts()
	go proxy.Serve(listener, p.route)
	return throughProxy(kept.With("TMPDIR", temporary).With("CHROME_CONFIG_HOME", temporary), listener.Addr())
}

func (o *observer) Blocked(path string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped.addWrite(path)
}

func (o *observer) Withheld(path string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped.reads = remember(o.stopped.reads, path)
}

func (o *observer) Listens(address netip.AddrPort) {
	if o.Box.Shared != nil {
		o.boundary.ports.add((*Program)(o), address)
	}
}

func (o *observer) Ended() {
	o.mu.Lock()
	o.ended = true
	if !o.awaited {
		o.cancel()
	}
	o.mu.Unlock()
	if o.Box.Shared != nil {
		o.boundary.ports.drop((*Program)(o))
	}
}
