package acp

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

const (
	stamps = 300
	// stampPause is longer than the time in which a session gathers appends.
	stampPause = 50 * time.Millisecond
)

// BenchmarkUpdate times an update from before the agent's process writes it until a subscriber has it.
func BenchmarkUpdate(b *testing.B) {
	r := newFakeRig(b, "")
	var times []time.Duration
	for b.Loop() {
		w, seen := r.open(), 0
		w.send("stamps")
		w.await("every update", func() bool {
			now := time.Now()
			for _, stamp := range strings.Fields(textOf(w.view.Items, state.ItemAssistant))[seen:] {
				written, err := strconv.ParseInt(stamp, 10, 64)
				require.NoError(b, err)
				times, seen = append(times, now.Sub(time.Unix(0, written))), seen+1
			}
			return seen == stamps
		})
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}

func BenchmarkFiftySessions(b *testing.B) {
	r, pids := newFakeRig(b, ""), map[string]bool{}
	for b.Loop() {
		var windows []*window
		for range 50 {
			w := r.open()
			w.send("pid")
			windows = append(windows, w)
		}
		for _, w := range windows {
			pids[textOf(w.finish())] = true
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(pids)), "processes")
	assert.Len(b, pids, 1)
}
