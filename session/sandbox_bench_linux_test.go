package session_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/terminal"
)

// BenchmarkSandbox reports the median time of a command in a repository, as an agent runs it inside and outside.
func BenchmarkSandbox(b *testing.B) {
	testbed.NeedSandbox(b)
	b.Run("look", func(b *testing.B) { benchmarkSandbox(b, "ask", "pwd", 100) })
	b.Run("edit", func(b *testing.B) { benchmarkSandbox(b, "edit", "pwd", 100) })
	b.Run("files", func(b *testing.B) {
		benchmarkSandbox(b, "edit", "mkdir -p node_modules/a && cd node_modules/a && seq 5000 | xargs touch && rm -r ../a", 5)
	})
}

func benchmarkSandbox(b *testing.B, mode, line string, times int) {
	took := map[bool][]time.Duration{}
	w := openWorld(b, b.TempDir(), b.TempDir(), func(ctx context.Context, turn *session.Turn) error {
		for _, outside := range slices.Repeat([]bool{true, false}, times) {
			start := time.Now()
			launch := turn.Shell.Launch(line, outside)
			result, err := turn.Shell.Run(ctx, terminal.Command{Line: line, Box: launch.Box})
			if blocked := launch.Blocked(ctx, result.Output, ""); err != nil || result.ExitCode != 0 || launch.Outside != outside {
				return fmt.Errorf("%v, %s, %w", result, blocked, err)
			}
			took[outside] = append(took[outside], time.Since(start))
		}
		return say(turn, "done")
	})
	v, home := w.create(), b.TempDir()
	v.reconnect(environ.Env{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "AGENTLS_MODE=" + mode})
	livedIn := exec.Command("sh", "-ec", `git init -q; mkdir .vscode; echo A=1 > .env; cd; mkdir -p .ssh .aws .gnupg .kube .docker .claude .config/gh
		touch .netrc .npmrc .bash_history .docker/config.json .claude/.credentials.json .config/gh/hosts.yml`)
	livedIn.Dir, livedIn.Env = w.cwd, v.client.Env
	require.NoError(b, livedIn.Run())
	for b.Loop() {
		require.Equal(b, "done", v.turn("go"))
		require.Empty(b, v.view.Session.NoSandbox)
	}
	median := func(outside bool) float64 {
		return slices.Sorted(slices.Values(took[outside]))[len(took[outside])/2].Seconds() * 1000
	}
	b.ReportMetric(median(true), "ms/plain")
	b.ReportMetric(median(false), "ms/confined")
	b.ReportMetric(median(false)-median(true), "ms/added")
}
