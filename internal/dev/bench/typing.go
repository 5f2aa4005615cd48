//go:build linux

package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"agentls/internal/dev/bench/report"
)

// dropLimit is how long after a round its keys may still show.
const dropLimit = 5 * time.Second

// cost is what the program used while keys were being sent.
type cost struct {
	elapsed, cpu time.Duration
	bytes        int64
	mebibytes    float64
}

// typing measures some rounds of keys in whatever state the program is in.
func (t *trial) typing() (report.Figures, error) {
	var (
		latencies []time.Duration
		dropped   int
		used      cost
	)
	for range rounds {
		t.round++
		r := newRound(t.round)
		if err := t.play(r, &used); err != nil {
			return nil, err
		}
		latencies = append(latencies, r.latencies()...)
		dropped += r.missing()
	}
	if len(latencies) == 0 {
		return nil, errors.New("typing did not show")
	}
	figures := report.Spread(latencies)
	figures[report.Dropped] = float64(dropped)
	figures[report.CPU] = 100 * used.cpu.Seconds() / used.elapsed.Seconds()
	figures[report.Memory] = used.mebibytes
	figures[report.BytesPerKey] = float64(used.bytes) / (rounds * keysPerRound)
	return figures, nil
}

func (t *trial) play(r *round, used *cost) error {
	t.term.catchUp()
	t.term.watch = r.observe
	t.send(r, used)
	err := t.term.await(dropLimit, func() bool { return r.missing() == 0 })
	t.term.watch = nil
	if err != nil && !errors.Is(err, errTimeout) {
		return err
	}
	used.mebibytes = max(used.mebibytes, t.tree.mebibytes())
	return t.clearLine(r.text[:unscored])
}

func (t *trial) send(r *round, used *cost) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	cpu, written, began := t.tree.cpu(), t.term.written.Load(), time.Now()
	for i := range len(r.text) {
		r.sent = append(r.sent, time.Now())
		t.term.press(r.text[i : i+1])
		standBy(t.term, time.After(time.Until(began.Add(time.Duration(i+1)*keyInterval))))
	}
	used.elapsed += time.Since(began)
	used.cpu += t.tree.cpu() - cpu
	used.bytes += t.term.written.Load() - written
}

// clearLine empties the composer, which holds text.
func (t *trial) clearLine(text string) error {
	t.term.press(t.program.clear)
	if err := t.term.await(patience, func() bool { return !t.term.shows(text) }); err != nil {
		return fmt.Errorf("the line was not cleared: %w", err)
	}
	return nil
}
