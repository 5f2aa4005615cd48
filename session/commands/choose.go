package commands

import (
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
)

func chooseAgent(c call) (outcome, error) {
	id := strings.ToLower(c.argument)
	if err := c.session.Configure(c.client, config.Chosen{Agent: id}); err != nil {
		return outcome{}, err
	}
	c.nextTurn().Warm()
	return say("Agent: " + id), nil
}

func agentChoices(c call) []state.Choice {
	cfg := c.nextTurn().Config
	obstacle := func(chosen config.Chosen) error { return c.session.NextTurn(c.client, chosen).Err }
	return matching(readyFirst(c.manager.HostedAgents(cfg), cfg.Settings.Agent, obstacle), c.argument)
}

// AgentsIn lists the agents for a session that is yet to start in a folder.
func (cs Commands) AgentsIn(by *client.Client, cwd string) ([]state.Choice, error) {
	folder, err := cs.manager.Folder(cwd)
	if err != nil {
		return nil, err
	}
	cfg, _, _ := folder.Resolve(by.Env, config.Chosen{}) // Each agent that an error stops has it as its detail.
	return readyFirst(cs.manager.HostedAgents(cfg), cfg.Settings.Agent, func(chosen config.Chosen) error {
		cfg, _, err := folder.Resolve(by.Env, chosen)
		if err == nil {
			_, err = cs.manager.Agent(cfg)
		}
		return err
	}), nil
}

// readyFirst lists the agents that are ready, then the others with what stands in their way.
func readyFirst(hosted []state.Choice, current string, obstacle func(config.Chosen) error) []state.Choice {
	native := choice(config.NativeAgent, "agentls's own, with any model")
	var ready, others []state.Choice
	for _, agent := range append([]state.Choice{native}, hosted...) {
		if err := obstacle(config.Chosen{Agent: agent.Text}); err != nil {
			agent.Detail = err.Error()
			others = append(others, agent)
		} else {
			ready = append(ready, agent)
		}
	}
	return marked(slices.Concat(ready, others), current)
}

func chooseModel(c call) (outcome, error) {
	err := c.session.Configure(c.client, config.Chosen{Model: c.argument})
	return say("Model: " + c.session.Info().Model), err
}

func modelChoices(c call) []state.Choice {
	next := c.nextTurn()
	if next.Agent == nil {
		return nil
	}
	found := matching(marked(next.Agent.Models(c.ctx, next.Config), next.Model), c.argument)
	if len(found) == 0 && c.argument != "" {
		return []state.Choice{choice(c.argument, "not listed")}
	}
	return found
}

var modeMeanings = map[state.Mode]string{
	state.ModePlan: "no edits; commands ask unless they only look",
	state.ModeAsk:  "edits ask, and commands unless they only look",
	state.ModeEdit: "edits in the folder and commands in the sandbox are free",
	state.ModeAuto: "nothing asks",
}

func chooseMode(c call) (outcome, error) {
	err := c.session.Configure(c.client, config.Chosen{Mode: state.Mode(strings.ToLower(c.argument))})
	return say(describeMode(c.session.Info())), err
}

func describeMode(info state.Session) string {
	meaning := modeMeanings[info.Mode]
	if info.NoSandbox == "" {
		return fmt.Sprintf("Mode: %s (%s)", info.Mode, meaning)
	}
	if info.Mode == state.ModeEdit {
		meaning = "edits in the folder are free; commands ask"
	}
	return fmt.Sprintf("Mode: %s (%s)\nNo sandbox: %s", info.Mode, meaning, info.NoSandbox)
}

func modeChoices(c call) (all []state.Choice) {
	for _, mode := range state.Modes() {
		all = append(all, choice(string(mode), modeMeanings[mode]))
	}
	return matching(marked(all, string(c.session.Info().Mode)), c.argument)
}

func efforts() []string { return append([]string{settings.DefaultEffort}, settings.Efforts()...) }

func chooseEffort(c call) (outcome, error) {
	effort := strings.ToLower(c.argument)
	if !slices.Contains(efforts(), effort) {
		known := strings.Join(efforts(), ", ")
		return outcome{}, problem.InvalidParams.Errorf("unknown effort %q; use one of %s", c.argument, known)
	}
	if agent := c.session.Info().Agent; agent != config.NativeAgent {
		const format = "/effort is for the native agent; set it in the settings of %s"
		return outcome{}, problem.InvalidParams.Errorf(format, agent)
	}
	return say("Reasoning effort: " + effort), c.session.Configure(c.client, config.Chosen{Effort: effort})
}

func effortChoices(c call) (all []state.Choice) {
	for _, effort := range efforts() {
		all = append(all, choice(effort, ""))
	}
	return matching(marked(all, c.nextTurn().Settings.Effort), c.argument)
}
