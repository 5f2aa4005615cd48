//go:build linux

package e2e_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// Go's own tools take seconds, so they run in the first rounds only.
const rounds, roundsWithGo = 9, 3

// BenchmarkWarmCheck edits a copy of this repository, with gopls and with no server, and runs Go's own tools after
// each edit. The aim is that a check adds under 300 ms.
func BenchmarkWarmCheck(b *testing.B) {
	checked, plain := newModule(b, true), newModule(b, false)
	for _, c := range []struct{ name, path, old, with, broken string }{
		// Every package depends on cut, and none but the command on the terminal client.
		{"body", "internal/base/cut/cut.go", "func FirstLine(text string) string {", "%s\n\t_ = %d", ""},
		{"leaf-api", "clients/tui/transcript/tool.go", "func (l Look) tool(", "func Added%[2]d() {}\n\n%[1]s", ""},
		{"base-api", "internal/base/cut/cut.go", "// FirstLine", "func Added%[2]d() {}\n\n%[1]s", ""},
		{"breaking", "clients/tui/styled/styled.go", "func Widest(", "%.11s%d(", "undefined: styled.Widest"},
	} {
		b.Run(c.name, func(b *testing.B) {
			times := map[string][]time.Duration{}
			partial := 0
			for round := range rounds {
				edited := fmt.Sprintf(c.with, c.old, time.Now().UnixNano()) // No cache has seen it.
				took, told := checked.edit(c.path, c.old, edited)
				if strings.Contains(told, "partial") {
					partial++
				} else if c.broken != "" {
					require.Contains(b, told, c.broken)
				} else {
					require.NotContains(b, told, "error")
				}
				checked.settle(c.path)
				base, _ := plain.edit(c.path, c.old, edited)
				times["check"] = append(times["check"], took-base)
				times["edit"] = append(times["edit"], base)
				if round < roundsWithGo {
					times["build"] = append(times["build"], plain.runGo("build", c.broken == ""))
					times["vet"] = append(times["vet"], plain.runGo("vet", c.broken == ""))
				}
				plain.edit(c.path, edited, c.old)
				checked.edit(c.path, edited, c.old)
				checked.settle(c.path)
			}
			b.ReportMetric(0, "ns/op")
			for name, all := range times {
				b.ReportMetric(median(all), name+"-ms")
			}
			b.ReportMetric(slices.Max(times["check"]).Seconds()*1000, "check-worst-ms")
			b.ReportMetric(median(times["check"])/median(times["build"]), "check/build")
			b.ReportMetric(float64(partial), "partial")
		})
	}
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// module is a copy of this repository, and a model that makes the call that it is given. Each call has a new
// session, since one that has found its server slow would wait less.
type module struct {
	b    *testing.B
	bed  *testbed.Bed
	next chan scripted.Reply
	// took and told are of the latest call, from the model's reply to its next request.
	took time.Duration
	told string
}

func newModule(b *testing.B, withServers bool) *module {
	m := &module{b: b, bed: testbed.New(b), next: make(chan scripted.Reply, 1)}
	copying := exec.Command("sh", "-c", `git ls-files -z | xargs -0 cp --parents -t "$0" && git init -q "$0"`, m.bed.Dir)
	copying.Dir = testbed.Repo()
	require.NoError(b, copying.Run())
	modules, err := exec.Command("go", "env", "GOMODCACHE").Output()
	require.NoError(b, err)
	m.bed.Setenv("GOMODCACHE", strings.TrimSpace(string(modules)))
	m.bed.Setenv("CGO_ENABLED", "0")
	m.bed.Setenv("AGENTLS_MODE", "auto")
	var replied time.Time
	m.bed.Model(func(r scripted.Request) scripted.Reply {
		select {
		case reply := <-m.next:
			replied = time.Now()
			return reply
		default:
			m.took, m.told = time.Since(replied), r.Last().Text
			return say("Done.")
		}
	})
	if withServers {
		m.bed.UseLanguageServers()
	}
	if withServers {
		m.settle("cmd/agentls/main.go")
	} else {
		m.runGo("build", true)
		m.runGo("vet", true)
	}
	return m
}

func (m *module) call(reply scripted.Reply) {
	m.next <- reply
	require.Zero(m.b, m.bed.Run("run", "go").Code)
}

func (m *module) edit(path, old, with string) (took time.Duration, told string) {
	m.call(calls(editCall(path, old, with)))
	require.Contains(m.b, m.told, "Edited")
	return m.took, m.told
}

// settle waits until the server is idle.
func (m *module) settle(path string) {
	for range 30 {
		if m.call(diagnostics(path)); strings.Contains(m.told, "Checked 1 file") && !strings.Contains(m.told, "partial") {
			return
		}
	}
	require.FailNow(m.b, "gopls does not check the module", m.told)
}

// runGo times "go build" or "go vet" of all packages, with the developer's own cache.
func (m *module) runGo(tool string, passes bool) time.Duration {
	cmd := exec.Command("go", tool, "./...")
	cmd.Dir = m.bed.Dir
	start := time.Now()
	output, err := cmd.CombinedOutput()
	require.Equal(m.b, passes, err == nil, "%s", output)
	return time.Since(start)
}
