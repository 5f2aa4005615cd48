//go:build linux

package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// Go's own tools take seconds, so they run in the first round only.
const rounds = 5

// BenchmarkWarmCheck edits a copy of this repository, with gopls and with no server, and runs Go's own tools after
// the same edit. The aim is that a check adds under 300 ms. Its CPU time is that of the daemon and all that it runs.
func BenchmarkWarmCheck(b *testing.B) {
	checked, plain := newModule(b, true), newModule(b, false)
	// The terminal client uses styled, and nearly every package cut. A # becomes a number that no cache has seen.
	const styled, cut = "clients/tui/styled/styled.go", "internal/base/cut/cut.go"
	for _, c := range []struct{ name, path, old, with, broken string }{
		{"body", styled, "widest := 0", "widest := 0\n\t_ = #", ""},
		{"import", styled, "text\"\n)", "text\"\n\t\"io\"\n)\n\nfunc Added#() error { return io.EOF }", ""},
		{"signature", styled, "func Widest(", "func Widest(added# bool, ", "styled.Widest"},
		{"wide", cut, "func FirstLine(text string)", "func FirstLine(text string, added# ...int)", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			times := map[string][]time.Duration{}
			partial := 0
			for round := range rounds {
				edited := strings.Replace(c.with, "#", fmt.Sprint(time.Now().UnixNano()), 1)
				spent := checked.rest()
				took, told := checked.edit(c.path, c.old, edited)
				spent = checked.rest() - spent
				switch {
				case strings.Contains(told, "partial"):
					partial++
				case c.broken != "":
					require.Contains(b, told, c.broken)
				default:
					require.NotContains(b, told, "error")
				}
				baseSpent := plain.cpu()
				base, _ := plain.edit(c.path, c.old, edited)
				times["check-cpu"] = append(times["check-cpu"], spent-(plain.cpu()-baseSpent))
				times["check"] = append(times["check"], took-base)
				times["edit"] = append(times["edit"], base)
				if round == 0 && c.path != cut { // They would compile all of the module.
					times["build"] = append(times["build"], plain.runGo("build", c.broken == ""))
					times["vet"] = append(times["vet"], plain.runGo("vet", c.broken == ""))
				}
				plain.edit(c.path, edited, c.old)
				checked.edit(c.path, edited, c.old)
			}
			b.ReportMetric(0, "ns/op")
			for name, all := range times {
				b.ReportMetric(median(all), name+"-ms")
			}
			b.ReportMetric(slices.Max(times["check"]).Seconds()*1000, "check-worst-ms")
			if times["build"] != nil {
				b.ReportMetric(median(times["check"])/median(times["build"]), "check/build")
			}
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
		m.settle("cmd/agentls/main.go")
		b.Logf("CPU time of the first check: %v", m.rest())
	} else {
		m.call(shell("true")) // That starts the daemon.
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

// cpu returns the CPU time of the daemon and its descendants so far.
func (m *module) cpu() time.Duration { return cpuOf(fmt.Sprint(m.bed.DaemonPID())) }

func cpuOf(pid string) (sum time.Duration) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // The parent counts the time of one that has ended.
	if _, after, found := strings.Cut(string(stat), ") "); found {
		for _, field := range strings.Fields(after)[11:15] {
			ticks, _ := strconv.Atoi(field)
			sum += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			sum += cpuOf(child)
		}
	}
	return sum
}

// rest waits until the daemon and its server are idle, and returns their CPU time.
func (m *module) rest() time.Duration {
	for before := m.cpu(); ; {
		time.Sleep(200 * time.Millisecond)
		now := m.cpu()
		if now == before {
			return now
		}
		before = now
	}
}

// settle waits until the server has loaded the module.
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
