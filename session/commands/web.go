package commands

import (
	"agentls/internal/base/problem"
	"agentls/session/state"
)

// web makes no link, since a command's outcome may be stored. A client with views asks for one by itself.
func web(c call) (outcome, error) {
	switch {
	case c.argument != "" && c.argument != "stop":
		return outcome{}, problem.InvalidParams.Errorf("use /web for a link, or /web stop")
	case c.client.Browser:
		return say("A browser can neither make links nor stop the page. Use `agentls web` on the machine."), nil
	case c.argument == "stop":
		return say("The page is off"), c.stopPage()
	case c.client.Views:
		return outcome{View: &state.View{Kind: state.ViewWeb}}, nil
	}
	return say("Run `agentls web` in a terminal. A link is not shown here, where agents could read it."), nil
}

func webChoices(c call) []state.Choice {
	return matching([]state.Choice{choice("stop", "Turn the page off")}, c.argument)
}
