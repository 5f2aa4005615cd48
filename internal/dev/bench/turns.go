//go:build linux

package main

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentls/internal/dev/scripted"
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
	sent  chan time.Time
	shown chan struct{}
}

func (t *trial) nextEnding() ending {
	return ending{fmt.Sprintf("Finished%03d", t.turns+1), make(chan time.Time, 1), make(chan struct{})}
}

// say sends the words, and then ever rarer dots until they show: Crush drops updates while it lags.
func (e ending) say(yield func(string) bool) {
	select {
	case e.sent <- time.Now():
	default: // The request was repeated.
	}
	for piece, pause := e.words+"\n\n", time.Second; yield(piece); piece, pause = ".", pause*3/2 {
		select {
		case <-e.shown:
			return
		case <-time.After(pause):
		}
	}
}

// finish waits until the turn's last words show and the program has calmed down.
// It returns how long the words took to show.
func (t *trial) finish(e ending) (time.Duration, error) {
	shown := t.term.watchFor(e.words)
	err := t.term.await(4*patience, func() bool { return !shown.IsZero() })
	close(e.shown)
	if err != nil {
		return 0, fmt.Errorf("the end of the reply never showed: %w", err)
	}
	t.tree.settle(5 * time.Second)
	return shown.Sub(<-e.sent), nil
}
