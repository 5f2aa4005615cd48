// Package daemon keeps one server running for each data folder, and connects clients to it.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"agentls/internal/base/environ"
)

// Config is what a daemon runs with.
type Config struct {
	Env   environ.Env
	Build Build
	// Open opens the backend. It is called once no other daemon can have one open.
	Open func() (Backend, error)
	// Ready is called once clients can connect.
	Ready func()
	// IdleExit is how long the daemon stays with no client, no turn and no page.
	IdleExit time.Duration
}

// handoverDelay lets clients hear the end of the last turn before an outdated daemon leaves.
const handoverDelay = 2 * time.Second

// daemon's fields belong to the goroutine of its loop.
type daemon struct {
	Config
	dir     dataDir
	backend Backend
	status  Status

	arrivals   chan caller
	departures chan link
	idle       chan struct{}
	done       chan struct{}

	clients map[link]context.CancelCauseFunc
	// outdated is set once a newer binary has been kept waiting by a turn.
	outdated bool
}

func newDaemon(config Config) *daemon {
	return &daemon{
		Config: config, dir: dataDirOf(config.Env), clients: map[link]context.CancelCauseFunc{},
		arrivals: make(chan caller), departures: make(chan link),
		idle: make(chan struct{}, 1), done: make(chan struct{}),
	}
}

// Run is the daemon. It returns when ctx ends, when it is stopped, replaced or long idle.
func Run(ctx context.Context, config Config) error {
	d := newDaemon(config)
	unlock, err := d.dir.lock(daemonLock, timeout/2) // The one before may still be leaving.
	if err != nil {
		return err
	}
	defer unlock()
	leave, err := d.dir.announce()
	if err != nil {
		return err
	}
	defer leave()
	if d.backend, err = d.Open(); err != nil {
		return err
	}
	defer d.backend.Close()
	listeners, err := d.dir.listen(d.Env)
	if err != nil {
		return err
	}
	d.status = Status{Running: true, PID: os.Getpid(), Version: d.Build.Version, StartedAt: time.Now()}
	d.status.Socket = listeners[0].Addr().String()
	d.backend.OnIdle(func() {
		select {
		case d.idle <- struct{}{}:
		default:
		}
	})
	for _, listener := range listeners {
		go d.accept(listener)
	}
	slog.Info("daemon started", "version", d.Build.Version)
	d.Ready()
	slog.Info("daemon stopping", "why", d.loop(ctx))
	closeAll(listeners)
	close(d.done)
	d.dismiss(errors.New("the daemon was stopped"))
	return nil
}

// loop returns why the daemon is to end.
func (d *daemon) loop(ctx context.Context) string {
	for {
		var expired <-chan time.Time
		if delay, ok := d.timeToLeave(); ok {
			expired = time.After(delay)
		}
		select {
		case <-ctx.Done():
			return "signalled"
		case <-d.idle:
		case client := <-d.departures:
			delete(d.clients, client)
		case <-expired:
			if d.retire() {
				return "idle"
			}
		case c := <-d.arrivals:
			if why := d.answer(c); why != "" {
				return why
			}
		}
	}
}

// needed tells whether ending would cut work off, or a person who is away from this machine.
func (d *daemon) needed() bool { return d.backend.Busy() || d.backend.PageURL() != "" }

func (d *daemon) timeToLeave() (time.Duration, bool) {
	if d.outdated {
		return min(handoverDelay, d.IdleExit), !d.needed()
	}
	return d.IdleExit, len(d.clients) == 0 && !d.needed()
}

// retire disconnects the clients unless the daemon is needed, and tells whether it may end.
// If a client starts a turn or the page at that moment, the daemon stays and the clients reconnect.
func (d *daemon) retire() bool {
	if d.needed() {
		return false
	}
	d.dismiss(errors.New("the daemon made way for a newer version; connect again"))
	return !d.needed()
}

func (d *daemon) dismiss(why error) {
	for _, cancel := range d.clients {
		cancel(why)
	}
	for len(d.clients) > 0 {
		delete(d.clients, <-d.departures)
	}
}

// answer greets a caller, and returns a reason if that ends the daemon.
func (d *daemon) answer(c caller) (end string) {
	reply := greeting{Status: d.status}
	reply.Status.Clients = len(d.clients)
	reply.Status.Busy = d.backend.Busy()
	reply.Status.Page = d.backend.PageURL()
	switch c.hello.Purpose {
	case toServe:
		if d.yieldsTo(c) {
			d.outdated = true
			reply.Leaving = d.retire()
		}
		if !reply.Leaving {
			d.admit(c, reply)
			return ""
		}
		end = "replaced by " + c.hello.Build.Version
	case toStop:
		if c.fromAgent {
			reply.Refusal = "a command that an agent started may not stop the daemon; " +
				"run this in a terminal of your own"
		} else {
			end = "asked to"
		}
	case toStatus:
	default:
		reply.Refusal = "the running daemon is too old for this; run `agentls daemon stop` and try again"
	}
	_ = c.send(reply) // It fits the socket's buffer, so this does not block.
	_ = c.Close()
	return end
}

func (d *daemon) yieldsTo(c caller) bool { return c.hello.Build.newerThan(d.Build) && !c.fromAgent }

func (d *daemon) admit(c caller, reply greeting) {
	peer := c.hello.peer()
	peer.Lineage, peer.FromAgent, peer.Newer = c.lineage, c.fromAgent, d.yieldsTo(c)
	ctx, cancel := context.WithCancelCause(context.Background())
	d.clients[c.link] = cancel
	go func() {
		defer func() { d.departures <- c.link }()
		defer cancel(nil)
		_ = c.send(reply) // If this fails, so does Serve's first read.
		conn := &served{link: c.link}
		err := serve(ctx, d.backend, conn, peer)
		conn.finish(cmp.Or(context.Cause(ctx), err))
	}()
}
