package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"mvdan.cc/sh/v3/shell"

	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/internal/safetext"
	"agentls/session/state"
)

// chooseTheme never waits for the terminal: its answer comes later, like a key.
func (a *app) chooseTheme() {
	switch {
	case a.config.Env.Get("NO_COLOR") != "":
		a.theme = styled.Monochrome()
	case a.config.Theme == "dark", a.config.Theme == "light":
		a.theme = styled.Basic()
		a.setBackground(a.config.Theme == "dark")
	default:
		a.theme = styled.Basic()
		a.terminal.Send(ansi.RequestBackgroundColor)
	}
}

func (a *app) setBackground(dark bool) {
	if *a.theme != *styled.Basic() {
		return
	}
	trueColor := slices.Contains([]string{"truecolor", "24bit"}, a.config.Env.Get("COLORTERM"))
	if dark {
		a.theme = styled.Dark(trueColor)
	} else {
		a.theme = styled.Light(trueColor)
	}
	a.redrawTranscript()
}

func (a *app) resize() {
	width, height := a.terminal.Size()
	if width == a.width && height == a.height {
		return
	}
	a.width, a.height = width, height
	if a.paging != nil {
		a.terminal.Send(ansi.CursorHomePosition)
		a.paging.canvas = screen.NewCanvas(a.terminal, width)
	} else {
		a.canvas.Resize(width)
	}
	a.redrawTranscript()
}

// clearScreen scrolls the transcript out of sight, where erasing would lose it.
func (a *app) clearScreen() {
	a.leaveCanvas()
	a.terminal.Send(strings.Repeat("\n", a.height-1) + ansi.CursorHomePosition)
}

// leaveCanvas prints what is finished and erases the live rows.
func (a *app) leaveCanvas() {
	a.closePager()
	_ = a.canvas.Leave(a.finished) // A terminal that is gone shows in the next read.
	a.finished = nil
}

// lend gives the terminal to another program. Events go on meanwhile, and are printed after.
func (a *app) lend(use func() error) error {
	a.flushDraft()
	a.leaveCanvas()
	a.away = true
	a.terminal.Release()
	a.mu.Unlock()
	err := use()
	a.mu.Lock()
	if a.away = false; !a.closed {
		if err := a.terminal.Acquire(); err != nil {
			a.quit(err)
		}
		a.resize()
		a.regainPane()
	}
	return err
}

func (a *app) suspend() { a.report(a.lend(screen.Suspend)) }

func (a *app) editExternally() {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	command, text := cmp.Or(a.config.Env.Get("VISUAL"), a.config.Env.Get("EDITOR"), fallback), a.editor.Text()
	err := a.lend(func() (err error) {
		text, err = editInFile(command, text)
		return err
	})
	if err != nil {
		a.report(fmt.Errorf("%s did not edit the prompt (%w); $VISUAL or $EDITOR names the editor", command, err))
		return
	}
	a.editor.SetDraft(state.Draft{Text: text, Cursor: len(text), Attachments: a.editor.Draft().Attachments})
	a.edited, a.menu = true, menu{}
}

func editInFile(command, text string) (string, error) {
	argv, err := shell.Fields(command, nil)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "agentls-prompt-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		return "", err
	}
	argv = append(argv, file.Name())
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file.Name())
	text = strings.ReplaceAll(strings.TrimPrefix(string(edited), "\uFEFF"), "\r\n", "\n")
	return strings.TrimRight(text, "\n"), err
}

// notify tells a person who looks elsewhere that the turn has ended or waits for them.
func (a *app) notify(previous shown) {
	if !a.blurred || a.config.Quiet || previous.session.ID != a.session.ID || previous.session.Status == a.session.Status {
		return
	}
	message := "agentls is done: "
	switch a.session.Status {
	case state.SessionRunning:
		return
	case state.SessionWaiting:
		message = "agentls waits for you: "
	case state.SessionIdle:
	}
	// The bell is for terminals without desktop notifications, and for tmux.
	a.terminal.Send(ansi.Notify(message+safetext.Line(a.session.Title)) + "\a")
}
