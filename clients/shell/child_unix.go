//go:build unix

package shell

import (
	"os"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/xpty"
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

func (c *child) signalHangUp() { _ = c.cmd.Process.Signal(syscall.SIGHUP) } // It may have ended.
