//go:build unix

package cli

import "golang.org/x/sys/unix"

// terminalLeader returns the first process of the terminal that this one runs in.
func terminalLeader() int {
	leader, _ := unix.Getsid(0) // It cannot fail for the process itself.
	return leader
}
