package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

// BenchmarkToolStep reports the median time from the model's decision to call read
// until the whole of its next request has arrived, early and late in a long turn.
func BenchmarkToolStep(b *testing.B) {
	const steps, window = 800, 50
	var early, late []time.Duration
	for b.Loop() {
		bed := testbed.New(b)
		bed.Write("file.txt", strings.Repeat("a line of source code, of about the usual length\n", 40))
		var decided time.Time
		gaps := make(chan time.Duration, steps+1)
		server := scripted.Serve(b, scripted.Config{Forget: true, Script: func(request scripted.Request) scripted.Reply {
			gaps <- request.Received.Sub(decided)
			decided = time.Now()
			if request.Index == steps {
				return scripted.Say("Done.")
			}
			return scripted.Use("read", scripted.Args{"path": "file.txt", "limit": 100 + request.Index}) // calls that repeat would ask
		}})
		bed.Configure(fmt.Sprintf("model = 'bench/m'\nproviders.bench.base_url = %q\n", server.URL))
		bed.Editor().NewSession(api.NewParams{}).Turn("read on")
		if len(gaps) != steps+1 {
			b.Fatalf("the turn ended after %d requests", len(gaps))
		}
		for step := range steps + 1 {
			switch gap := <-gaps; {
			case step > steps-window:
				late = append(late, gap)
			case step > 0 && step <= window:
				early = append(early, gap)
			}
		}
	}
	for unit, gaps := range map[string][]time.Duration{"ms/early-step": early, "ms/step-800": late} {
		slices.Sort(gaps)
		b.ReportMetric(gaps[len(gaps)/2].Seconds()*1000, unit)
	}
}
