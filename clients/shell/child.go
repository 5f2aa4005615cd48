package shell

import (
	"context"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/xpty"

	"agentls/terminal"
)

const (
	// linger is how long a PTY may be silent after its program's end, when a background job keeps it open.
	linger = 100 * time.Millisecond
	// hangUpGrace is how long a program has to end after a hangup.
	hangUpGrace = 3 * time.Second
)

// child is a program on a PTY of its own.
type child struct {
	pty    xpty.Pty
	cmd    *exec.Cmd
	exited chan struct{}
	close  func()
}

// startChild gives the PTY the size and the settings that the real terminal has now.
func startChild(argv, env []string, dir string) (*child, error) {
	pty, err := xpty.NewPty(size())
	if err != nil {
		return nil, err
	}
	c := &child{pty: pty, cmd: exec.Command(argv[0], argv[1:]...), exited: make(chan struct{})}
	c.cmd.Env = env
	c.cmd.Dir = dir
	c.close = sync.OnceFunc(func() { _ = pty.Close() }) // Its other side is closed already.
	if err := c.start(); err != nil {
		c.close()
		return nil, err
	}
	go func() {
		_ = xpty.WaitProcess(context.Background(), c.cmd) // ProcessState has the outcome.
		close(c.exited)
	}()
	return c, nil
}

// pump passes the output on. The channel is closed once the program has ended and its output has been passed.
func (c *child) pump(deliver func([]byte)) <-chan struct{} {
	drained, ended := make(chan struct{}), make(chan struct{})
	var steps atomic.Int64 // Odd during a delivery.
	go func() {
		defer close(drained)
		for buffer := make([]byte, 64<<10); ; {
			n, err := c.pty.Read(buffer)
			steps.Add(1)
			deliver(buffer[:n])
			steps.Add(1)
			if err != nil {
				return
			}
			letGather(n)
		}
	}()
	go func() {
		defer close(ended)
		<-c.exited
		for deadline := time.Now().Add(hangUpGrace); time.Now().Before(deadline); {
			before := steps.Load()
			select {
			case <-drained:
				return
			case <-time.After(linger):
			}
			if before%2 == 0 && steps.Load() == before {
				return
			}
		}
	}()
	return ended
}

// write types into the PTY. That fails only once the program has ended, which pump reports.
func (c *child) write(keys string) { _, _ = io.WriteString(c.pty, keys) }

func (c *child) fit() { _ = c.pty.Resize(size()) }

// repaint makes a full-screen program draw anew. Most ignore a signal when the size is the same.
func (c *child) repaint() {
	width, height := size()
	_ = c.pty.Resize(width, max(height-1, 1))
	time.AfterFunc(linger, c.fit)
}

// hangUp ends the program as the closing of a terminal does.
func (c *child) hangUp() {
	c.signalHangUp()
	time.AfterFunc(hangUpGrace, func() { _ = c.cmd.Process.Kill() }) // It has most likely ended.
}

func (c *child) exitCode() int { return terminal.ExitCode(c.cmd.ProcessState) }
