//go:build unix

package terminal

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/dev/testbed"
)

func TestMain(m *testing.M) {
	// As a host for TestChildrenDieWithAKilledHost.
	if line := os.Getenv("TEST_HOST_RUNS"); line != "" {
		_, _ = NewRunner("").Run(context.Background(), Command{Line: line, Dir: ".", Env: os.Environ(), Live: func(text string) { fmt.Print(text) }})
		return
	}
	goleak.VerifyTestMain(m)
}

func setUp(t testing.TB, line string) (*Runner, Command) {
	runner := NewRunner("/data")
	t.Cleanup(runner.Close)
	dir := t.TempDir()
	return runner, Command{Line: line, Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "EDITOR=vim", "PAGER=less"}}
}

func run(t *testing.T, line string) Result {
	runner, command := setUp(t, line)
	result, err := runner.Run(t.Context(), command)
	require.NoError(t, err)
	return result
}

// lifeline makes a named pipe for a command to hold open. The channel is closed once no process does.
func lifeline(t *testing.T, dir string) <-chan struct{} {
	path, gone := filepath.Join(dir, "lifeline"), make(chan struct{})
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	go func() {
		_, err := os.ReadFile(path)
		assert.NoError(t, err)
		close(gone)
	}()
	return gone
}

func await(t *testing.T, gone <-chan struct{}) {
	t.Helper()
	select {
	case <-gone:
	case <-time.After(time.Minute):
		t.Fatal("a process was left running")
	}
}

// brood leaves behind a plain job, an orphan, one that ignores SIGTERM, and one in a group of its own.
const brood = `exec 3>lifeline; sleep 900 & (sleep 900 &); trap '' TERM; sleep 900 & trap - TERM; set -m; sleep 900 & set +m; echo ok`

// detached runs a command as hosted agents do, in a session of its own. It needs Linux.
const detached = `setsid sh -c 'setsid sh -c "echo ok; exec sleep 900" & wait' & :`

func TestResults(t *testing.T) {
	t.Setenv("DAEMONS_OWN", "leaked")
	for line, want := range map[string]Result{
		"echo a; echo b >&2; echo c; exit 3":                {Output: "a\nb\nc\n", ExitCode: 3},
		"[[ -n $BASH_VERSION ]] && printf bash":             {Output: "bash"},
		"echo $" + Marker + " $DAEMONS_OWN":                 {Output: "/data\n"},
		"kill -KILL $$":                                     {ExitCode: 137},
		"cat; read -r line":                                 {ExitCode: 1},
		"{ : </dev/tty; } 2>/dev/null || echo none":         {Output: "none\n"},
		"echo paged | $PAGER; $EDITOR file":                 {Output: "paged\n", ExitCode: 1},
		`printf 'caf\xe9 \0\a\tb\r\n'`:                      {Output: "caf\uFFFD \tb\n"},
		`printf '\e[31mred\e[0m\e]52;c;eA==\a\e[2J\n'`:      {Output: "red\n"},
		`printf '1%%\r50%%\r100%%\n\e]0;unended\nnext 本\n'`: {Output: "100%\n\nnext 本\n"},
	} {
		assert.Equal(t, want, run(t, line), line)
	}
	assert.Equal(t, 127, run(t, "--version").ExitCode, "the line is never an option of the shell")
}

func TestGitOpensNoEditor(t *testing.T) {
	testbed.Need(t, "git")
	result := run(t, "git init -q && git -c user.name=a -c user.email=a@example.com -c core.editor='sleep 900;' commit --allow-empty")
	assert.Equal(t, 1, result.ExitCode)
	assert.Contains(t, result.Output, "-m or -F")
}

func TestRefusals(t *testing.T) {
	runner, good := setUp(t, "true")
	for want, bad := range map[string]Command{
		"does not exist":       {Line: "true", Dir: good.Dir + "/gone"},
		"NUL byte":             {Line: "echo \x00", Dir: good.Dir},
		"write it to a script": {Line: strings.Repeat(" ", maxLine+1), Dir: good.Dir},
	} {
		_, err := runner.Run(t.Context(), bad)
		assert.ErrorContains(t, err, want)
	}
	runner.Close()
	_, err := runner.Run(t.Context(), good)
	assert.ErrorIs(t, err, ErrClosed)
}

func TestBackgroundJobs(t *testing.T) {
	for _, ending := range []string{"cancel", "close"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			runner, command := setUp(t, brood)
			gone := lifeline(t, command.Dir)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result, err := runner.Run(ctx, command)
			require.NoError(t, err)
			assert.Equal(t, Result{Output: "ok\n"}, result)
			select {
			case <-gone:
				t.Fatal("the jobs ended with their shell")
			default:
			}
			map[string]func(){"cancel": cancel, "close": runner.Close}[ending]()
			await(t, gone)
		})
	}
}

func TestABackgroundJobMayGoOnWriting(t *testing.T) {
	runner, command := setUp(t, "mkfifo go done; (read -r <go; head -c 1000000 /dev/zero; echo $? >done) &")
	_, err := runner.Run(t.Context(), command)
	require.NoError(t, err)
	command.Line = "echo >go; cat done"
	result, err := runner.Run(t.Context(), command)
	require.NoError(t, err)
	assert.Equal(t, "0\n", result.Output)
}

