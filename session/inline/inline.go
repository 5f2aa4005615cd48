// Package inline suggests the text at an editor's cursor, with a fill-in-the-middle model and outside any session.
package inline

import (
	"context"
	"slices"
	"time"

	"agentls/internal/base/bug"
	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/config"
	"agentls/session/workspace"
)

const (
	// grace is how long a request to the model goes on after its asker has left. The person has often typed
	// what it is about to say, and fast typing then costs a few requests a second and not one for each key.
	grace = 250 * time.Millisecond
	// maxKept is how many suggestions are remembered.
	maxKept = 16
)

// Host is what a Completer needs from above.
type Host struct {
	// Env is the editor's.
	Env    environ.Env
	Hub    *workspace.Hub
	Folder func(dir string) (config.Folder, error)
	Open   Opener
	// Warn shows the person a line.
	Warn func(message string)
}

// Request is a cursor in a document.
type Request struct {
	// Path is empty for a document that is no file.
	Path, Text string
	Cursor     int
}

// Suggestion is text for the cursor, with LF endings. The zero value is none.
type Suggestion struct {
	Text string
	// Replaces counts the bytes after the cursor that give way to it.
	Replaces int
}

// Completer serves one editor. It has one request at the model at a time, and the latest state wins.
type Completer struct {
	host Host
	// life ends when the editor leaves.
	life    context.Context
	folders guarded.Value[[]*folder]
	// turn is held from a request's start at the model to its end. It guards the folders' lines.
	turn  chan struct{}
	state guarded.Value[progress]
}

type progress struct {
	// wanted is the latest request, or nil once its asker has stopped waiting. supersede ends that wait.
	wanted    *Request
	supersede context.CancelFunc
	// asked is the place of the latest request to the model, and abort ends that request.
	asked place
	abort context.CancelFunc
	kept  []kept // The newest is first.
}

// New returns a completer with no folders. It reads nothing yet.
func New(life context.Context, host Host) *Completer {
	c := &Completer{host: host, life: life, turn: make(chan struct{}, 1)}
	c.state.With(func(p *progress) { p.supersede, p.abort = func() {}, func() {} })
	return c
}

// Begin makes a request the latest, and returns the function that waits for its suggestion. That fails only with
// context.Canceled, once ctx has ended or a later request has begun. Any other fault goes to Host.Warn.
func (c *Completer) Begin(ctx context.Context, request Request) (wait func() (Suggestion, error)) {
	ctx, cancel := context.WithCancel(ctx)
	c.state.With(func(p *progress) {
		p.supersede()
		p.wanted, p.supersede = &request, cancel
	})
	return func() (Suggestion, error) {
		defer cancel()
		defer c.leave(&request)
		suggestion := c.complete(ctx, request)
		return suggestion, ctx.Err()
	}
}

// leave ends the request at the model after its grace, unless the very same thing has been asked again by then.
func (c *Completer) leave(request *Request) {
	c.state.With(func(p *progress) {
		if p.wanted == request {
			p.wanted = nil
		}
		asked, abort := p.asked, p.abort
		time.AfterFunc(grace, func() {
			wanted := guarded.Get(&c.state, func(p *progress) *Request { return p.wanted })
			if wanted == nil || placeOf(*wanted) != asked {
				abort()
			}
		})
	})
}

func (c *Completer) complete(ctx context.Context, request Request) Suggestion {
	f := c.folderOf(request.Path)
	if f == nil || len(request.Text) > workspace.MaxFileSize {
		return Suggestion{}
	}
	rules := f.current()
	defer f.readAhead()
	if rules.err == nil && !rules.admit(request.Path) {
		return Suggestion{}
	}
	if suggestion, known := c.recall(rules, request); known {
		return suggestion
	}
	if !c.takeTurn(ctx, request) {
		return Suggestion{}
	}
	// The request that held the turn may have brought the answer.
	if suggestion, known := c.recall(rules, request); known || ctx.Err() != nil {
		<-c.turn
		return suggestion
	}
	c.ask(ctx, f, rules, request)
	suggestion, _ := c.recall(rules, request)
	return suggestion
}

// takeTurn waits for the request at the model. It ends that one at once if its answer cannot serve here.
func (c *Completer) takeTurn(ctx context.Context, request Request) bool {
	c.state.With(func(p *progress) {
		if _, _, follows := p.asked.since(request); !follows && ctx.Err() == nil {
			p.abort()
		}
	})
	select {
	case c.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// ask has the model's answer kept, and gives up the turn when that is done. It waits no longer than ctx lasts.
func (c *Completer) ask(ctx context.Context, f *folder, rules *rules, request Request) {
	here := placeOf(request)
	flight, abort := context.WithCancel(c.life)
	c.state.With(func(p *progress) { p.asked, p.abort = here, abort })
	go func() {
		defer func() { <-c.turn }()
		defer abort()
		_ = bug.Contain("an inline completion", func() {
			if text, answered := f.line.fill(flight, c, rules, request); answered {
				c.keep(kept{place: here, model: rules.model(), text: text})
			}
		})
	}()
	select {
	case <-flight.Done():
	case <-ctx.Done():
	}
}

func (c *Completer) keep(suggestion kept) {
	c.state.With(func(p *progress) { p.kept = slices.Insert(p.kept[:min(len(p.kept), maxKept-1)], 0, suggestion) })
}

// recall returns what is left of a suggestion that the person types along.
func (c *Completer) recall(rules *rules, request Request) (suggestion Suggestion, known bool) {
	c.state.With(func(p *progress) {
		for i := 0; i < len(p.kept) && !known && rules.err == nil; i++ {
			if p.kept[i].model == rules.model() {
				suggestion, known = p.kept[i].rest(request)
			}
		}
	})
	return suggestion, known
}
