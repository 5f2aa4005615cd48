//go:build unix

package shell_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

// line is a shell on a PTY, with nothing between that and the benchmark.
type line struct {
	b      *testing.B
	master *os.File
	pid    int
	buffer []byte
}

func dial(b *testing.B, bed *testbed.Bed, cmd *exec.Cmd) *line {
	cmd.Dir, cmd.Env = bed.Dir, bed.Env
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50})
	require.NoError(b, err)
	b.Cleanup(func() {
		_ = master.Close()
		_ = cmd.Wait() // It was hung up on.
	})
	l := &line{b: b, master: master, pid: cmd.Process.Pid, buffer: make([]byte, 64<<10)}
	l.time("", "ready>")
	return l
}

// time returns how long after some keys a text appears.
func (l *line) time(keys, text string) time.Duration {
	start := time.Now()
	_, err := l.master.WriteString(keys)
	for kept := 0; err == nil; {
		var n int
		n, err = l.master.Read(l.buffer[kept:])
		seen := l.buffer[:kept+n]
		if bytes.Contains(seen, []byte(text)) {
			return time.Since(start)
		}
		kept = copy(l.buffer, seen[max(0, len(seen)-len(text)):])
	}
	require.NoError(l.b, err)
	return 0
}

// peakMB returns the most memory that the first process has had, where /proc tells.
func (l *line) peakMB() (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &megabytes)
	return megabytes / 1024
}

// compare takes turns between the two, so that the machine's load falls on both, and returns a percentile of each in milliseconds.
func compare(bare, wrapped *line, rounds, percentile int, measure func(*line) time.Duration) (bareMs, wrappedMs float64) {
	samples := map[*line][]float64{}
	for range rounds {
		for _, l := range []*line{bare, wrapped} {
			time.Sleep(2 * time.Millisecond) // A person's keys find the processes asleep.
			samples[l] = append(samples[l], measure(l).Seconds()*1000)
		}
	}
	at := func(l *line) float64 { return slices.Sorted(slices.Values(samples[l]))[rounds*percentile/100] }
	return at(bare), at(wrapped)
}

// BenchmarkShell compares bash in `agentls shell` with bash on a bare PTY.
func BenchmarkShell(b *testing.B) {
	bed := testbed.New(b)
	bed.Write(filepath.Join(bed.Env.Home(), ".bashrc"), "PS1='ready> '; HISTCONTROL=ignoreboth")
	bed.Write("bulk", strings.Repeat("\x1b[32mok\x1b[0m  "+strings.Repeat("a line of output ", 5)+"\n", 200_000))
	bare, wrapped := dial(b, bed, exec.Command("bash")), dial(b, bed, bed.Command("shell", "bash"))
	for bed.Run("term", "list").Stdout == "" {
		time.Sleep(10 * time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	report := func(name string, value, target float64, met bool) {
		if b.ReportMetric(value, name); !met {
			b.Logf("MISSED: %s is %.2f, and the target %.2f", name, value, target)
		}
	}

	without, with := compare(bare, wrapped, 500, 95, func(l *line) time.Duration {
		defer l.time("\x7f", "\b")
		return l.time("x", "x")
	})
	report("echo-p95-added-ms", with-without, 0.3, with-without < 0.3)
	for name, command := range map[string]string{"prompt-added-ms": "true\r", "failed-prompt-added-ms": "false\r"} {
		without, with = compare(bare, wrapped, 100, 50, func(l *line) time.Duration { return l.time(command, "ready>") })
		report(name, with-without, 5, with-without < 5)
	}
	before := wrapped.peakMB()
	bulk := func(l *line) time.Duration { return l.time("cat bulk\r", "ready>") }
	without, with = compare(bare, wrapped, 7, 50, bulk)
	report("bulk-%-of-bare", 100*without/with, 80, without/with >= 0.8)
	b.ReportMetric(wrapped.peakMB()-before, "MB-grown-over-140MB")

	if runtime.GOOS == "linux" { // util-linux's script does nothing but pass a second PTY on.
		relay := dial(b, bed, exec.Command(testbed.Need(b, "script"), "--quiet", "--command", "bash", os.DevNull))
		without, with = compare(relay, wrapped, 7, 50, bulk)
		b.ReportMetric(100*without/with, "bulk-%-of-script")
	}
}
