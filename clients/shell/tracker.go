package shell

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"agentls/terminal/integration"
)

// tailSize is the least that a tail keeps. It holds up to twice that.
const tailSize = 128 << 10

// tail keeps the end of what is added to it.
type tail struct {
	data    []byte
	dropped int64
}

func (t *tail) add(p []byte) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailSize {
		cut := len(t.data) - tailSize
		cut += bytes.IndexByte(t.data[cut:cut+tailSize/2], '\n') + 1
		t.data = slices.Delete(t.data, 0, cut)
		t.dropped += int64(cut)
	}
}

func (t *tail) end() int64 { return t.dropped + int64(len(t.data)) }

func (t *tail) since(position int64) string { return string(t.data[max(position-t.dropped, 0):]) }

// tracker follows the shell's state through its output.
type tracker struct {
	scanner integration.Scanner
	cwd     string
	// running tells that a command runs, and atPrompt that no line has been entered since the prompt.
	running, atPrompt bool
	command           string
	// transcript has the commands with their output, and no prompts.
	transcript  tail
	outputStart int64
	modes       modes
}

// finished is a command that has ended.
type finished struct {
	command, output string
	exitCode        int
}

// follow takes a mark, and returns the command that it ends, if any.
func (t *tracker) follow(mark integration.Mark) *finished {
	switch mark.Kind {
	case integration.PromptStart:
		t.atPrompt = !t.running
	case integration.CommandStart:
		if !t.running { // Each line of a paste may have its own mark.
			t.transcript.add([]byte("$ " + mark.Text + "\n"))
			t.running, t.atPrompt = true, false
			t.command = mark.Text
			t.outputStart = t.transcript.end()
		}
	case integration.CommandEnd:
		if t.running {
			done := &finished{command: t.command, output: t.transcript.since(t.outputStart), exitCode: mark.ExitCode}
			t.running = false
			t.transcript.add(fmt.Appendf(nil, "\n[exit code %d]\n", mark.ExitCode))
			return done
		}
	case integration.Directory:
		t.cwd = mark.Text
	case integration.ModesSet, integration.ModesReset:
		for mode := range strings.SplitSeq(mark.Text, ";") {
			t.modes.change(mode, mark.Kind == integration.ModesSet)
		}
	}
	return nil
}

// modes are the terminal's private modes that differ from their defaults, among those that the pane would disturb.
type modes []string

func onByDefault(mode string) bool { return mode == "7" || mode == "25" } // Wrapping, the cursor.

func isAltScreen(mode string) bool { return mode == "47" || mode == "1047" || mode == "1049" }

func (m *modes) change(mode string, on bool) {
	switch mode {
	case "1", "7", "25", "47", "1000", "1002", "1003", "1004", "1005", "1006", "1047", "1049", "2004":
		*m = slices.DeleteFunc(*m, func(other string) bool { return other == mode })
		if on != onByDefault(mode) {
			*m = append(*m, mode)
		}
	}
}

func (m modes) fullScreen() bool { return slices.ContainsFunc(m, isAltScreen) }

// sequence returns what puts the modes in force, or else back to their defaults.
func (m modes) sequence(inForce bool) string {
	var sequence strings.Builder
	for _, mode := range m {
		final := "l"
		if inForce != onByDefault(mode) {
			final = "h"
		}
		sequence.WriteString("\x1b[?" + mode + final)
	}
	return sequence.String()
}
