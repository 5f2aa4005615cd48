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

const (
	// pasteGap separates text from Enter, which some programs would take for part of a paste.
	pasteGap = 400 * time.Millisecond
	// closingPause lets a program that lags catch up before a turn's last words, which Crush would lose.
	closingPause = 500 * time.Millisecond
)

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

// closing is the text that ends the current turn.
func (t *trial) closing() string { return fmt.Sprintf("Finished%03d", t.turns) }

// finish waits until the turn's last words show and the program has calmed down.
func (t *trial) finish() error {
	if err := t.term.awaitText(t.closing()); err != nil {
		return err
	}
	t.tree.settle(5 * time.Second)
	return nil
}
