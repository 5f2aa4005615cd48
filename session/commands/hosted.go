package commands

import (
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
)

// hostedAgent returns the session's agent, for a command that the native one has no use for.
func hostedAgent(c call) (session.HostedAgent, config.Config, error) {
	next := c.nextTurn()
	agent, hosted := next.Agent.(session.HostedAgent)
	if !hosted && !next.Hosted() {
		const format = "this command is for agents other than %s; pick one with /agent"
		next.Err = problem.InvalidParams.Errorf(format, config.NativeAgent)
	}
	return agent, next.Config, next.Err
}

func restartAgent(c call) (outcome, error) {
	agent, cfg, err := hostedAgent(c)
	if err != nil {
		return outcome{}, err
	}
	if err := c.session.RequireIdle("restart the agent of"); err != nil {
		return outcome{}, err
	}
	agent.Restart(cfg)
	return say("Stopped " + cfg.Settings.Agent + "; the next prompt starts it again"), nil
}

func chooseOption(c call) (outcome, error) {
	agent, cfg, err := hostedAgent(c)
	if err != nil {
		return outcome{}, err
	}
	name, value, _ := strings.Cut(c.argument, " ")
	return say("Option: " + c.argument), agent.SetOption(c.ctx, cfg, name, strings.TrimSpace(value))
}

func optionChoices(c call) []state.Choice {
	agent, cfg, err := hostedAgent(c)
	if err != nil {
		return nil
	}
	return matching(agent.Options(c.ctx, cfg), c.argument)
}

func importConversation(c call) (outcome, error) {
	agent, cfg, err := hostedAgent(c)
	if err != nil {
		return outcome{}, err
	}
	id, err := c.session.Import(c.client, agent, cfg, c.argument)
	return outcome{SwitchTo: id}, err
}

func conversationChoices(c call) []state.Choice {
	agent, cfg, err := hostedAgent(c)
	if err != nil {
		return nil
	}
	all, _ := agent.Conversations(c.ctx, cfg) // The command itself tells what is wrong.
	return slices.DeleteFunc(all, func(choice state.Choice) bool {
		return !strings.Contains(strings.ToLower(choice.Label+" "+choice.Text), strings.ToLower(c.argument))
	})
}
