package shell

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/server/api"
	"agentls/session/state"
	"agentls/terminal/integration"
)

// verdictWait is the longest that the prompt after a failure waits for the server, whose indicator goes above it.
const verdictWait = 250 * time.Millisecond

// output passes the shell's output to the screen, in one write unless a command has failed in it.
func (w *wrapper) output(data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for scanned := 0; scanned < len(data); {
		n, mark := w.scanner.Scan(data[scanned:])
		if w.running || !w.config.Integrated {
			w.transcript.add(data[scanned : scanned+n])
		}
		scanned += n
		if answered := w.reportMark(mark); answered != nil {
			w.emit(data[:scanned])
			data = data[scanned:]
			scanned = 0
			w.indicate(answered)
		}
	}
	w.emit(data)
}

func (w *wrapper) emit(data []byte) {
	if w.pane != nil {
		w.held.add(data)
	} else if len(data) > 0 {
		w.flashedAt = 0
		_, _ = os.Stdout.Write(data) // A terminal that is gone shows in the next read.
	}
}

// reportMark tells the server of a mark. For a failure it returns a channel that is closed with the server's answer.
func (w *wrapper) reportMark(mark integration.Mark) <-chan struct{} {
	wasRunning, wasFullScreen := w.running, w.modes.fullScreen()
	done := w.follow(mark)
	switch {
	case w.running && !wasRunning:
		params := api.CommandStartedParams{TerminalID: w.config.TerminalID, Command: w.command}
		tell(w.client, api.TerminalCommandStarted, params, func() {})
	case wasFullScreen && !w.modes.fullScreen():
		w.typed = 0 // The keys were the program's.
	case mark.Kind == integration.PromptStart:
		close(w.prompted)
		w.prompted = make(chan struct{})
		w.typeFirstLine()
		w.offerNews()
	case done != nil:
		w.pasting = false
		answered := make(chan struct{})
		params := api.CommandFinishedParams{
			TerminalID: w.config.TerminalID, Cwd: w.cwd,
			Command: done.command, ExitCode: done.exitCode, Output: done.output,
		}
		tell(w.client, api.TerminalCommandFinished, params, func() { close(answered) })
		if state.CutShort(done.exitCode) {
			break
		}
		w.last = params
		w.lit = false
		if done.exitCode != 0 && w.online {
			return answered
		}
	}
	return nil
}

// tell sends a notification as a request, whose answer follows the updates that it causes.
func tell[P any](client *conn.Client, method api.Notification[P], params P, done func()) {
	conn.Go(client, api.Request[P, api.Null](method), params, func(api.Null, error) { done() })
}

func (w *wrapper) typeFirstLine() {
	if line := w.config.FirstLine; line != "" {
		w.config.FirstLine = ""
		go w.shell.write(line + "\r")
	}
}

// indicate prints the indicator on a line of its own, before the shell draws its prompt.
func (w *wrapper) indicate(answered <-chan struct{}) {
	w.mu.Unlock()
	late := false
	select {
	case <-answered:
	case <-time.After(verdictWait):
		late = true
	}
	w.mu.Lock()
	if late {
		go func() {
			<-answered
			w.locked(func() { w.flash(w.light()) })
		}()
	} else if text := w.light(); text != "" {
		// The spaces wrap only if the cursor is not at the start of a line.
		width, _ := size()
		w.emit([]byte(strings.Repeat(" ", width) + "\r" + ansi.EraseLineRight + w.paint("31", text) + "\r\n"))
	}
}

// light returns the indicator, if the server has taken the last command for a failure.
func (w *wrapper) light() string {
	w.lit = w.ownsFailure()
	if !w.lit {
		return ""
	}
	return fmt.Sprintf("✗ exit %d · %s to fix", w.session.Failure.ExitCode, w.keys.Key(keymap.Fix))
}

func (w *wrapper) ownsFailure() bool {
	return w.session.Failure != nil && w.session.Failure.TerminalID == w.config.TerminalID
}

func (w *wrapper) paint(color, text string) string {
	if w.config.Env.Get("NO_COLOR") != "" {
		return text
	}
	return "\x1b[0;" + color + "m" + text + ansi.ResetStyle
}
