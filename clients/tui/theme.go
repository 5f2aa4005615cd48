package tui

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/styled"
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
