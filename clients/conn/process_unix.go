//go:build unix

package conn

import (
	"os/exec"
	"syscall"
)

// shieldFromKeyboard keeps Ctrl+C and Ctrl+Z from the server, so that the client
// can still tell it to cancel.
func shieldFromKeyboard(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
