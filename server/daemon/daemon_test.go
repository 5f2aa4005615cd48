package daemon

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/terminal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo is a backend that greets a client with its Peer, and then repeats its lines.
type echo struct {
	busy, closed atomic.Bool
	page         atomic.Bool
	onIdle       func()
	// onLeave runs as a client's Serve returns.
	onLeave func()
}

func (e *echo) Busy() bool      { return e.busy.Load() }
func (e *echo) OnIdle(f func()) { e.onIdle = f }
func (e *echo) Close()          { e.closed.Store(true) }

func (e *echo) PageURL() string { return map[bool]string{true: "http://page/"}[e.page.Load()] }

func (e *echo) Serve(ctx context.Context, conn io.ReadWriteCloser, peer Peer) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer e.onLeave()
	fmt.Fprintf(conn, "%s %q %s %v\n", peer.Cwd, peer.Env.Get("VALUE"), peer.Mode, peer.FromAgent)
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		switch lines.Text() {
		case "fail":
			return errors.New("told to fail")
		case "panic":
			panic("told to")
		}
		fmt.Fprintln(conn, lines.Text())
	}
	return conn.Close()
}

type fixture struct {
	*testing.T
	env     environ.Env
	backend *echo
	ended   chan struct{}
}

var oldBuild, newBuild = Build{Version: "v1.9.0"}, Build{Version: "v1.10.0"}

func newFixture(t *testing.T) *fixture {
	dir, err := os.MkdirTemp(shortTempDir(), "als")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	env := environ.Env{"XDG_DATA_HOME=" + filepath.Join(dir, "data"), "XDG_RUNTIME_DIR=" + filepath.Join(dir, "run")}
	return &fixture{T: t, env: env, backend: &echo{onLeave: func() {}}, ended: make(chan struct{})}
}

func (f *fixture) start(idleExit time.Duration) *fixture {
	ready := make(chan struct{})
	go func() {
		defer close(f.ended)
		assert.NoError(f, Run(f.Context(), Config{
			Env: f.env, Build: oldBuild, IdleExit: idleExit, Ready: func() { close(ready) },
			Open: func() (Backend, error) { return f.backend, nil },
		}))
	}()
	f.Cleanup(f.awaitEnd)
	select {
	case <-ready:
	case <-f.ended:
	}
	return f
}

func (f *fixture) awaitEnd() {
	select {
	case <-f.ended:
		assert.True(f, f.backend.closed.Load())
	case <-time.After(time.Minute):
		f.Fatal("the daemon stayed")
	}
}

func (f *fixture) call(build Build) (link, error) {
	l, _, err := dataDirOf(f.env).call(newHello(toServe, build, Peer{Env: f.env}), timeout)
	if err == nil {
		f.Cleanup(func() { _ = l.Close() })
	}
	return l, err
}

func (f *fixture) forward(peer Peer, input string) (string, error) {
	var output strings.Builder
	peer.Env = append(peer.Env, f.env...)
	err := Client{Peer: peer, Build: oldBuild}.Forward(strings.NewReader(input), &output)
	return output.String(), err
}

func (f *fixture) status() Status {
	status, err := StatusOf(f.env)
	require.NoError(f, err)
	return status
}

func TestForwarding(t *testing.T) {
	f := newFixture(t).start(time.Hour)
	input := strings.Repeat("line\n", 50_000)
	output, err := f.forward(Peer{Cwd: "/work", Env: environ.Env{"VALUE=caf\xe9\n"}, Mode: "plan"}, input)
	require.NoError(t, err)
	assert.Equal(t, `/work "caf\xe9\n" plan false`+"\n"+input, output, "replies drain after the input ends")

	_, err = f.forward(Peer{}, "fail\n"+input)
	assert.EqualError(t, err, "told to fail")
	_, err = f.forward(Peer{}, "panic\n")
	assert.ErrorContains(t, err, "agentls has a bug: told to")
	assert.True(t, f.status().Running)
}

func TestAStrangerDisturbsNobody(t *testing.T) {
	f := newFixture(t).start(time.Hour)
	conn, err := net.Dial("unix", f.status().Socket)
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "Content-Length: 2\r\n\r\n{}")
	reply, _ := io.ReadAll(conn)
	assert.Empty(t, reply)
	assert.True(t, f.status().Running)
}

func TestTheMarkerOfThisDataFolderMakesAnAgent(t *testing.T) {
	f := newFixture(t).start(time.Hour)
	for dir, want := range map[string]string{f.env.DataDir() + "/": "true", t.TempDir(): "false"} {
		output, err := f.forward(Peer{Env: environ.Env{terminal.Marker + "=" + dir}}, "")
		require.NoError(t, err)
		assert.Contains(t, output, want)
	}
	marked := f.env.With(terminal.Marker, f.env.DataDir())
	_, err := Stop(marked)
	assert.ErrorContains(t, err, "may not stop the daemon")
	l, _, err := dataDirOf(f.env).call(newHello(toServe, newBuild, Peer{Env: marked}), timeout)
	require.NoError(t, err, "nor may it replace the daemon")
	assert.NoError(t, l.Close())
}

func TestStop(t *testing.T) {
	f := newFixture(t)
	status, err := Stop(f.env)
	require.NoError(t, err)
	assert.False(t, status.Running)
	assert.NoDirExists(t, f.env.DataDir())

	f.start(time.Hour)
	client, err := f.call(oldBuild)
	require.NoError(t, err)
	status, err = Stop(f.env)
	require.NoError(t, err)
	assert.Equal(t, 1, status.Clients)
	assert.True(t, f.backend.closed.Load())
	assert.NoFileExists(t, status.Socket)
	rest, _ := io.ReadAll(client)
	assert.Contains(t, string(rest), "\x00the daemon was stopped")
	assert.False(t, f.status().Running)
}

