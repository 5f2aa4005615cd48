package conn

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"agentls/server/api"
)

const (
	// eventBuffer is how far the receiver may lag before the server is made to wait.
	eventBuffer = 256
	// closeGrace is how long Close waits for the last answers.
	closeGrace = 2 * time.Second
)

// Client is a connection to a server that outlasts the server's restarts.
type Client struct {
	options Options
	cwd     string
	dial    func(context.Context) (transport, error)
	events  chan Event
	wake    chan struct{} // Has a value when the queue may have grown.
	stop    context.CancelFunc
	stopped <-chan struct{}
	done    chan struct{}
	// unanswered counts the callbacks of Go that have not yet run.
	unanswered atomic.Int64
	onPanic    atomic.Pointer[func()]

	mu    sync.Mutex
	queue []*request

	// Owned by the goroutine that receives events.
	composer *Composer
	draftSeq int64

	// Owned by run.
	link      *link
	sessionID string
	itemLimit int
	wasUp     bool // A server has answered initialize.
}

// Start starts the server in the background; calls wait for it. The error is about
// the options alone.
func Start(options Options) (*Client, error) {
	launch, cwd, err := options.resolve()
	if err != nil {
		return nil, err
	}
	return start(options, cwd, launch.start), nil
}

// StartInteractive is Start for a client that will read keys. It waits for a server
// only when it is the person's own command: that may ask for a password on this
// terminal, as ssh does, and no key of it must reach the draft.
func StartInteractive(options Options) (*Client, error) {
	client, err := Start(options)
	if err != nil || options.Server == "" {
		return client, err
	}
	if _, err := Call(context.Background(), client, api.SessionList, api.ListParams{Limit: 1}); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func start(options Options, cwd string, dial func(context.Context) (transport, error)) *Client {
	ctx, stop := context.WithCancel(context.Background())
	c := &Client{
		options: options, cwd: cwd, dial: dial, stop: stop, stopped: ctx.Done(),
		events: make(chan Event, eventBuffer), wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	c.composer = &Composer{client: c}
	go c.run(ctx)
	return c
}

// Cwd returns the working folder, as the server's methods take it.
func (c *Client) Cwd() string { return c.cwd }

// Composer returns the last Attached's composer. Before the first, it returns one that holds all input.
// It belongs to the goroutine that receives events.
func (c *Client) Composer() *Composer { return c.composer }

// Events returns the client's events. One goroutine must receive them once it has
// used Open or Go.
func (c *Client) Events() <-chan Event { return c.events }

// OnPanic sets what runs before a panic on one of the client's own goroutines ends the program.
func (c *Client) OnPanic(cleanUp func()) { c.onPanic.Store(&cleanUp) }

// guard is deferred by each of those goroutines.
func (c *Client) guard() {
	if cleanUp := c.onPanic.Load(); cleanUp != nil {
		if cause := recover(); cause != nil {
			(*cleanUp)()
			panic(cause)
		}
	}
}

// Close flushes the draft, waits briefly for outstanding answers, whose callbacks it
// runs, and ends the server's process. It belongs to the goroutine that receives events.
func (c *Client) Close() {
	c.composer.Flush()
	c.awaitAnswers()
	c.stop()
	<-c.done
}

func (c *Client) awaitAnswers() {
	deadline := time.NewTimer(closeGrace)
	defer deadline.Stop()
	for c.unanswered.Load() > 0 {
		select {
		case event := <-c.events:
			if callback, ok := event.(Callback); ok {
				callback()
			}
		case <-deadline.C:
			return
		case <-c.done:
			return
		}
	}
}

func (c *Client) emit(event Event) {
	select {
	case c.events <- event:
	case <-c.stopped:
	}
}
