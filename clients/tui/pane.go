package tui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/internal/base/safetext"
	"agentls/server/api"
)

// isPane tells that the client is the pane of `agentls shell`, which may have put it on the alternate screen.
func (a *app) isPane() bool { return a.config.PaneOf != 0 }

// useAltScreen switches screens for the pager or a sheet. A pane has only one, so it draws its transcript anew.
func (a *app) useAltScreen(on bool) {
	if !a.isPane() {
		a.terminal.UseAltScreen(on)
		return
	}
	if on {
		a.terminal.Send(ansi.CursorHomePosition + ansi.EraseScreenBelow)
		return
	}
	// From the second column, or tmux would save the sheet to its history, and with it the link of /web.
	a.terminal.Send(ansi.CursorHomePosition + " " + ansi.EraseScreenBelow + "\r")
	a.canvas = screen.NewCanvas(a.terminal, a.width)
	a.finished = nil
	a.startOver = true
	a.redrawTranscript()
}

// regainPane returns to the alternate screen, which another program may have left.
func (a *app) regainPane() {
	if a.isPane() {
		a.terminal.Send(ansi.SetModeAltScreenSaveCursor)
		a.useAltScreen(false)
	}
}

// bindShell makes the pane's session that of its shell, and the shell the terminal that prompts are about.
func (a *app) bindShell() {
	if a.isPane() {
		params := api.TermBindParams{Aim: api.Aim{Pid: a.config.PaneOf}, SessionID: a.session.ID}
		conn.Go(a.client, api.TermBind, params, nil)
	}
}

// failureIndicator names the command that has failed in the session's terminal.
func (a *app) failureIndicator() string {
	failure := a.session.Failure
	command := ansi.Truncate(safetext.Command(failure.Command), max(a.width-40, 8), "…")
	failed := a.theme.Bad.Paint(fmt.Sprintf("✗ %s (exit %d)", command, failure.ExitCode))
	return failed + "  " + a.theme.Hints(a.keys.Key(keymap.Fix), "to fix")
}
