package conn

import (
	"cmp"
	"os"
	"path/filepath"

	"mvdan.cc/sh/v3/shell"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Options are the flags that every client has.
type Options struct {
	// Cwd is the working folder. With Server it is a path on that host.
	Cwd string
	// Agent, Model and Mode apply to the first session that Open attaches, and to
	// every one that it starts.
	Agent, Model string
	Mode         state.Mode
	// Standalone runs the server without the daemon.
	Standalone bool
	// Server is a command line that serves stdio, in place of this program.
	Server string
	// Env is the server's environment; nil for this process's.
	Env []string
	// Views tells that the client shows the view that a prompt's answer names.
	Views bool
	// Host, for a client that hosts terminals, answers the server's requests, each on a goroutine of its own.
	Host func(method string, params []byte) (any, error)
}

// UsesDaemon reports whether the server is this machine's daemon.
func (o Options) UsesDaemon() bool { return o.Server == "" && !o.Standalone }

// launch tells how to start a server.
type launch struct {
	argv, env []string
	dir       string
	// custom marks a command that may need the terminal, as ssh does for a password.
	custom bool
	// forwards marks a process that passes bytes to and from the daemon.
	forwards bool
}

// resolve returns how to start the server, and the working folder in its terms.
func (o Options) resolve() (l launch, cwd string, err error) {
	if o.Server != "" {
		argv, err := shell.Fields(o.Server, nil)
		if err != nil || len(argv) == 0 {
			return l, "", problem.InvalidParams.Errorf(
				"--server %q is not a program with arguments; close its quotes, and put shell syntax in sh -c '...'",
				o.Server)
		}
		return launch{argv: argv, env: o.Env, custom: true}, cmp.Or(o.Cwd, "."), nil
	}
	cwd, err = filepath.Abs(o.Cwd)
	if err != nil {
		return l, "", problem.Failed.Errorf("cannot find the working folder (%v); name one with --cwd", err)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return l, "", problem.InvalidParams.Errorf("%s is not a folder; name one with --cwd", cwd)
	}
	self, err := os.Executable()
	if err != nil {
		return l, "", problem.Failed.Errorf("cannot find this program (%v); name a server with --server", err)
	}
	l = launch{argv: []string{self, "serve"}, env: o.Env, dir: cwd, forwards: o.UsesDaemon()}
	if o.Standalone {
		l.argv = append(l.argv, "--standalone")
	}
	return l, cwd, nil
}
