package conn

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"time"

	"agentls/internal/base/problem"
)

const (
	// exitGrace is how long a server may take to end its work once its stdin is closed.
	exitGrace = 5 * time.Second
	// forwarderGrace is the same for one that only forwards to the daemon, and so has nothing to save.
	forwarderGrace = time.Second
	stderrTail     = 2048
)

// transport is a running server.
type transport interface {
	// Close asks the server to end, and Read fails once it has.
	io.ReadWriteCloser
	// wait returns why the server ended, once it has.
	wait() error
}

type process struct {
	io.Reader
	io.Writer
	cmd    *exec.Cmd
	stop   context.CancelFunc
	stderr tail
}

func (l launch) start(ctx context.Context) (transport, error) {
	ctx, stop := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, l.argv[0], l.argv[1:]...)
	p := &process{cmd: cmd, stop: stop}
	cmd.Dir = l.dir
	cmd.Env = l.env
	cmd.Stderr = &p.stderr
	cmd.WaitDelay = exitGrace
	if l.forwards {
		cmd.WaitDelay = forwarderGrace
	}
	if !l.custom {
		shieldFromKeyboard(cmd)
	}
	if err := p.connect(); err != nil {
		stop()
		return nil, problem.Failed.Errorf("cannot start the server: %v", err)
	}
	return p, nil
}

func (p *process) connect() error {
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return err
	}
	p.Writer = stdin
	p.cmd.Cancel = stdin.Close
	p.Reader, err = p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	return p.cmd.Start()
}

func (p *process) Close() error {
	p.stop()
	return nil
}

func (p *process) wait() error {
	// A server that is still writing must not wait for a reader. Wait ends the copy.
	go func() { _, _ = io.Copy(io.Discard, p.Reader) }()
	_ = p.cmd.Wait() // ProcessState has the outcome; the error only repeats the cancellation.
	if said := strings.Join(strings.Fields(string(p.stderr)), " "); said != "" {
		said = strings.TrimPrefix(said, "agentls: ")
		return problem.Failed.Errorf("the server ended (%v): %s", p.cmd.ProcessState, said)
	}
	return problem.Failed.Errorf("the server ended (%v) without a message; check that `%s` serves agentls",
		p.cmd.ProcessState, strings.Join(p.cmd.Args, " "))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-stderrTail):]
	return len(p), nil
}
