//go:build unix

package shell_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

// desk is a tmux server, which plays the terminal emulator.
type desk struct {
	*testbed.Bed
	t    *testing.T
	tmux string
}

// pane is one of tmux's.
type pane struct {
	*desk
	id string
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{Bed: testbed.New(t), t: t, tmux: testbed.Need(t, "tmux")}
	d.Env = append(d.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "SHELL=/bin/bash")
	d.Write(filepath.Join(d.Env.Home(), ".bashrc"), "PS1='ready> '\n")
	// Without this folder, fish starts a job that reads every manual page.
	d.Write(filepath.Join(d.Root, "data/fish/generated_completions/none.fish"), "")
	t.Cleanup(d.close)
	return d
}

// close waits for the wrappers, since one whose shell is slow to end would start the bed's daemon again.
func (d *desk) close() {
	_ = d.command("kill-server").Run() // It may have ended with its last pane.
	require.Eventually(d.t, func() bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(d.Processes())), func(line string) bool { return strings.Contains(line, "agentls shell") })
	}, testbed.Patience, 40*time.Millisecond)
}

func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command(d.tmux, slices.Concat([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(d.Root, "tmux")}, args)...)
	cmd.Dir, cmd.Env = d.Dir, d.Env
	return cmd
}

func (d *desk) run(args ...string) string {
	d.t.Helper()
	output, err := d.command(args...).CombinedOutput()
	require.NoError(d.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (d *desk) start(argv ...string) pane {
	return pane{d, d.run(slices.Concat([]string{"new-session", "-d", "-x", "110", "-y", "36", "-P", "-F", "#{pane_id}", "env"}, argv)...)}
}

// shell starts `agentls shell` as in a terminal without tmux, and waits until the server knows it.
func (d *desk) shell(args ...string) pane {
	return d.hosted(slices.Concat([]string{"-u", "TMUX", "agentls", "shell"}, args)...)
}

func (d *desk) hosted(argv ...string) pane {
	d.t.Helper()
	count := func() int { return strings.Count(d.Run("term", "list").Stdout, "\n") }
	before := count()
	p := d.start(argv...)
	p.await("ready>")
	p.until("the terminal to be registered", func() bool { return count() > before })
	return p
}

// other waits for a pane that is none of these.
func (p pane) other(known ...pane) pane {
	p.t.Helper()
	var found []string
	p.until("another pane", func() bool {
		found = slices.DeleteFunc(strings.Fields(p.run("list-panes", "-a", "-F", "#{pane_id}")), func(id string) bool {
			return id == p.id || slices.ContainsFunc(known, func(k pane) bool { return k.id == id })
		})
		return len(found) > 0
	})
	return pane{p.desk, found[0]}
}

func (p pane) press(keys ...string) { p.run(append([]string{"send-keys", "-t", p.id}, keys...)...) }

func (p pane) enter(line string) {
	p.press("-l", "--", line)
	p.press("Enter")
}

func (p pane) screen() string { return p.run("capture-pane", "-p", "-t", p.id) + "\n" }

func (p pane) format(format string) string { return p.run("display-message", "-p", "-t", p.id, format) }

// until polls, which is all that tmux offers.
func (p pane) until(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(testbed.Patience); !holds(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s on:\n%s", what, p.screen())
		}
	}
}

func (p pane) await(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(text, func() bool { return strings.Contains(p.screen(), text) })
	}
}

// awaitPrompt waits for an empty prompt, after which news may stand, as the last line.
func (p pane) awaitPrompt() {
	p.t.Helper()
	p.until("an empty prompt", func() bool {
		lines := strings.Split(strings.TrimSpace(p.screen()), "\n")
		last := lines[len(lines)-1]
		return last == "ready>" || strings.HasPrefix(last, "ready>    ")
	})
}
