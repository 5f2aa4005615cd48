//go:build unix

package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// findShell prefers bash, as which the permission rules read a command.
func findShell(path []string) (string, error) {
	var files []string
	for _, dir := range path {
		files = append(files, filepath.Join(dir, "bash"))
	}
	if shell, ok := firstProgram(append(files, "/bin/bash", "/bin/sh")); ok {
		return shell, nil
	}
	return "", errors.New("found no shell to run commands; install bash")
}

// ExitCode returns how a process ended, as a shell would report it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
