//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// terminal is a program on a PTY. Output is timed as it is read and emulated later,
// so the emulator neither holds the program up nor takes its processor.
type terminal struct {
	*screen
	pty     *os.File
	started time.Time
	written atomic.Int64
	// arrived signals any output, and asked a request for the cursor's position.
	arrived, asked chan struct{}
	ended          chan struct{}

	mu      sync.Mutex
	backlog []output
}

func startTerminal(cmd *exec.Cmd) (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer slave.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &unix.SysProcAttr{Setsid: true, Setctty: true}
	size := &pty.Winsize{Cols: columns, Rows: rows}
	if err := errors.Join(pty.Setsize(master, size), muteEcho(int(slave.Fd()))); err != nil {
		return nil, errors.Join(err, master.Close())
	}
	t := &terminal{
		screen: newScreen(master), pty: master,
		arrived: make(chan struct{}, 1), asked: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	go t.read(int(master.Fd()))
	t.started = time.Now()
	if err := cmd.Start(); err != nil {
		t.close()
		return nil, err
	}
	return t, cmd.Process.Release()
}

// muteEcho keeps the kernel from showing keys on behalf of a program that is still starting.
func muteEcho(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ECHO
	return unix.IoctlSetTermios(fd, unix.TCSETS, modes)
}

// read blocks in the kernel, which wakes it sooner than Go's poller would.
func (t *terminal) read(fd int) {
	defer close(t.ended)
	_ = unix.SetNonblock(fd, false)
	buffer := make([]byte, 1<<16)
	for {
		n, err := unix.Read(fd, buffer)
		at := time.Now()
		if errors.Is(err, unix.EINTR) {
			continue
		} else if n <= 0 {
			return
		}
		t.written.Add(int64(n))
		t.mu.Lock()
		t.backlog = append(t.backlog, output{at, bytes.Clone(buffer[:n])})
		t.mu.Unlock()
		nudge(t.arrived)
		if bytes.Contains(buffer[:n], []byte(ansi.RequestCursorPositionReport)) {
			nudge(t.asked)
		}
	}
}

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// press sends keys. If the program has ended, the next await says so.
func (t *terminal) press(keys string) { _, _ = t.pty.WriteString(keys) }

func (t *terminal) catchUp() {
	t.mu.Lock()
	backlog := t.backlog
	t.backlog = nil
	t.mu.Unlock()
	for _, out := range backlog {
		t.show(out)
	}
}

// standBy waits for an event with the emulator idle, unless the program needs an answer from it.
func standBy[T any](t *terminal, event <-chan T) T {
	for {
		select {
		case value := <-event:
			return value
		case <-t.asked:
			t.catchUp()
		}
	}
}

var errTimeout = errors.New("timed out")

// await emulates output until done is true.
func (t *terminal) await(limit time.Duration, done func() bool) error {
	deadline := time.Now().Add(limit)
	for t.catchUp(); !done(); t.catchUp() {
		if time.Now().After(deadline) {
			return errTimeout
		}
		select {
		case <-t.arrived:
		case <-time.After(time.Until(deadline)):
		case <-t.ended:
			t.catchUp()
			return errors.New("the program ended")
		}
	}
	return nil
}

func (t *terminal) shows(text string) bool { return strings.Contains(t.emulator.String(), text) }

func (t *terminal) awaitText(text string) error {
	if err := t.await(patience, func() bool { return t.shows(text) }); err != nil {
		return fmt.Errorf("%q never showed: %w", text, err)
	}
	return nil
}

func (t *terminal) close() {
	t.screen.close()
	_ = t.pty.Close()
}
