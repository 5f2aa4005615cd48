package tui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// isPane tells that the client is the pane of `agentls shell`, which may have put it on the alternate screen.
func (a *app) isPane() bool { return a.config.PaneOf != 0 }

// useAltScreen switches screens for the pager. A pane has only one, so it draws its transcript anew afterwards.
func (a *app) useAltScreen(on bool) {
	if !a.isPane() {
		a.terminal.UseAltScreen(on)
		return
	}
	a.terminal.Send(ansi.CursorHomePosition + ansi.EraseScreenBelow)
	if !on {
		a.canvas, a.finished, a.startOver = screen.NewCanvas(a.terminal, a.width), nil, true
		a.redrawTranscript()
	}
}

// regainPane follows a program that has left the alternate screen behind it.
func (a *app) regainPane() {
	if a.isPane() {
		a.terminal.Send(ansi.SetModeAltScreenSaveCursor)
		a.useAltScreen(false)
	}
}

// bindShell makes the pane's session that of its shell, and the shell the terminal that prompts are about.
func (a *app) bindShell() {
	if a.isPane() {
		conn.Go(a.client, api.TermBind, api.TermBindParams{Aim: api.Aim{Pid: a.config.PaneOf}, SessionID: a.session.ID}, nil)
	}
}

func (a *app) fix() {
	if a.inSession() {
		params := api.SendParams{SessionID: a.session.ID, Text: "/fix", Force: true}
		conn.Go(a.client, api.ChatSend, params, func(_ state.Sent, err error) { a.report(err) })
	}
}

// failureIndicator names the command that has failed in the session's terminal.
func (a *app) failureIndicator() string {
	failure := a.session.Failure
	command := ansi.Truncate(safetext.Line(failure.Command), max(a.width-40, 8), "…")
	return a.theme.Bad.Paint(fmt.Sprintf("✗ %s (exit %d)", command, failure.ExitCode)) + "  " + a.theme.Hints(a.keys.Key(keymap.Fix), "to fix")
}
