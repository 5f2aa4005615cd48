package acp

import (
	"agentls/internal/base/problem"
	"agentls/session/config"
)

// CheckCost implements session.CostChecker. It refuses, unless the person makes do with what the agent reports.
// Claude and opencode report their cost only once they have finished, and Codex never.
func (a *agent) CheckCost(config config.Config) error {
	if config.Settings.Agents[a.name()].ReportedCost {
		return nil
	}
	return problem.BadSettings.Errorf("The cost limit cannot be kept, since %s may report its cost late or never. "+
		"Limit steps or time in place of cost, or set agents.%s.reported_cost = true to count only what it reports.",
		a.label, a.name())
}
