// Package screen owns the terminal: its modes, the decoding of its input, and drawing by difference.
package screen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// Shift+Enter differs from Enter only under kitty's keyboard protocol or xterm's modifyOtherKeys.
// A terminal ignores the one that it lacks.
const (
	enterModes = ansi.SetModeBracketedPaste + ansi.SetModeFocusEvent + "\x1b[>1u" + "\x1b[>4;1m"
	// LeaveModes undoes them.
	LeaveModes = "\x1b[>4m" + "\x1b[<u" + ansi.ResetModeFocusEvent + ansi.ResetModeBracketedPaste + ansi.ShowCursor
)

// Terminal is the terminal on standard input and output.
type Terminal struct {
	io.Reader
	io.Writer
	// cooked is the state to restore, and nil while the terminal is released.
	cooked *term.State
	alt    bool
}

// Check fails unless standard input and output are a terminal.
func Check() error {
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("the chat needs a terminal; in a script or a pipe, use `agentls run PROMPT`")
	}
	return nil
}

// Open takes the terminal. What was typed before stays to be read.
func Open() (*Terminal, error) {
	t := &Terminal{Reader: keyboard(), Writer: os.Stdout}
	if err := t.Acquire(); err != nil {
		return t, err
	}
	// Until now the terminal has turned each Enter into Ctrl+J.
	typed := bytes.ReplaceAll(typedAhead(), []byte("\n"), []byte("\r"))
	t.Reader = io.MultiReader(bytes.NewReader(typed), t.Reader)
	return t, nil
}

// Acquire puts the terminal into the modes that the client needs.
func (t *Terminal) Acquire() error {
	cooked, err := term.MakeRaw(os.Stdin.Fd())
	if err == nil {
		t.cooked = cooked
		err = EnableSequences()
	}
	if err != nil {
		return fmt.Errorf("cannot set up the terminal: %w", err)
	}
	t.Send(enterModes)
	return nil
}

// Release restores the terminal, for another program or for good.
func (t *Terminal) Release() {
	if t.cooked == nil {
		return
	}
	t.UseAltScreen(false)
	t.Send(LeaveModes)
	_ = term.Restore(os.Stdin.Fd(), t.cooked) // It fails only when the terminal is gone.
	t.cooked = nil
}

// UseAltScreen switches to the alternate screen, with the cursor in its corner, or back.
func (t *Terminal) UseAltScreen(on bool) {
	switch {
	case on && !t.alt:
		t.Send(ansi.SetModeAltScreenSaveCursor + ansi.CursorHomePosition)
	case !on && t.alt:
		t.Send(ansi.ResetModeAltScreenSaveCursor)
	}
	t.alt = on
}

// Send writes a control sequence. A terminal that is gone shows in the next read.
func (t *Terminal) Send(sequence string) { _, _ = io.WriteString(t, sequence) }

// Size returns the window's columns and rows, or 80 by 24 where it does not tell.
func (t *Terminal) Size() (width, height int) {
	width, height, _ = term.GetSize(os.Stdout.Fd())
	return cmp.Or(width, 80), cmp.Or(height, 24)
}
