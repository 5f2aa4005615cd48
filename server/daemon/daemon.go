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
	// IdleExit is how long the daemon stays with no client and no turn.
	IdleExit time.Duration
}

// handoverDelay lets clients hear the end of the last turn before an outdated daemon leaves.
const handoverDelay = 2 * time.Second

// daemon's fields belong to the goroutine of its loop.
type daemon struct {
	Config
	place   place
	backend Backend
	status  Status

	arrivals   chan visitor
	departures chan link
	idle       chan struct{}
	done       chan struct{}

	clients map[link]context.CancelCauseFunc
	// outdated is set once a newer binary has been kept waiting by a turn.
	outdated bool
}

// Run is the daemon. It returns when ctx ends, when it is stopped, replaced or long idle.
func Run(ctx context.Context, config Config) error {
	d := &daemon{
		Config: config, place: placeOf(config.Env), clients: map[link]context.CancelCauseFunc{},
		arrivals: make(chan visitor), departures: make(chan link), idle: make(chan struct{}, 1), done: make(chan struct{}),
	}
	unlock, err := d.place.lock(daemonLock, patience/2) // The one before may still be leaving.
	if err != nil {
		return err
	}
	defer unlock()
	leave, err := d.place.host()
	if err != nil {
		return err
	}
	defer leave()
	if d.backend, err = d.Open(); err != nil {
		return err
	}
	defer d.backend.Close()
	listeners, err := d.place.listen(d.Env)
	if err != nil {
		return err
	}
	d.status = Status{Running: true, PID: os.Getpid(), Version: d.Build.Version, StartedAt: time.Now(), Socket: listeners[0].Addr().String()}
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
		case v := <-d.arrivals:
			if why := d.answer(v); why != "" {
				return why
			}
		}
	}
}

func (d *daemon) timeToLeave() (time.Duration, bool) {
	if d.outdated {
		return min(handoverDelay, d.IdleExit), !d.backend.Busy()
	}
	return d.IdleExit, len(d.clients) == 0 && !d.backend.Busy()
}

// retire sends the clients away unless a turn runs, and tells whether the daemon may end.
// One of them may start a turn just then; they reconnect, and the daemon stays.
func (d *daemon) retire() bool {
	if d.backend.Busy() {
		return false
	}
	d.dismiss(errors.New("the daemon made way for a newer version; connect again"))
	return !d.backend.Busy()
}

func (d *daemon) dismiss(why error) {
	for _, cancel := range d.clients {
		cancel(why)
	}
	for len(d.clients) > 0 {
		delete(d.clients, <-d.departures)
	}
}

// answer greets a visitor, and returns a reason if that ends the daemon.
func (d *daemon) answer(v visitor) (end string) {
	reply := greeting{Status: d.status}
	reply.Status.Clients, reply.Status.Busy = len(d.clients), d.backend.Busy()
	switch v.hello.Wish {
	case wishServe:
		if v.hello.Build.newerThan(d.Build) && !v.fromAgent {
			d.outdated, reply.Leaving = true, d.retire()
		}
		if !reply.Leaving {
			d.admit(v, reply)
			return ""
		}
		end = "replaced by " + v.hello.Build.Version
	case wishStop:
		if end = "asked to"; v.fromAgent {
			end, reply.Refusal = "", "a command that an agent started may not stop the daemon; run this in a terminal of your own"
		}
	case wishStatus:
	default:
		reply.Refusal = "the running daemon is too old for this; run `agentls daemon stop` and try again"
	}
	_ = v.send(reply) // It fits the socket's buffer, so this does not block.
	_ = v.Close()
	return end
}

func (d *daemon) admit(v visitor, reply greeting) {
	peer := v.hello.peer()
	peer.FromAgent = v.fromAgent
	ctx, cancel := context.WithCancelCause(context.Background())
	d.clients[v.link] = cancel
	go func() {
		defer func() { d.departures <- v.link }()
		defer cancel(nil)
		_ = v.send(reply) // If this fails, so does Serve's first read.
		conn := &served{link: v.link}
		err := serve(ctx, d.backend, conn, peer)
		conn.finish(cmp.Or(context.Cause(ctx), err))
	}()
}
