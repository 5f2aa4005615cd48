//go:build linux

package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"agentls/internal/dev/bench/report"
	"agentls/internal/dev/scripted"
)

// patience is how long a program may take over what should be quick.
const patience = 30 * time.Second

// trial takes one program through the scenarios, in one process and one conversation.
type trial struct {
	program   program
	site      site
	setup     setup
	model     *scripted.Server
	callLimit time.Duration
	tree      tree
	term      *terminal

	// script answers the turn that is running.
	script       atomic.Pointer[scripted.Script]
	turns, round int
	// calls counts the read calls in the history.
	calls int
	// steps holds, for each step of the last turn of reading, the time from the model's reply to the next request.
	steps []time.Duration
	// readErr is set once a turn of read calls has failed.
	readErr error
}

// newTrial sets a program up with a model of its own, which the caller must close.
func (o options) newTrial(p program) (_ *trial, err error) {
	t := &trial{program: p, callLimit: o.callLimit}
	script := scripted.WithAsides("Benchmark", t.answer)
	t.model, err = scripted.Start(scripted.Config{Script: script, Models: []string{modelID}, Forget: true})
	if err != nil {
		return nil, err
	}
	root := filepath.Join(os.Getenv(scratchVariable), p.name)
	t.site = site{root: root, url: t.model.URL, agentls: o.agentls, peers: o.peers}
	t.setup = p.setup(t.site)
	if _, err := os.Stat(t.setup.command[0]); err != nil {
		return nil, fmt.Errorf("%w; `make bench` installs it", err)
	}
	return t, t.site.prepare(t.setup.files)
}

func (o options) try(p program) (report.Program, error) {
	result := report.Program{Name: p.name, Outcomes: map[string]report.Outcome{}}
	t, err := o.newTrial(p)
	if err != nil {
		return result, err
	}
	defer t.model.Close()
	defer t.stop()
	result.Version = t.version()
	for _, s := range o.scenarios {
		if p.name != report.Floor || s.name == report.Idle {
			result.Outcomes[s.name] = t.attempt(s)
			log.Printf("%-8s %-11s %v", p.name, s.name, result.Outcomes[s.name])
		}
	}
	return result, nil
}

func (t *trial) attempt(s scenario) report.Outcome {
	if reason := t.program.unable[s.name]; reason != "" {
		return report.Outcome{Unable: reason}
	}
	figures, err := t.perform(s)
	if err == nil {
		return report.Outcome{Figures: figures}
	}
	if t.term != nil {
		log.Printf("%s failed at %s, showing:\n%s", t.program.name, s.name, strings.TrimSpace(t.term.emulator.String()))
	}
	t.stop() // Its state is unknown, so the next scenario starts it afresh.
	return report.Outcome{Failed: err.Error()}
}

func (t *trial) perform(s scenario) (report.Figures, error) {
	if t.readErr != nil && s.calls >= longHistory {
		return nil, t.readErr
	}
	if t.term == nil {
		if _, err := t.launch(); err != nil {
			return nil, err
		}
		if err := t.ready(); err != nil {
			return nil, err
		}
	}
	if err := t.readUpTo(s.calls); err != nil {
		t.readErr = err
		return nil, err
	}
	t.round = s.firstRound
	return s.measure(t)
}

func (t *trial) command(args ...string) *exec.Cmd {
	cmd := exec.Command(t.setup.command[0], append(t.setup.command[1:], args...)...)
	cmd.Dir = t.site.path("project")
	cmd.Env = append(t.site.env(), t.setup.env...)
	return cmd
}

// version returns the last word of what the program prints for --version.
func (t *trial) version() string {
	if t.program.name == report.Floor {
		return ""
	}
	text, _ := t.command("--version").Output() // reap takes the exit status.
	line := strings.TrimSpace(string(text))
	return strings.TrimPrefix(line[strings.LastIndex(line, " ")+1:], "v")
}

// probe is a key that no program shows by itself.
const probe = "ž"

// launch starts the program, and returns how long it took until typing showed.
// Some programs discard early keys, so the probe is repeated, ever more slowly.
func (t *trial) launch() (time.Duration, error) {
	t.stop()
	term, err := startTerminal(t.command())
	if err != nil {
		return 0, err
	}
	t.term = term
	shown := term.watchFor(probe)
	for err = errTimeout; errors.Is(err, errTimeout) && time.Since(term.started) < 2*patience; {
		term.press(probe)
		err = term.await(max(5*time.Millisecond, time.Since(term.started)/25), func() bool { return !shown.IsZero() })
	}
	if err != nil {
		return 0, fmt.Errorf("typing never showed: %w", err)
	}
	return shown.Sub(term.started), nil
}

// ready lets a program that has been launched finish starting.
func (t *trial) ready() error {
	_ = t.term.await(time.Second, func() bool { return false }) // It may have more to ask the terminal.
	t.tree.settle(patience)
	return t.clearLine(probe)
}

func (t *trial) stop() {
	t.tree.stop()
	if t.term != nil {
		t.term.close()
	}
	t.term = nil
	t.calls = 0
}
