package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"agentls/internal/base/environ"
	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/internal/base/stdin"
	"agentls/server/daemon"
)

func serveCommand(f *flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve an editor on stdio",
		Long: `Serve an editor or another client on stdio. It forwards to your daemon, which it starts when none runs.
--agent, --model and --mode are the defaults of the sessions that this client starts.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return serve(f) },
	}
	cmd.Flags().Bool("stdio", true, "accepted for editors that pass it; there is no other transport")
	return cmd
}

func serve(f *flags) error {
	if f.Server != "" {
		return problem.InvalidParams.Errorf("serve takes no --server; give the editor that command itself")
	}
	cwd, err := f.folder()
	if err != nil {
		return err
	}
	peer := daemon.Peer{Cwd: cwd, Env: os.Environ(), Agent: f.Agent, Model: f.Model, Mode: string(f.Mode)}
	if !f.Standalone {
		client := daemon.Client{Peer: peer, Build: daemon.ThisBuild(version()), Args: []string{"daemon", "run"}}
		runtime.GOMAXPROCS(1) // A second processor would only be woken to find no work.
		return client.Forward(stdin.Open(), os.Stdout)
	}
	return asServer(peer.Env, "standalone", func(ctx context.Context) error {
		open := func() (daemon.Backend, error) { return openBackend(peer.Env) }
		return daemon.Standalone(ctx, open, stdio{stdin.Open(), os.Stdout}, peer)
	})
}

// asServer runs a server with a log, and lets it save its sessions whatever asks it to end.
func asServer(env environ.Env, logName string, run func(context.Context) error) error {
	_ = os.MkdirAll(env.StateDir(), 0o700) // for the crash log, which must be open beforehand
	if err := logs.Start(env, logName); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed stdout becomes an error. Unlike signal.Ignore, this is not passed on to commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return run(ctx)
}

// stdio has nothing to close: the process ends with its one connection.
type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }
