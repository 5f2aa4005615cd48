//go:build unix

package tui_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// BenchmarkFiftyTasks types beside one task that streams and then beside 50, and opens their view.
// The targets are a ratio near 1, and under 50 ms from Enter to the rows.
func BenchmarkFiftyTasks(b *testing.B) {
	bed := testbed.New(b)
	streaming := make(chan struct{}, 50)
	bed.Model(func(scripted.Request) scripted.Reply {
		streaming <- struct{}{}
		return scripted.Reply{Pieces: func(yield func(string) bool) {
			for yield("word ") {
				time.Sleep(time.Second / 30)
			}
		}}
	})
	w := chat(b, bed)
	start := func(tasks int) {
		for i := range tasks {
			w.press(fmt.Sprint("&task ", i), enter)
			select {
			case <-streaming:
			case <-time.After(testbed.Patience):
				require.FailNow(b, "the task did not start", w.text())
			}
		}
	}
	start(1)
	besideOne := typing(w)
	start(49)
	besideFifty := typing(w)

	var opens []time.Duration
	for range 21 {
		w.press("/tasks")
		w.await("Show all that runs")
		opens = append(opens, w.timeTo(enter, "50 running"))
		w.press("q")
		w.awaitIdle(" mode")
	}
	ms := func(times []time.Duration, percentile int) float64 {
		return slices.Sorted(slices.Values(times))[(len(times)-1)*percentile/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(opens, 50), "open-ms")
	b.ReportMetric(ms(opens, 100), "open-worst-ms")
	b.ReportMetric(ms(besideFifty, 50), "key-ms")
	b.ReportMetric(ms(besideFifty, 50)/ms(besideOne, 50), "key-50/1")
	b.ReportMetric(ms(besideFifty, 95)/ms(besideOne, 95), "key-p95-50/1")
}

// typing returns the time from each of some keys to its echo, at a fast typist's pace.
func typing(w *window) (times []time.Duration) {
	for range 6 {
		for range 50 {
			times = append(times, w.timeTo("Z", "Z"))
			time.Sleep(15 * time.Millisecond)
		}
		w.press(ctrlU)
		w.awaitIdle(" mode")
	}
	return times
}

// timeTo returns the time from a key until the program has written a text, and the terminal has taken that in.
func (w *window) timeTo(key, text string) time.Duration {
	from, began := len(w.bytes()), time.Now()
	w.press(key)
	w.until(text, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return strings.Contains(string(w.raw[from:]), text)
	})
	return time.Since(began)
}