func TestStopWaitsForTheFirstDaemonToStart(t *testing.T) {
	f := newFixture(t)
	unlock, err := dataDirOf(f.env).lock(startLock, timeout)
	require.NoError(t, err)
	stopping, stopped := make(chan struct{}), make(chan Status)
	go func() {
		close(stopping)
		status, err := Stop(f.env)
		assert.NoError(t, err)
		stopped <- status
	}()
	<-stopping
	f.start(time.Hour)
	unlock()
	assert.True(t, (<-stopped).Running)
}

// The loop runs without sockets here, so that the bubble's clock can skip a year.
func TestIdleExitWaitsForTurnsAndClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const year = 365 * 24 * time.Hour
		backend := &echo{}
		d := newDaemon(Config{IdleExit: time.Minute})
		d.backend = backend
		runFor := func(limit time.Duration) string {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			return d.loop(ctx)
		}

		backend.busy.Store(true)
		assert.Equal(t, "signalled", runFor(year), "a turn keeps it")
		backend.busy.Store(false)
		backend.page.Store(true)
		assert.Equal(t, "signalled", runFor(year), "the web page keeps it")
		backend.page.Store(false)
		d.clients[link{}] = func(error) { t.Error("the client was disconnected") }
		assert.Equal(t, "signalled", runFor(year), "a client keeps it")

		began := time.Now()
		time.AfterFunc(time.Hour, func() { d.departures <- link{} })
		assert.Equal(t, "idle", runFor(year))
		assert.Equal(t, time.Hour+time.Minute, time.Since(began), "the time counts from the client's leaving")
	})
}

func TestIdleExitFollowsTheLastTurnAndClient(t *testing.T) {
	f := newFixture(t)
	f.backend.busy.Store(true)
	client, err := f.start(time.Millisecond).call(oldBuild)
	require.NoError(t, err)
	require.NoError(t, client.Close())
	f.backend.busy.Store(false)
	f.backend.onIdle()
	f.awaitEnd()
}

func TestHandover(t *testing.T) {
	t.Run("at once when idle", func(t *testing.T) {
		f := newFixture(t).start(time.Hour)
		_, err := f.call(Build{Version: "v1.8.0", Time: time.Now()})
		require.NoError(t, err, "an older client is served")
		_, err = f.call(newBuild)
		assert.ErrorIs(t, err, errAbsent)
		f.awaitEnd()
	})
	t.Run("not while the web page is on", func(t *testing.T) {
		f := newFixture(t).start(time.Hour)
		f.backend.page.Store(true)
		client, err := f.call(newBuild)
		require.NoError(t, err)
		assert.Equal(t, "http://page/", f.status().Page)
		f.backend.page.Store(false)
		require.NoError(t, client.Close())
		f.awaitEnd()
	})
	t.Run("after a turn", func(t *testing.T) {
		f := newFixture(t).start(time.Hour)
		f.backend.busy.Store(true)
		_, err := f.call(newBuild)
		require.NoError(t, err)
		assert.Equal(t, 1, f.status().Clients)
		f.backend.busy.Store(false)
		f.backend.onIdle()
		f.awaitEnd()
	})
	t.Run("not when a turn starts just then", func(t *testing.T) {
		f := newFixture(t)
		f.backend.onLeave = func() { f.backend.busy.Store(true) }
		_, err := f.start(time.Hour).call(oldBuild)
		require.NoError(t, err)
		_, err = f.call(newBuild)
		require.NoError(t, err)
		assert.True(t, f.status().Busy)
	})
}

func TestDevelopmentBuildsCompareByTime(t *testing.T) {
	earlier, later := time.Unix(1, 0), time.Unix(2, 0)
	for _, version := range []string{"(devel)", "v0.0.0-20260101000000-0123456789ab", "v1.0.0+dirty"} {
		assert.True(t, Build{version, later}.newerThan(Build{version, earlier}))
		assert.False(t, Build{version, later}.newerThan(Build{version, later}))
		assert.False(t, Build{version, earlier}.newerThan(Build{"v1.0.0", later}))
	}
	assert.False(t, Build{"v1.0.0", later}.newerThan(Build{"v1.0.0", earlier}), "two copies of one release")
}

func TestClientsFindTheDaemonFromAnotherLogin(t *testing.T) {
	f := newFixture(t).start(time.Hour)
	require.NoError(t, os.RemoveAll(f.env.RuntimeDir())) // as a logout does
	f.env = f.env.With("XDG_RUNTIME_DIR", t.TempDir())
	assert.True(t, f.status().Running)
}

func TestLongPaths(t *testing.T) {
	f := newFixture(t)
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	f.env = f.env.With("XDG_RUNTIME_DIR", long).With("XDG_DATA_HOME", long)
	assert.True(t, f.start(time.Hour).status().Running)
}

func TestALockThatIsNeverFreedNamesItsHolder(t *testing.T) {
	f := newFixture(t).start(time.Hour)
	_, err := dataDirOf(f.env).lock(daemonLock, time.Millisecond)
	assert.ErrorContains(t, err, fmt.Sprintf("the daemon (process %d) holds", os.Getpid()))
}
