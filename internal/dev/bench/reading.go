//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agentls/internal/dev/scripted"
)

const (
	// timedSteps is how many steps of one call each end a turn of reading.
	timedSteps = 40
	// batch is how many calls a reply has on the way from the short history to the long
	// one. One at a time, the slower programs would need many minutes.
	batch = 20
)

// readUpTo has the program read files until its history holds this many calls.
func (t *trial) readUpTo(calls int) error {
	if t.calls >= calls {
		return nil
	}
	r := &reading{program: t.program, site: t.site, done: t.calls, goal: calls, ending: t.nextEnding()}
	r.over = make(chan bool, 2)
	if err := t.prompt(r.step); err != nil {
		return err
	}
	inTime := t.waitFor(r.over, t.callLimit)
	if err := r.outcome(t, inTime); err != nil {
		return err
	}
	_, err := t.finish(r.ending)
	return err
}

// reading is the model's side of a turn of read calls.
type reading struct {
	program program
	site    site
	ending  ending
	over    chan bool

	mu sync.Mutex
	// Files below done have been read, and the next asked ones are awaited.
	done, asked, goal int
	replied           time.Time
	steps             []time.Duration
	err               error
}

func (r *reading) outcome(t *trial, inTime bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.calls = r.done
	t.steps = r.steps
	if r.err == nil && !inTime {
		return fmt.Errorf("only %d of %d calls within %v", r.done, r.goal, t.callLimit)
	}
	return r.err
}

func (r *reading) step(request scripted.Request) scripted.Reply {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked > 0 {
		r.steps = append(r.steps, request.Received.Sub(r.replied))
		r.check(request.Messages[max(len(request.Messages)-r.asked, 0):])
	}
	r.done += r.asked
	r.asked = 0
	if r.err != nil || r.done == r.goal {
		select {
		case r.over <- true:
		default:
		}
		return scripted.Reply{Pieces: r.ending.say}
	}
	r.asked = 1
	if r.done >= shortHistory && r.done+batch <= r.goal-timedSteps {
		r.asked = batch
	}
	var reply scripted.Reply
	for i := range r.asked {
		reply.Calls = append(reply.Calls, r.program.read(r.site.path("project", fileName(r.done+i))))
	}
	time.Sleep(r.program.pause)
	r.replied = time.Now()
	return reply
}

// check makes sure that no program is quick by failing.
func (r *reading) check(results []scripted.Message) {
	for file := r.done; file < r.done+r.asked; file++ {
		holdsFile := func(m scripted.Message) bool { return strings.Contains(m.Text, lastLine(file)) }
		if !slices.ContainsFunc(results, holdsFile) {
			last := results[len(results)-1].Text
			r.err = fmt.Errorf("call %d did not return its file; the last result is %.200q", file+1, last)
		}
	}
}
