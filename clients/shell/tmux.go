package shell

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agentls/internal/base/environ"
	"agentls/session/state"
)

// tmux is the tmux that the wrapper runs in. A nil one does nothing.
type tmux struct {
	// pane is the wrapper's own.
	pane string
	// env goes to each new pane, which would otherwise have that of the tmux server.
	env environ.Env

	mu    sync.Mutex // Held while the split opens or closes.
	split atomic.Pointer[string]
}

func findTmux(env environ.Env) *tmux {
	if env.Get("TMUX") == "" || env.Get("TMUX_PANE") == "" {
		return nil
	}
	inherited := env.Without("TMUX", "TMUX_PANE", "TERM", "PWD", "SHLVL", state.DelegateVariable)
	return &tmux{pane: env.Get("TMUX_PANE"), env: inherited}
}

// run gives a command on stdin, where no other user sees the keys in it and its length has no limit.
func (*tmux) run(words ...string) (string, error) {
	var script bytes.Buffer
	for _, word := range words {
		script.WriteByte('"')
		for _, b := range []byte(word) {
			fmt.Fprintf(&script, `\%03o`, b)
		}
		script.WriteString(`" `)
	}
	cmd := exec.Command("tmux", "source-file", "-")
	cmd.Stdin = strings.NewReader(script.String() + "\n")
	output, err := cmd.CombinedOutput()
	output = bytes.TrimSpace(output)
	if err != nil {
		return "", fmt.Errorf("tmux %s: %s (%w)", words[0], output, err)
	}
	return string(output), nil
}

// spawn runs a command that makes a pane for argv, and returns the pane's id.
func (t *tmux) spawn(command, env, argv []string) (string, error) {
	for _, entry := range slices.Concat(t.env, env) {
		command = append(command, "-e", entry)
	}
	return t.run(slices.Concat(command, []string{"-P", "-F", "#{pane_id}", "--"}, argv)...)
}

func (t *tmux) splitting(side state.Direction) []string {
	flags := map[state.Direction]string{
		state.DirectionRight: "-h", state.DirectionLeft: "-hb", state.DirectionDown: "-v", state.DirectionUp: "-vb",
	}
	return []string{"split-window", flags[side], "-t", t.pane}
}

func (t *tmux) open(o state.Opening, argv []string) error {
	literal := strings.NewReplacer("#", "##").Replace // tmux expands formats in these two.
	command := t.splitting(o.Direction)
	if o.Placement == state.NewTab {
		window, err := t.run("display-message", "-p", "-t", t.pane, "#{window_id}")
		if err != nil {
			return err
		}
		command = []string{"new-window", "-a", "-t", window, "-n", literal(o.Title)}
	}
	_, err := t.spawn(append(command, "-c", literal(o.Cwd)), o.Env, argv)
	return err
}

// openSplit goes to the agent's pane, which it opens if it is not there.
func (t *tmux) openSplit(side state.Direction, argv []string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if split := t.split.Swap(nil); split != nil {
		if _, err := t.run("select-pane", "-t", *split); err == nil {
			t.split.Store(split)
			return nil
		}
	}
	split, err := t.spawn(t.splitting(side), nil, argv)
	if err == nil {
		t.split.Store(&split)
	}
	return err
}

// closeSplit reports whether the agent's pane was there.
func (t *tmux) closeSplit() bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	split := t.split.Swap(nil)
	if split == nil {
		return false
	}
	_, err := t.run("kill-pane", "-t", *split)
	return err == nil
}

// hasSplit asks tmux, since the person may have closed the pane from within.
func (t *tmux) hasSplit() bool {
	if t == nil {
		return false
	}
	split := t.split.Load()
	if split == nil {
		return false
	}
	_, err := t.run("has-session", "-t", *split)
	return err == nil
}

func (t *tmux) focus() error {
	if t == nil {
		return nil
	}
	if _, err := t.run("select-window", "-t", t.pane); err != nil {
		return err
	}
	_, err := t.run("select-pane", "-t", t.pane)
	return err
}
