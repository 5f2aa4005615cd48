package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/session/workspace"
)

// BenchmarkCheckpoint compares a checkpoint with git status on one tree.
func BenchmarkCheckpoint(b *testing.B) {
	const files, perFolder, rounds = 100_000, 20, 9
	scope := Scope{Root: workspace.RealPath(b.TempDir()), Scratch: b.TempDir()}
	path := func(n int) string {
		return filepath.Join(scope.Root, fmt.Sprint("d", n/1000), fmt.Sprint("d", n/perFolder), fmt.Sprint("f", n, ".go"))
	}
	for n := range files {
		if n%perFolder == 0 {
			require.NoError(b, os.MkdirAll(filepath.Dir(path(n)), 0o700))
		}
		require.NoError(b, os.WriteFile(path(n), []byte(strings.Repeat(fmt.Sprintln("line", n%100), 128)), 0o600))
	}
	require.NoError(b, os.WriteFile(filepath.Join(scope.Root, ".gitignore"), []byte("*.o\n*.log\n/build/\nnode_modules/\n"), 0o600))
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", scope.Root, "-c", "user.name=a", "-c", "user.email=a@b", "-c", "gc.auto=0"}, args...)...)
		cmd.Env = []string{"HOME=" + scope.Scratch}
		output, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", output)
	}
	git("init")
	git("add", ".")
	git("commit", "-qm", "all")

	var keeper Keeper
	defer keeper.Close()
	var span *Span
	var err error
	found := 0
	begin := func() {
		span, err = keeper.Begin(b.Context(), scope, func(changes []Change) error { found += len(changes); return nil })
	}
	end := func() { require.NoError(b, span.End()) }
	cold := timed(begin)
	require.NoError(b, err)
	end()
	var warm, status []time.Duration
	for round := range rounds {
		begin()
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(path(round*1000), nil, 0o600))
		warm, status = append(warm, timed(end)), append(status, timed(func() { git("status", "--porcelain") }))
	}
	require.Equal(b, rounds, found)

	keeper.Close()
	scope.Home = true
	refusal := timed(begin)
	require.ErrorIs(b, err, ErrOff)

	slices.Sort(warm)
	slices.Sort(status)
	b.ReportMetric(0, "ns/op")
	for unit, took := range map[string]time.Duration{"first-ms": cold, "warm-ms": warm[rounds/2], "git-status-ms": status[rounds/2], "refusal-ms": refusal} {
		b.ReportMetric(took.Seconds()*1000, unit)
	}
	b.ReportMetric(float64(warm[rounds/2])/float64(status[rounds/2]), "warm/git")
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
