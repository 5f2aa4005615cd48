package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/screen"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

func (a *app) resize() {
	width, height := a.terminal.Size()
	if width == a.width && height == a.height {
		return
	}
	a.width, a.height = width, height
	switch {
	case a.paging != nil:
		a.terminal.Send(ansi.CursorHomePosition)
		a.paging.canvas = screen.NewCanvas(a.terminal, width)
	case a.sheets.top() != nil:
		a.terminal.Send(ansi.CursorHomePosition)
		a.sheets.canvas = screen.NewCanvas(a.terminal, width)
	default:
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
	if a.sheets.top() != nil { // They come back with the terminal.
		a.uncover()
	}
	_ = a.canvas.Leave(a.finished) // A terminal that is gone shows in the next read.
	a.finished = nil
}

// notify tells a person who looks elsewhere that the turn has ended or waits for them.
func (a *app) notify(previous shown) {
	if previous.session.ID != a.session.ID || previous.session.Status == a.session.Status {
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
	a.ring(message + a.session.Title)
}

// notifyOfTask leaves the session on screen to notify. No count shows a failure, so the status line names it.
func (a *app) notifyOfTask(event state.TaskEvent) {
	if event.SessionID == a.session.ID {
		return
	}
	a.ring("agentls: " + event.Text)
	if event.Kind == state.EventFailed {
		a.hint = event.Text
	}
}

func (a *app) ring(message string) {
	if a.blurred && !a.config.Quiet {
		// The bell is for terminals without desktop notifications, and for tmux.
		a.terminal.Send(ansi.Notify(safetext.Line(message)) + "\a")
	}
}
