//go:build unix

package screen

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentls/internal/base/stdin"
)

// ResizeIsSignalled tells whether NotifyResize hears of every change of size.
const ResizeIsSignalled = true

func keyboard() io.Reader { return stdin.Open() }

// typedAhead takes the input that waits. It uses select, since macOS cannot poll a terminal.
func typedAhead() []byte {
	var ready unix.FdSet
	fd := int(os.Stdin.Fd())
	ready.Set(fd)
	if n, _ := unix.Select(fd+1, &ready, nil, nil, &unix.Timeval{}); n < 1 {
		return nil
	}
	typed := make([]byte, 4<<10)
	n, _ := os.Stdin.Read(typed) // A terminal that is gone shows in the next read.
	return typed[:n]
}

// EnableSequences has the terminal obey escape sequences, which here it always does.
func EnableSequences() error { return nil }

// NotifyResize sends to resized whenever the window's size changes.
func NotifyResize(resized chan<- os.Signal) { signal.Notify(resized, syscall.SIGWINCH) }

// Suspend stops the job, as Ctrl+Z does, and returns when it goes on. Where no
// shell controls jobs the system discards the signal, and it returns shortly.
func Suspend() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	// Another thread may take the signal; this one must not retake the terminal before it does.
	select {
	case <-continued:
	case <-time.After(200 * time.Millisecond):
	}
	return nil
}
