package shell

import (
	"io"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// unknownLength stands for the length of a line after a key whose effect is not known.
const unknownLength = 1 << 20

func (w *wrapper) readKeys(keyboard io.Reader) {
	for buffer := make([]byte, 16<<10); ; {
		read, err := keyboard.Read(buffer)
		if err != nil {
			w.shell.hangUp()
			return
		}
		if !screen.ResizeIsSignalled {
			w.resize()
		}
		for data := buffer[:read]; len(data) > 0; {
			n, to := w.route(data)
			if to != nil {
				_, _ = to.pty.Write(data[:n]) // A child's end is noticed where its output is read.
			}
			data = data[n:]
		}
	}
}

// route returns how many bytes at the start of data go to one child, which is nil if they are used up here.
func (w *wrapper) route(data []byte) (int, *child) {
	w.mu.Lock()
	defer w.mu.Unlock()
	to := w.pane
	if to == nil {
		to = w.shell
	}
	for passed := 0; passed < len(data); {
		n, event := w.decoder.Decode(data[passed:])
		n = max(n, 1)
		if act := w.intercept(event); act == nil {
			w.note(event)
			passed += n
		} else if passed > 0 {
			return passed, to
		} else {
			return n, act()
		}
	}
	return len(data), to
}

// intercept returns the wrapper's own action for an event, or nil.
// The action returns the child that is to get the event too, if any.
func (w *wrapper) intercept(event uv.Event) func() *child {
	key, pressed := event.(uv.KeyPressEvent)
	if pressed {
		w.unflash()
	}
	var action keymap.Action
	// A program gets every Alt key, since Esc and then a letter can arrive as one.
	if pressed && !w.pasting && (w.pane != nil || w.atPrompt || key.Mod&uv.ModAlt == 0) {
		action = w.keys.Action(key.Keystroke())
	}
	only := func(act func()) func() *child { return func() *child { act(); return nil } }
	pane := w.pane
	switch {
	case pane != nil && action == keymap.Pane:
		// With the key, the pane saves all that was typed before it, and quits.
		return func() *child {
			w.leavePane()
			return pane
		}
	case pane != nil:
		return nil
	case w.task != nil:
		return only(func() { w.editTask(event) })
	case action == keymap.Pane:
		return only(w.togglePane)
	case action == keymap.Fix && (w.lit || w.session.Failure != nil):
		return only(w.fix)
	case pressed && key.Text == "?" && w.atPrompt && w.typed == 0 && !w.pasting && !w.modes.fullScreen():
		return only(func() {
			w.task = []string{}
			show(w.paint("36", "?"))
		})
	}
	return nil
}

// note follows what the shell's line holds, as far as keys tell.
func (w *wrapper) note(event uv.Event) {
	switch event := event.(type) {
	case uv.PasteStartEvent:
		w.pasting = true
	case uv.PasteEndEvent:
		w.pasting = false
	case uv.KeyPressEvent:
		key := event.Keystroke()
		switch {
		case w.pane != nil, key == "ctrl+l":
		case w.pasting:
			w.typed = unknownLength
		case key == "enter" || key == "ctrl+j":
			w.typed = 0
			w.atPrompt = false
		case key == "ctrl+c" || key == "ctrl+u":
			w.typed = 0
		case key == "backspace":
			w.typed = max(w.typed-1, 0)
		case event.Text != "" && key != "space": // A space may expand an abbreviation.
			w.typed += len(event.Text)
		default:
			w.typed = unknownLength
		}
	}
}

// fix first reports the failure that the indicator shows again, if a restart or another terminal has displaced it.
func (w *wrapper) fix() {
	if w.lit && !w.ownsFailure() {
		tell(w.client, api.TerminalCommandFinished, w.last, func() {})
	}
	params := api.SendParams{SessionID: w.session.ID, Text: "/fix", Force: true}
	conn.Go(w.client, api.ChatSend, params, func(_ state.Sent, err error) { w.report(err) })
	w.showPane()
}

// editTask is the line editor behind "?". The shell never sees the text, so no character of it needs quoting.
func (w *wrapper) editTask(event uv.Event) {
	key, pressed := event.(uv.KeyPressEvent)
	if !pressed {
		w.note(event)
		return
	}
	text := key.Text
	stroke := key.Keystroke()
	switch {
	case w.pasting && (stroke == "enter" || stroke == "ctrl+j"):
		text = "\n"
	case w.pasting && stroke == "tab":
		text = "\t"
	case stroke == "enter" || stroke == "ctrl+j":
		w.delegate(strings.TrimSpace(strings.Join(w.task, "")))
	case stroke == "backspace" && len(w.task) > 0:
		w.eraseTask(len(w.task) - 1)
	case stroke == "backspace", stroke == "esc", stroke == "ctrl+c", stroke == "ctrl+u":
		w.eraseTask(0)
		w.task = nil
		show("\b \b")
	}
	if text != "" {
		w.task = append(w.task, text)
		show(echoOf(text))
	}
}

func echoOf(text string) string {
	return strings.NewReplacer("\n", "↵", "\t", " ").Replace(safetext.Text(text))
}

func (w *wrapper) eraseTask(keep int) {
	show(strings.Repeat("\b \b", ansi.StringWidth(echoOf(strings.Join(w.task[keep:], "")))))
	w.task = w.task[:keep]
}

// delegate prints the outcome below the task, and has the shell draw a new prompt.
func (w *wrapper) delegate(task string) {
	w.task = nil
	if task == "" {
		go w.shell.write("\r")
		return
	}
	params := api.TermOpenParams{Aim: api.Aim{Pid: w.shell.cmd.Process.Pid}, Text: task}
	conn.Go(w.client, api.TermDelegate, params, func(_ api.TermOpenResult, err error) {
		w.locked(func() {
			if err != nil {
				w.emit([]byte("\r\n" + w.paint("31", "agentls: "+safetext.Line(err.Error()))))
			}
			if w.atPrompt && w.typed == 0 { // Else Enter would run what has been typed since.
				go w.shell.write("\r")
			}
		})
	})
}
