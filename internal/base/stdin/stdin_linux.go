// Package stdin opens standard input for a process that spends its life reading it.
package stdin

import (
	"os"
	"syscall"
)

// Open returns standard input, in a form that Go's poller can wait on where it is a
// pipe or a terminal. After each read that blocks a thread instead, the runtime's
// monitor polls for milliseconds, which is a third of an interactive process's CPU time.
//
// The file is opened anew, so that other holders do not find theirs non-blocking.
func Open() *os.File {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice) == 0 {
		return os.Stdin
	}
	own, err := os.OpenFile("/proc/self/fd/0", os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil { // As after su, when the terminal is another user's.
		return os.Stdin
	}
	return own
}