func TestCancelAsksFirstAndKeepsOutput(t *testing.T) {
	runner, command := setUp(t, "trap 'echo tidied; exit' TERM; "+strings.Replace(brood, "trap - TERM", "trap 'echo tidied; exit' TERM", 1)+"; wait")
	gone := lifeline(t, command.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	command.Live = func(string) { cancel() }
	result, err := runner.Run(ctx, command)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, result.Output, "ok\n")
	assert.Contains(t, result.Output, "tidied\n")
	await(t, gone)
}

func TestACancelReachesOtherSessions(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs setsid")
	}
	runner, command := setUp(t, "exec 3>lifeline; "+detached+"; wait")
	gone := lifeline(t, command.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	command.Live = func(string) { cancel() }
	_, err := runner.Run(ctx, command)
	require.ErrorIs(t, err, context.Canceled)
	await(t, gone)
}

func TestTimeout(t *testing.T) {
	runner, command := setUp(t, "sleep 900")
	command.Timeout = 10 * time.Millisecond
	result, err := runner.Run(t.Context(), command)
	require.NoError(t, err)
	assert.True(t, result.TimedOut)
	assert.NotZero(t, result.ExitCode)
}

func TestChildrenDieWithAKilledHost(t *testing.T) {
	line := brood
	if runtime.GOOS != "linux" { // Only there can the watchdog find other groups.
		line = strings.Replace(line, "set -m", ":", 1)
	} else {
		line = strings.Replace(line, "echo ok", detached, 1)
	}
	self, err := os.Executable()
	require.NoError(t, err)
	host := exec.Command(self)
	host.Dir, host.Env = t.TempDir(), append(os.Environ(), "TEST_HOST_RUNS="+line+"; wait")
	gone := lifeline(t, host.Dir)
	output, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	assert.NoError(t, err)
	require.NoError(t, host.Process.Kill())
	assert.Error(t, host.Wait())
	await(t, gone)
}

func TestAChildDiesWithAHostThatWasKilledWhileStartingIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only there can the watchdog find it")
	}
	var k keeper
	cmd := exec.CommandContext(t.Context(), "sleep", "20")
	mark := startMark + "=" + rand.Text()
	cmd.Env, cmd.SysProcAttr = []string{mark}, &syscall.SysProcAttr{Setsid: true}
	require.NoError(t, k.report(mark))
	require.NoError(t, cmd.Start())
	k.close()
	assert.EqualError(t, cmd.Wait(), "signal: killed")
}

func TestALostWatchdogIsReplaced(t *testing.T) {
	runner, command := setUp(t, "true")
	assert.Nil(t, runner.keeper.watchdog, "nothing runs before the first command")
	_, err := runner.Run(t.Context(), command)
	require.NoError(t, err)
	first := runner.keeper.watchdog
	require.NoError(t, first.Process.Kill())
	_, err = first.Process.Wait()
	require.NoError(t, err)
	_, err = runner.Run(t.Context(), command)
	require.NoError(t, err)
	assert.NotSame(t, first, runner.keeper.watchdog)
}

func TestStartWithPipes(t *testing.T) {
	runner, _ := setUp(t, "")
	cmd := exec.Command("cat")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	process, err := runner.Start(cmd)
	require.NoError(t, err)
	_, err = io.WriteString(stdin, "ping\n")
	require.NoError(t, err)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "ping\n", line)
	process.Stop()
	assert.ErrorContains(t, process.Wait(), "terminated")
}

func TestAFloodKeepsHeadAndTail(t *testing.T) {
	for _, flood := range []string{"yes 本本本", `yes 本本本 | tr -d '\n'`} {
		runner, command := setUp(t, "printf first; { "+flood+"; } | head -c 90000000; printf last")
		live := 0
		command.Live = func(text string) { live += len(text) }
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result, err := runner.Run(t.Context(), command)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		assert.Regexp(t, `^first[本\n]+\[… 8996\d{4} bytes omitted …\][本\n]+last$`, result.Output)
		assert.Less(t, live, feedTotal+2*feedChunk)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(30<<20), "memory must not follow the output")
	}
}

func TestFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls []string
		f := &feed{deliver: func(text string) { calls = append(calls, text) }}
		for _, b := range []byte("本\x1b[31mé\x1b]0;title\a\r\n1%\r2%") {
			_, _ = f.Write([]byte{b})
			time.Sleep(time.Second)
		}
		synctest.Wait()
		assert.Equal(t, "本é\n1%\n2%", strings.Join(calls, ""))
		assert.True(t, utf8.ValidString(calls[0]))
		assert.Nil(t, f.timer, "no timer runs at rest")

		calls = nil
		for range 1000 {
			_, _ = f.Write([]byte("x"))
			time.Sleep(time.Millisecond)
		}
		f.close()
		assert.Equal(t, "x", calls[0], "the first is sent at once")
		assert.Len(t, strings.Join(calls, ""), 1000)
		assert.InDelta(t, 31, len(calls), 1)
	})
}

func TestCopyUntilASplitMark(t *testing.T) {
	var copied bytes.Buffer
	copyUntil([]byte("\x00END"), &copied, iotest.OneByteReader(strings.NewReader("a\x00EN\x00\x00ENDb")))
	assert.Equal(t, "a\x00EN\x00", copied.String())
}

func BenchmarkRun(b *testing.B) {
	for name, line := range map[string]string{"true": "true", "1GB lines": "yes | head -c 1000000000", "1GB line": "head -c 1000000000 /dev/zero"} {
		b.Run(name, func(b *testing.B) {
			runner, command := setUp(b, line)
			command.Live = func(string) {}
			b.ReportAllocs()
			for b.Loop() {
				_, err := runner.Run(b.Context(), command)
				require.NoError(b, err)
			}
		})
	}
}
