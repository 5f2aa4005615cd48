package commands

import (
	"slices"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/ledger"
	"agentls/session/state"
)

// showContext answers at once where it can, also while a turn runs.
func showContext(c call, in *session.Incoming) (state.Sent, error) {
	kept, next := ledger.Ledger{Session: c.session}, c.nextTurn()
	switch {
	case next.Hosted() && hasOwnContext(next):
		if c.session.Info().Usage != (state.Usage{}) {
			c.session.Notify(kept.Totals())
		}
		return giveToAgent(c, in)
	case next.Hosted():
		return in.Conclude(outcome{Notice: kept.Totals()})
	case c.argument != "" && c.argument != "all":
		return state.Sent{}, problem.InvalidParams.Errorf("/context takes no argument but all")
	case !kept.HasPrefix():
		return giveToAgent(c, in)
	}
	view := ledger.View{All: c.argument == "all", Mask: c.session.Mask(c.client), Zone: c.client.Env.Zone()}
	report, err := kept.Report(view)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(outcome{Notice: report})
}

// hasOwnContext reports whether a hosted agent has a /context, as Claude does, or has yet to list its commands.
func hasOwnContext(next session.NextTurn) bool {
	agent, ready := next.HostedAgent()
	if !ready {
		return false
	}
	own := agent.Commands(next.Config)
	return own == nil || slices.ContainsFunc(own, func(choice state.Choice) bool { return choice.Text == "/context" })
}
