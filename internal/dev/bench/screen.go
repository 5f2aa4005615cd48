//go:build linux

package main

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const columns, rows = 160, 45

// output is what one read of the PTY returned, and when.
type output struct {
	at    time.Time
	bytes []byte
}

// screen emulates a terminal that honours synchronized updates.
type screen struct {
	emulator *vt.Emulator
	// withheld is set inside a synchronized update, when nothing new is visible.
	withheld bool
	// watch, if set, gets each visible state with the time of the read that completed it.
	watch func(text string, at time.Time)
}

// newScreen returns a screen that writes its answers to the program's queries to answers.
func newScreen(answers io.Writer) *screen {
	s := &screen{emulator: vt.NewEmulator(columns, rows)}
	s.emulator.SetScrollbackSize(1)
	track := func(on bool) func(ansi.Mode) {
		return func(mode ansi.Mode) {
			if mode == ansi.ModeSynchronizedOutput {
				s.withheld = on
			}
		}
	}
	s.emulator.SetCallbacks(vt.Callbacks{EnableMode: track(true), DisableMode: track(false)})
	go func() {
		_, _ = io.Copy(answers, s.emulator)
		_, _ = io.Copy(io.Discard, s.emulator) // The emulator blocks on an answer that no one takes.
	}()
	return s
}

func (s *screen) show(out output) {
	// One read may end an update and begin the next.
	for _, part := range bytes.SplitAfter(out.bytes, []byte(ansi.ResetModeSynchronizedOutput)) {
		_, _ = s.emulator.Write(part)
		if s.watch != nil && len(part) > 0 && !s.withheld {
			s.watch(s.emulator.String(), out.at)
		}
	}
}

// watchFor returns a time that is set when text first shows.
func (s *screen) watchFor(text string) *time.Time {
	shown := new(time.Time)
	check := func(screen string, at time.Time) {
		if strings.Contains(screen, text) {
			*shown = at
			s.watch = nil
		}
	}
	s.watch = check
	check(s.emulator.String(), time.Now())
	return shown
}

func (s *screen) close() { _ = s.emulator.InputPipe().(io.Closer).Close() }
