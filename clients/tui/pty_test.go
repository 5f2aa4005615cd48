//go:build unix

package tui_test

import (
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

// Keys, as a terminal sends them.
const (
	enter, altEnter, shiftEnter = "\r", "\x1b\r", "\x1b[13;2u"
	tab, shiftTab, esc          = "\t", "\x1b[Z", "\x1b[27u"
	up, down, altUp             = "\x1b[A", "\x1b[B", "\x1b[1;3A"
	altY, altN, altC            = "\x1by", "\x1bn", "\x1bc"
	ctrlC, ctrlD, ctrlG, ctrlJ  = "\x03", "\x04", "\x07", "\n"
	ctrlO, ctrlQ, ctrlR         = "\x0f", "\x11", "\x12"
	ctrlS, ctrlU, ctrlZ         = "\x13", "\x15", "\x1a"
	ctrlY                       = "\x19"
	allow, allowEdits           = "\x1d", "\x1e"
	f2, f3                      = "\x1bOQ", "\x1bOR"
	focus                       = "\x1b[I"
	blur                        = "\x1b[O"
)

func paste(text string) string { return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd }

// window is a terminal emulator with a program in it.
type window struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	changed chan struct{}
	exited  chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
}

// chat opens the client in 80 by 30 cells, and waits for its session.
func chat(t testing.TB, bed *testbed.Bed, args ...string) *window {
	w := open(t, bed.Command(args...), 80, 30)
	w.await(" mode")
	return w
}

func open(t testing.TB, cmd *exec.Cmd, width, height int) *window {
	w := &window{t: t, cmd: cmd, emulator: vt.NewEmulator(width, height), changed: make(chan struct{}, 1), exited: make(chan struct{})}
	w.emulator.SetBackgroundColor(color.Black)
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	require.NoError(t, err)
	w.pty = interruptible(t, master)
	go func() { _, _ = io.Copy(w.pty, w.emulator); _, _ = io.Copy(io.Discard, w.emulator) }()
	go func() {
		_, _ = io.Copy(w, w.pty)
		_ = cmd.Wait()
		close(w.exited)
	}()
	t.Cleanup(func() {
		w.hangUp()
		_ = w.emulator.InputPipe().(io.Closer).Close()
	})
	return w
}

// interruptible returns a file that Close really closes while a Read waits.
func interruptible(t testing.TB, file *os.File) *os.File {
	defer file.Close()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(int(file.Fd()))
	require.NoError(t, err)
	syscall.CloseOnExec(fd)
	require.NoError(t, syscall.SetNonblock(fd, true))
	return os.NewFile(uintptr(fd), file.Name())
}

func (w *window) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.raw = append(w.raw, p...)
	select {
	case w.changed <- struct{}{}:
	default:
	}
	return w.emulator.Write(p)
}

// press sends keys in one write.
func (w *window) press(keys ...string) {
	_, err := w.pty.WriteString(strings.Join(keys, ""))
	require.NoError(w.t, err)
}

func (w *window) resize(width, height int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.emulator.Resize(width, height)
	require.NoError(w.t, pty.Setsize(w.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// screen returns what is visible, without spaces at the ends of rows.
func (w *window) screen() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return trimRows(w.emulator.String())
}

// text returns the scrollback and the screen.
func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var rows []string
	for _, line := range w.emulator.Scrollback().Lines() {
		rows = append(rows, line.String())
	}
	return trimRows(strings.Join(append(rows, w.emulator.String()), "\n"))
}

func trimRows(text string) string {
	var trimmed strings.Builder
	for row := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimRight(row, " \n") + "\n")
	}
	return trimmed.String()
}

// bytes returns all that the program has written.
func (w *window) bytes() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.raw)
}

// caret returns the cursor's row and column.
func (w *window) caret() (row string, col int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := w.emulator.CursorPosition()
	return strings.TrimRight(strings.Split(w.emulator.String()+strings.Repeat("\n", at.Y), "\n")[at.Y], " "), at.X
}

func (w *window) until(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.After(testbed.Patience); !holds(); {
		select {
		case <-w.changed:
		case <-deadline:
			require.FailNow(w.t, "waited in vain for "+what, w.text())
		}
	}
}

// await waits until all of these are on the screen at once.
func (w *window) await(texts ...string) {
	w.t.Helper()
	w.until(strings.Join(texts, " and "), func() bool {
		screen := w.screen()
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

func (w *window) awaitGone(text string) {
	w.t.Helper()
	w.until("the end of "+text, func() bool { return !strings.Contains(w.screen(), text) })
}

func (w *window) awaitBytes(sequence string) {
	w.t.Helper()
	w.until(sequence, func() bool { return strings.Contains(w.bytes(), sequence) })
}

// awaitComposer waits until the composer holds one row with this text.
func (w *window) awaitComposer(text string) { w.t.Helper(); w.await("─\n❯ " + text + "\n─") }

// awaitIdle waits for a text, and for the end of the turn with an empty composer.
func (w *window) awaitIdle(text string) { w.t.Helper(); w.await(text, "❯ Ask for a change") }

// hangUp closes the terminal under the program.
func (w *window) hangUp() {
	_ = w.pty.Close()
	w.exitCode()
}

func (w *window) exitCode() int {
	w.t.Helper()
	select {
	case <-w.exited:
	case <-time.After(testbed.Patience):
		require.FailNow(w.t, "the program did not exit", w.text())
	}
	return w.cmd.ProcessState.ExitCode()
}
