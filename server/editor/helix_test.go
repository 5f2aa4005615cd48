package editor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// helix is the real editor in a tmux of its own, set up as the manual says.
type helix struct {
	t   *testing.T
	bed *testbed.Bed
}

func startHelix(t *testing.T, bed *testbed.Bed, file string) helix {
	hx, unshare := testbed.Need(t, "hx"), testbed.Need(t, "unshare")
	if exec.Command(unshare, "-rn", "true").Run() != nil {
		testbed.Missing(t, "a network namespace (unshare and ip)")
	}
	manual, err := os.ReadFile(filepath.Join(testbed.Repo(), "docs", "editors.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	config := filepath.Join(bed.Env.Get("XDG_CONFIG_HOME"), "helix")
	bed.Write(filepath.Join(config, "languages.toml"), strings.Replace(blocks[0][1], `"gopls", `, "", 1))
	bed.Write(filepath.Join(config, "config.toml"), blocks[1][1])

	require.NoError(t, os.Mkdir(bed.Path(".helix"), 0o700)) // Or a repository further up would be the workspace.
	bed.Editor()                                            // Starts the daemon outside the namespace, where it reaches the model.
	h := helix{t, bed}
	h.tmux("new-session", "-d", "-x", "120", "-y", "30", unshare, "-rn", hx, file)
	t.Cleanup(func() { h.tmux("kill-server") })
	return h
}

func (h helix) tmux(args ...string) string {
	cmd := exec.Command(testbed.Need(h.t, "tmux"), append([]string{"-S", filepath.Join(h.bed.Root, "tmux"), "-f", os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = h.bed.Dir, h.bed.Env
	output, err := cmd.CombinedOutput()
	require.NoError(h.t, err, "%s", output)
	return string(output)
}

// await presses keys until the screen shows text. A screen can only be polled.
func (h helix) await(text string, keys ...string) {
	h.t.Helper()
	var screen string
	for start, polls := time.Now(), 0; time.Since(start) < testbed.Patience; polls++ {
		if screen = h.tmux("capture-pane", "-p"); strings.Contains(screen, text) {
			return
		}
		if len(keys) > 0 && polls%20 == 0 {
			h.tmux(append([]string{"send-keys"}, keys...)...)
		}
		time.Sleep(50 * time.Millisecond)
	}
	h.t.Fatalf("the screen does not show %q:\n%s", text, screen)
}

// pick runs the code action at this place in the menu, counting from 0.
func (h helix) pick(title string, place int) {
	h.t.Helper()
	h.await(title, "Space", "a")
	for range place {
		h.tmux("send-keys", "Down")
	}
	h.tmux("send-keys", "Enter")
}

func TestHelix(t *testing.T) {
	const before, after = "// make it 😀 one\r\nvar s, x = \"😀\", 0\r\n", "// made 😀 one\r\nvar s, x = \"😀\", 1\r\n"
	bed := testbed.New(t)
	bed.Write("a.go", before)
	model := bed.Model(scripted.List(
		scripted.Use("write", args{"path": "a.go", "content": strings.ReplaceAll(after, "\r", "")}), scripted.Say("It is one now."),
		scripted.Say("It declares x.\n\nNothing uses it.")))
	h := startHelix(t, bed, "a.go")
	h.await("make it")

	h.pick(comment, 0)
	h.await("Edit a.go")
	h.pick("Allow: Edit a.go", 1)
	h.await("It is one now.")
	h.await(`", 1`)
	assert.Equal(t, after, bed.Read("a.go"))

	// The manual's remedy for the modified mark.
	h.await("[+]")
	h.tmux("send-keys", ":reload", "Enter")
	h.await("a.go    ")

	// One undo takes all of it back, and leaves the buffer with unsaved text.
	h.tmux("send-keys", "u", "g", "g")
	h.await("make it")
	h.await(`", 0`)
	h.pick(explain, 1)
	h.await("3  Nothing uses it.")
	assert.Contains(t, told(model, 2), "make it 😀 one\nvar s, x = \"😀\", 0")
}
