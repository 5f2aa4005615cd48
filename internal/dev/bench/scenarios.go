//go:build linux

package main

import (
	"errors"
	"time"

	"agentls/internal/dev/bench/report"
	"agentls/internal/dev/scripted"
)

const (
	shortHistory, longHistory = 80, 800
	starts                    = 5
	restDelay, restTime       = 2 * time.Second, 5 * time.Second
	// streamLength outlasts the typing, so that every program gets the same text. For
	// one that falls behind, the stream goes on until the typing is over.
	streamLength = 9500 * time.Millisecond
)

type scenario struct {
	name string
	// calls is the number of read calls that the history holds by then.
	calls   int
	measure func(*trial) (report.Figures, error)
	// firstRound gives the scenario keys of its own, whichever others run.
	firstRound int
}

func scenarios() []scenario {
	all := []scenario{
		{name: report.Start, measure: (*trial).starting},
		{name: report.Idle, measure: (*trial).typing},
		{name: report.Steps80, calls: shortHistory, measure: (*trial).stepping},
		{name: report.History80, calls: shortHistory, measure: (*trial).typing},
		{name: report.Rest, calls: shortHistory, measure: (*trial).resting},
		{name: report.Stream, calls: shortHistory, measure: steady.measure},
		{name: report.Bursts, calls: shortHistory, measure: bursts.measure},
		{name: report.Contended, calls: shortHistory, measure: (*trial).contended},
		{name: report.Approval, calls: shortHistory, measure: (*trial).approval},
		{name: report.Question, calls: shortHistory, measure: (*trial).question},
		{name: report.Steps800, calls: longHistory, measure: (*trial).stepping},
		{name: report.History800, calls: longHistory, measure: (*trial).typing},
		{name: report.Stream800, calls: longHistory, measure: steady.measure},
	}
	for i := range all {
		all[i].firstRound = i * rounds
	}
	return all
}

// starting times starts with nothing running. The very first, which sets the program up, is over by now.
func (t *trial) starting() (report.Figures, error) {
	times := make([]time.Duration, starts)
	for i := range times {
		var err error
		if times[i], err = t.launch(); err != nil {
			return nil, err
		}
	}
	return report.Spread(times), t.ready()
}

func (t *trial) stepping() (report.Figures, error) {
	return report.Spread(t.steps[len(t.steps)-timedSteps:]), nil
}

func (t *trial) resting() (report.Figures, error) {
	time.Sleep(restDelay)
	cpu, before := t.tree.cpu(), t.tree.runs()
	time.Sleep(restTime)
	var wakeUps uint64
	for thread, runs := range t.tree.runs() {
		wakeUps += runs - before[thread]
	}
	figures := report.Figures{
		report.CPU:     100 * (t.tree.cpu() - cpu).Seconds() / restTime.Seconds(),
		report.WakeUps: float64(wakeUps) / restTime.Seconds(),
		report.Memory:  t.tree.mebibytes(),
	}
	// A program that has died rests well too.
	t.term.press(probe)
	if err := t.term.awaitText(probe); err != nil {
		return nil, err
	}
	return figures, t.clearLine(probe)
}

// rhythm is how a reply arrives: so many chunks at once, then a pause.
type rhythm struct {
	chunks int
	pause  time.Duration
}

var (
	steady = rhythm{1, time.Second / 60}
	bursts = rhythm{18, 300 * time.Millisecond}
)

func (r rhythm) measure(t *trial) (report.Figures, error) {
	typed := make(chan struct{})
	end := t.nextEnding()
	err := t.prompt(func(scripted.Request) scripted.Reply {
		return scripted.Reply{Pieces: r.stream(typed, end)}
	})
	var figures report.Figures
	if err == nil {
		time.Sleep(300 * time.Millisecond)
		figures, err = t.typing()
	}
	if err == nil && !t.term.shows(refrain) {
		err = errors.New("the reply did not show while it streamed")
	}
	close(typed)
	if err != nil {
		return nil, err
	}
	lag, err := t.finish(end)
	figures[report.Lag] = lag.Seconds() * 1000
	return figures, err
}

func (t *trial) contended() (report.Figures, error) {
	release, err := t.tree.contend()
	if err != nil {
		return nil, err
	}
	defer release()
	return steady.measure(t)
}

func (t *trial) approval() (report.Figures, error) {
	return t.waiting(scripted.Use("write", scripted.Args{"path": "new.go", "content": source(0)}))
}

func (t *trial) question() (report.Figures, error) {
	args := scripted.Args{"question": "Which design?", "choices": []string{"This", "That"}}
	return t.waiting(scripted.Use("request_user_input", args))
}

// waiting measures typing while a call waits in agentls's dock, and then stops the turn.
func (t *trial) waiting(call scripted.Reply) (report.Figures, error) {
	const sign = "Waiting for you"
	if err := t.prompt(scripted.List(call)); err != nil {
		return nil, err
	}
	if err := t.term.awaitText(sign); err != nil {
		return nil, err
	}
	figures, err := t.typing()
	if err != nil {
		return nil, err
	}
	if !t.term.shows(sign) {
		return nil, errors.New("typing answered the call")
	}
	t.term.press("\x1b")
	return figures, t.term.await(patience, func() bool { return !t.term.shows(sign) })
}
