//go:build unix

package nvim_test

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
)

type tape struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *tape) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *tape) holds(text string) func() bool {
	return func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return strings.Contains(t.text.String(), text)
	}
}

func TestAPromptMovesFromNeovimToTheTerminalAndBack(t *testing.T) {
	bed, model := stage(t, edit("a.txt", "old", "new"), scripted.Say("all done"))
	bed.Write("a.txt", "old\n")
	first := start(t, bed)
	first.keys(":Agentls<CR>change the fi<Esc>:qall<CR>")
	<-first.exited

	cmd := bed.Command("-c")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 30})
	require.NoError(t, err)
	defer terminal.Close()
	var shown tape
	go func() { _, _ = io.Copy(&shown, terminal) }()
	first.poll("the draft in the terminal", shown.holds("change the fi"))
	_, err = terminal.WriteString("le please\r")
	require.NoError(t, err)
	first.poll("the approval in the terminal", shown.holds("Edit a.txt"))
	require.NoError(t, cmd.Process.Kill())
	_ = cmd.Wait()

	second := start(t, bed, "a.txt")
	second.command("Agentls")
	second.see("? Edit a.txt")
	second.allow("<Esc>gy")
	second.finish("all done")
	assert.Equal(t, "change the file please", told(model, 0))
	assert.Equal(t, "new\n", bed.Read("a.txt"))
	assert.Equal(t, "new", second.lua("T.text(vim.fn.bufnr('a.txt'))"))
}
