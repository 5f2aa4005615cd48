//go:build unix

package tui

import (
	"io"
	"os"
	"testing"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"agentls/clients/tui/screen"
)

// ownTerminal makes a new terminal standard input and output, and returns its keyboard.
func ownTerminal(t *testing.T) *os.File {
	keyboard, tty, err := pty.Open()
	require.NoError(t, err)
	stdin, err := unix.Dup(unix.Stdin)
	require.NoError(t, err)
	require.NoError(t, unix.Dup2(int(tty.Fd()), unix.Stdin))
	stdout := os.Stdout
	os.Stdout = tty
	t.Cleanup(func() {
		os.Stdout = stdout
		assert.NoError(t, unix.Dup2(stdin, unix.Stdin))
		assert.NoError(t, unix.Close(stdin))
		assert.NoError(t, tty.Close())
		assert.NoError(t, keyboard.Close())
	})
	return keyboard
}

func TestAPanicRestoresTheTerminal(t *testing.T) {
	ownTerminal(t)
	modes := func() *term.State {
		modes, err := term.GetState(os.Stdin.Fd())
		require.NoError(t, err)
		return modes
	}
	before := modes()
	terminal, err := screen.Open()
	require.NoError(t, err)
	require.NotEqual(t, before, modes())
	assert.PanicsWithValue(t, "bug", func() { (&app{terminal: terminal}).update(func() { panic("bug") }) })
	assert.Equal(t, before, modes())
}

func TestEnterTypedBeforeTheStartIsStillEnter(t *testing.T) {
	keyboard := ownTerminal(t)
	read := func(from io.Reader, n int) string {
		data := make([]byte, n)
		_, err := io.ReadFull(from, data)
		require.NoError(t, err)
		return string(data)
	}
	_, err := keyboard.WriteString("go\r")
	require.NoError(t, err)
	require.Equal(t, "go\r\n", read(keyboard, 4), "the echo")
	terminal, err := screen.Open()
	require.NoError(t, err)
	defer terminal.Release()
	assert.Equal(t, "go\r", read(terminal, 3))
	_, err = keyboard.WriteString("\n")
	require.NoError(t, err)
	assert.Equal(t, "\n", read(terminal, 1), "Ctrl+J")
}
