//go:build linux

package main

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentls/internal/scripted"
)

// pasteGap separates text from Enter, which some programs would take for part of a paste.
const pasteGap = 400 * time.Millisecond

func (t *trial) answer(request scripted.Request) scripted.Reply {
	script := t.script.Load()
	if script == nil {
		return scripted.Fail(http.StatusBadRequest, "no prompt was sent")
	}
	reply := (*script)(request)
	reply.Usage = scripted.Usage{Input: 1000, Output: 10} // Too few for any program to compact its history.
	return reply
}

// prompt starts a turn that script answers, and returns once the model has been asked.
func (t *trial) prompt(script scripted.Script) error {
	t.turns++
	asked := make(chan bool, 1)
	first := sync.OnceFunc(func() { asked <- true })
	t.script.Store(new(scripted.Script(func(request scripted.Request) scripted.Reply {
		first()
		return script(request)
	})))
	text := fmt.Sprintf("Do task %d", t.turns)
	t.term.press(text)
	if err := t.term.awaitText(text); err != nil {
		return err
	}
	time.Sleep(pasteGap)
	t.term.press("\r")
	if !t.waitFor(asked, patience) {
		return errors.New("the prompt did not reach the model")
	}
	return nil
}

// waitFor reports whether the event came in time.
func (t *trial) waitFor(event chan bool, limit time.Duration) bool {
	defer time.AfterFunc(limit, func() { event <- false }).Stop()
	return standBy(t.term, event)
}

// ending is the end of a turn's last reply.
type ending struct {
	words string
	shown chan struct{}
}

func (t *trial) nextEnding() ending {
	return ending{fmt.Sprintf("Finished%03d", t.turns+1), make(chan struct{})}
}

// say sends the words, and then dots until they show: Crush drops updates while it lags.
func (e ending) say(yield func(string) bool) {
	for more := yield(e.words + "\n\n"); more; more = yield(".") {
		select {
		case <-e.shown:
			return
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// finish waits until the turn's last words show and the program has calmed down.
func (t *trial) finish(e ending) error {
	err := t.term.awaitText(e.words)
	close(e.shown)
	if err == nil {
		t.tree.settle(5 * time.Second)
	}
	return err
}
