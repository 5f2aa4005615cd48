package nvim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// neovim is a real Neovim with the plugin that the binary installs. Lua code has
// the helpers of testdata/init.lua as T.
type neovim struct {
	t       testing.TB
	bed     *testbed.Bed
	program string
	socket  string
	exited  chan struct{}
}

func testdata(name string) string {
	return filepath.Join(testbed.Repo(), "clients", "nvim", "testdata", name)
}

// stage returns a bed whose model gives these replies.
func stage(t *testing.T, replies ...scripted.Reply) (*testbed.Bed, *scripted.Server) {
	t.Parallel()
	testbed.Need(t, "nvim")
	bed := testbed.New(t)
	return bed, bed.Model(scripted.List(replies...))
}

func start(t testing.TB, bed *testbed.Bed, args ...string) *neovim {
	t.Helper()
	require.Zero(t, bed.Run("install", "nvim").Code)
	dir, err := os.MkdirTemp(bed.Root, "nvim")
	require.NoError(t, err)
	n := &neovim{t: t, bed: bed, program: testbed.Need(t, "nvim"), socket: filepath.Join(dir, "s"), exited: make(chan struct{})}
	cmd := exec.Command(n.program, append([]string{"--headless", "-i", "NONE", "-u", testdata("init.lua"), "--listen", n.socket}, args...)...)
	cmd.Dir, cmd.Env = bed.Dir, bed.Env
	require.NoError(t, cmd.Start())
	go func() { _ = cmd.Wait(); close(n.exited) }()
	t.Cleanup(func() {
		defer func() { _ = cmd.Process.Kill(); <-n.exited }()
		select {
		case <-n.exited:
		default:
			n.quit()
		}
	})
	n.poll("Neovim's start", func() bool {
		entered, _ := n.remote("--remote-expr", "v:vim_did_enter")
		return entered == "1"
	})
	return n
}

// quit also fails the test if Neovim has shown an error.
func (n *neovim) quit() {
	if n.t.Failed() {
		n.t.Log(n.text(`T.screen() .. "\n" .. vim.inspect(T.notes)`))
	}
	assert.NotRegexp(n.t, `E\d+:|[Ee]rror|traceback`, n.text(`vim.fn.execute("messages")`))
	_, _ = n.remote("--remote-send", `<C-\><C-n>:qall!<CR>`) // It may be gone before it answers.
	select {
	case <-n.exited:
	case <-time.After(testbed.Patience):
		n.t.Fatal("Neovim does not quit")
	}
}

func (n *neovim) remote(flag, argument string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), testbed.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, n.program, "--clean", "--headless", "--server", n.socket, flag, argument)
	cmd.Env = n.bed.Env
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// keys types, in the notation of mappings.
func (n *neovim) keys(keys string) {
	n.t.Helper()
	output, err := n.remote("--remote-send", keys)
	require.NoError(n.t, err, output)
}

// command types an Ex command, from any mode.
func (n *neovim) command(line string) {
	n.t.Helper()
	n.keys(`<C-\><C-n>:` + line + "<CR>")
}

// lua returns the value of an expression, or runs statements.
func (n *neovim) lua(code string) any {
	n.t.Helper()
	output, err := n.remote("--remote-expr", "v:lua.T.run('"+strings.ReplaceAll(code, "'", "''")+"')")
	require.NoError(n.t, err, output)
	var outcome struct {
		Result any
		Fault  string
	}
	require.NoError(n.t, json.Unmarshal([]byte(output), &outcome), output)
	require.Empty(n.t, outcome.Fault, code)
	return outcome.Result
}

func (n *neovim) text(code string) string {
	n.t.Helper()
	return fmt.Sprint(n.lua(code))
}

// poll asks again and again, since a wait inside Neovim would keep it from reading keys.
func (n *neovim) poll(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(testbed.Patience); !holds(); time.Sleep(25 * time.Millisecond) {
		require.True(n.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// await waits until an expression has a value.
func (n *neovim) await(code string, want any) {
	n.t.Helper()
	n.poll(fmt.Sprintf("%s to be %#v", code, want), func() bool { return n.text(code) == fmt.Sprint(want) })
}

// see waits until the screen shows a text.
func (n *neovim) see(text string) {
	n.t.Helper()
	n.poll(text, func() bool { return strings.Contains(n.text("T.screen()"), text) })
}

// finish waits until the turn has ended with a text.
func (n *neovim) finish(text string) {
	n.t.Helper()
	n.poll(text, func() bool { return strings.Contains(n.text("T.transcript()"), text) })
	n.await("T.status()", "idle")
}

// open shows the pane and waits for its session.
func (n *neovim) open() {
	n.t.Helper()
	n.command("Agentls toggle")
	n.await("T.status()", "idle")
}

// enter presses Enter on some text of the transcript.
func (n *neovim) enter(text string) {
	n.t.Helper()
	n.keys(`<C-\><C-n>`)
	n.lua(fmt.Sprintf("T.point(%q)", text))
	n.keys("<CR>")
}

// allow waits until the card takes a key that allows, and types.
func (n *neovim) allow(keys string) {
	n.t.Helper()
	n.see("while typing")
	n.keys(keys)
}

// choose answers the picker that is about to open.
func (n *neovim) choose(label string) {
	n.t.Helper()
	n.await("T.labels ~= nil", true)
	n.lua(fmt.Sprintf("T.choose(%q)", label))
}

// observer attaches another client to the pane's session.
func (n *neovim) observer() *testbed.Session {
	n.t.Helper()
	return n.bed.Editor().Attach(n.text("T.chat().id"))
}

// told returns the newest message of the model's nth request.
func told(model *scripted.Server, n int) string { return model.Requests()[n].Last().Text }

func edit(path, old, updated string) scripted.Reply {
	return scripted.Use("edit", scripted.Args{"path": path, "old": old, "new": updated})
}

func shell(command string) scripted.Reply {
	return scripted.Use("shell", scripted.Args{"command": command})
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
