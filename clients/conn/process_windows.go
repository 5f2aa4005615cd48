package conn

import (
	"os/exec"
	"syscall"
)

// shieldFromKeyboard keeps Ctrl+C from the server, so that the client can still
// tell it to cancel.
func shieldFromKeyboard(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
