package screen

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// ResizeIsSignalled tells whether NotifyResize hears of every change of size.
const ResizeIsSignalled = false

// console reads Ctrl+Z as a key, where os.File takes it for the end of input.
type console struct{}

func (console) Read(p []byte) (int, error) {
	n, err := os.Stdin.Read(p)
	if errors.Is(err, io.EOF) {
		return copy(p, "\x1a"), nil
	}
	return n, err
}

func keyboard() io.Reader { return console{} }

// typedAhead leaves the input where it is: a console keeps keys as they were pressed.
func typedAhead() []byte { return nil }

// EnableSequences has the console obey escape sequences.
func EnableSequences() error {
	var mode uint32
	if err := windows.GetConsoleMode(windows.Stdout, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}

// NotifyResize does nothing: Windows has no signal for it, so callers ask for the size as they draw.
func NotifyResize(chan<- os.Signal) {}

// Suspend fails: Windows has no job control.
func Suspend() error { return errors.New("a program cannot be suspended on Windows") }
