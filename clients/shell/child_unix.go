//go:build unix

package shell

import (
	"os"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/xpty"
	"golang.org/x/sys/unix"
)

func (c *child) start() error {
	slave := c.pty.(*xpty.UnixPty).Slave()
	defer slave.Close()
	settings, err := term.GetState(os.Stdin.Fd())
	if err != nil {
		return err
	}
	if err := term.SetState(slave.Fd(), settings); err != nil {
		return err
	}
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return c.pty.Start(c.cmd)
}

// letGather pauses after a read of a few lines. A reader that keeps up with bulk output
// is woken for each, which slows the writer. Go's own timers cannot wait so briefly.
func letGather(read int) {
	if read >= 64 && read < 2048 {
		_, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 30}) // A signal only shortens it.
	}
}

func (c *child) signalHangUp() { _ = c.cmd.Process.Signal(syscall.SIGHUP) } // It may have ended.
