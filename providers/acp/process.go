package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/logs"
	"agentls/internal/base/redact"
	"agentls/terminal"
)

// process is one running agent.
type process struct {
	launch
	host   *Host
	key    poolKey
	ctx    context.Context
	stop   context.CancelFunc
	output outputTail
	// answered is set once it has answered a prompt, which shows that it works in its sandbox.
	answered atomic.Bool

	ready chan struct{} // Closed once the next fields, or else err, are set.
	child *terminal.Process
	conn  *sdk.Connection
	can   sdk.AgentCapabilities
	// steers tells that it takes a message in mid-turn.
	steers bool
	err    error

	ended chan struct{} // Closed once it is gone, and exit is set.
	exit  string

	// Guarded by the host's lock.
	users  int
	linger *time.Timer

	routes routes
}

func newProcess(h *Host, l launch, key poolKey) *process {
	p := &process{launch: l, host: h, key: key, ready: make(chan struct{}), ended: make(chan struct{})}
	p.ctx, p.stop = context.WithCancel(h.ctx)
	return p
}

// run is the life of the process.
func (p *process) run() {
	var work sync.WaitGroup
	defer work.Wait()
	defer close(p.ended)
	defer func() {
		p.stop()
		p.host.mu.Lock()
		defer p.host.mu.Unlock()
		p.host.evict(p)
	}()
	if err := p.supervise(&work); err != nil {
		p.err = fmt.Errorf("%s cannot start: %w", p.label, err)
		close(p.ready)
	}
}

// supervise starts the program and returns once it is gone. It fails only if it cannot start it.
func (p *process) supervise(work *sync.WaitGroup) error {
	// With a pipe of exec's, Wait would drop what is unread.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = stdout.Close() }()
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	log := logs.Stderr("agent-"+p.name(), func() []string { return append(redact.Secrets(p.env), p.keys...) })
	defer func() { _ = log.Close() }()
	cmd.Dir = p.dir
	cmd.Env = p.env
	cmd.Stdout = childOut
	cmd.Stderr = io.MultiWriter(&p.output, log)
	cmd.WaitDelay = time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return errors.Join(err, childOut.Close())
	}
	child, err := p.start(cmd)
	_ = childOut.Close()
	if err != nil {
		return err
	}

	p.child = child
	slog.Info("agent started", "agent", p.id, "program", p.argv[0], "child", cmd.Process.Pid)

	messages, forward := io.Pipe()
	p.conn = sdk.NewConnection(p.serve, stdin, messages)
	p.conn.SetLogger(slog.New(slog.DiscardHandler)) // It would log whole messages.
	drained := make(chan struct{})
	work.Go(func() {
		defer close(drained)
		p.read(stdout, forward)
		_ = forward.Close()
		p.stop()
	})
	work.Go(func() {
		_ = child.Wait() // The state below tells how it ended.
		p.stop()
	})
	work.Go(func() {
		defer close(p.ready)
		p.err = p.initialize()
	})

	<-p.ctx.Done()
	_ = stdin.Close()
	child.Stop()
	_ = child.Wait()
	child.EndStrays()
	p.exit = cmd.ProcessState.String()
	slog.Info("agent ended", "agent", p.id, "child", cmd.Process.Pid, "how", p.exit)
	select {
	case <-drained:
	case <-time.After(time.Second): // A detached descendant holds the pipe.
	}
	return nil
}

// start starts the program in its place.
func (p *process) start(cmd *exec.Cmd) (*terminal.Process, error) {
	if !p.place.confined() {
		return p.host.runner.Start(cmd)
	}
	if p.place.Tight {
		if err := p.place.needs.Prepare(); err != nil {
			return nil, err
		}
	}
	return p.host.runner.StartIn(p.place.Box, cmd)
}

func (p *process) initialize() error {
	local := !p.remote
	reply, err := ask[sdk.InitializeResponse](p.host.ctx, p, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "agentls", Version: p.host.version},
		ClientCapabilities: sdk.ClientCapabilities{
			Fs: sdk.FileSystemCapabilities{ReadTextFile: local, WriteTextFile: local}, Terminal: local,
			Subagents: &sdk.SubagentCapabilities{}, Meta: p.clientMeta,
		},
	})
	if err == nil && reply.ProtocolVersion != sdk.ProtocolVersionNumber {
		cause := fmt.Sprintf("speaks version %d of ACP, and agentls speaks version 1", reply.ProtocolVersion)
		err = p.fault(cause, "Install a release that does too.")
	}
	p.can = reply.AgentCapabilities
	p.steers, _ = field[bool](reply.Meta["steering"], "supported")
	if err != nil {
		p.stop()
	}
	return err
}

// ask is request for what an agent should answer promptly.
func ask[Reply any](ctx context.Context, p *process, method string, params any) (Reply, error) {
	limited, cancel := context.WithTimeout(ctx, p.host.timeouts.start)
	defer cancel()
	reply, err := request[Reply](limited, p, method, params)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = p.fault(fmt.Sprintf("did not answer %s within %s", method, p.host.timeouts.start),
			"Run `"+p.command[0]+"` in a terminal to see what it waits for, then go on with /retry.")
	}
	return reply, err
}

// request calls the agent, and fails in words for a person. It returns when ctx
// ends even if the agent has stopped reading, which blocks the SDK's write.
func request[Reply any](ctx context.Context, p *process, method string, params any) (none Reply, err error) {
	slog.Debug("asking an agent", "agent", p.id, "method", method)
	var reply Reply
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = sdk.SendRequest[Reply](p.conn, ctx, method, params)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
	case <-p.ended:
		err = io.EOF
	}
	switch {
	case ctx.Err() != nil:
		return none, ctx.Err()
	case err != nil:
		return none, p.explain(err)
	}
	return reply, nil
}
