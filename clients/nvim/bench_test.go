package nvim_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

func BenchmarkStart(b *testing.B) {
	bed := testbed.New(b)
	sourcing := regexp.MustCompile(`([\d.]+) +[\d.]+: sourcing .*plugin/agentls.lua`)
	var times []float64
	for i := range 21 {
		log := filepath.Join(bed.Root, fmt.Sprint("start", i))
		start(b, bed, "--startuptime", log).quit()
		found := sourcing.FindStringSubmatch(bed.Read(log))
		require.NotNil(b, found)
		ms, err := strconv.ParseFloat(found[1], 64)
		require.NoError(b, err)
		times = append(times, ms)
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "median-ms")
	assert.Less(b, times[len(times)/2], 1.0, "milliseconds added to Neovim's start")
}

func BenchmarkUpdate(b *testing.B) {
	for _, items := range []int{0, 2400} {
		b.Run(fmt.Sprint(items, "-items"), func(b *testing.B) {
			bed := testbed.New(b)
			bed.Model(scripted.List())
			n := start(b, bed)
			n.open()
			ms := n.lua(fmt.Sprintf("dofile(%q)(%d)", testdata("bench.lua"), items)).(map[string]any)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms["apply"].(float64), "apply-p95-ms")
			b.ReportMetric(ms["redraw"].(float64), "with-redraw-p95-ms")
			b.ReportMetric(ms["toggle"].(float64), "hide-and-show-ms")
			assert.Less(b, ms["apply"], 2.0, "milliseconds to apply an update, at p95")
		})
	}
}

func BenchmarkTasks(b *testing.B) {
	for _, count := range []int{1, 50} {
		b.Run(fmt.Sprint(count, "-running"), func(b *testing.B) {
			bed := testbed.New(b)
			bed.Model(func(scripted.Request) scripted.Reply {
				return scripted.Reply{Text: "working", Gate: scripted.NewGate()}
			})
			other := bed.Editor()
			for i := range count {
				other.NewSession(api.NewParams{}).Send(fmt.Sprint("task ", i))
			}
			n := start(b, bed)
			ms := n.lua(fmt.Sprintf("dofile(%q)(%d)", testdata("bench_tasks.lua"), count)).(map[string]any)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms["open"].(float64), "open-median-ms")
			b.ReportMetric(ms["refresh"].(float64), "refresh-median-ms")
			assert.Less(b, ms["open"], 50.0, "milliseconds to open the list")
		})
	}
}
