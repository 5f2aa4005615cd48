package acp

import (
	"agentls/internal/base/problem"
	"agentls/session"
)

// checkCost refuses a turn with a cost limit, unless the person makes do with what the agent reports.
// Claude and opencode report their cost only once they have finished, and Codex never.
func (a *agent) checkCost(turn *session.Turn) error {
	if !turn.Budget.LimitsCost() || turn.Settings.Agents[a.name()].ReportedCost {
		return nil
	}
	return problem.BadSettings.Errorf("The cost limit cannot be kept, since %s may report its cost late or never. "+
		"Limit steps or time in place of cost, or set agents.%s.reported_cost = true to count only what it reports.",
		a.label, a.name())
}
