package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

func chooseAgent(call commandCall) (outcome, error) {
	id := strings.ToLower(call.argument)
	if err := call.Configure(call.client, Chosen{Agent: id}); err != nil {
		return outcome{}, err
	}
	call.survey(call.client, Chosen{}).warm()
	return outcome{notice: "Agent: " + id}, nil
}

// agentChoices lists the agents that are ready, then the others with what stands in their way.
func agentChoices(_ context.Context, call commandCall) []state.Choice {
	g := call.survey(call.client, Chosen{})
	all := []state.Choice{{Text: NativeAgent, Label: NativeAgent, Detail: "agentls's own, with any model"}}
	if roster, ok := call.manager.providers.(Roster); ok {
		all = append(all, roster.Agents(g.Config)...)
	}
	var ready, others []state.Choice
	for _, choice := range all {
		choice.Current = choice.Text == g.Settings.Agent
		if err := call.survey(call.client, Chosen{Agent: choice.Text}).err; err != nil {
			choice.Detail = err.Error()
			others = append(others, choice)
		} else {
			ready = append(ready, choice)
		}
	}
	return matching(slices.Concat(ready, others), call.argument)
}

func chooseModel(call commandCall) (outcome, error) {
	err := call.Configure(call.client, Chosen{Model: call.argument})
	return outcome{notice: "Model: " + call.Info().Model}, err
}

func modelChoices(ctx context.Context, call commandCall) []state.Choice {
	g := call.survey(call.client, Chosen{})
	if g.agent == nil {
		return nil
	}
	choices := slices.Clone(g.agent.Models(ctx, g.Config))
	for i := range choices {
		choices[i].Current = choices[i].Text == g.model
	}
	if choices = matching(choices, call.argument); len(choices) == 0 && call.argument != "" {
		return []state.Choice{{Text: call.argument, Label: call.argument, Detail: "not listed"}}
	}
	return choices
}

func describeMode(mode state.Mode) string {
	return map[state.Mode]string{
		state.ModePlan: "no edits; commands ask unless they only look",
		state.ModeAsk:  "edits ask, and commands unless they only look",
		state.ModeEdit: "edits in the folder and commands in the sandbox are free",
		state.ModeAuto: "nothing asks",
	}[mode]
}

func chooseMode(call commandCall) (outcome, error) {
	mode := state.Mode(strings.ToLower(call.argument))
	err := call.Configure(call.client, Chosen{Mode: mode})
	return outcome{notice: modeNotice(call.Info())}, err
}

func modeNotice(info state.Session) string {
	switch {
	case info.NoSandbox != "" && info.Mode == state.ModeEdit:
		return fmt.Sprintf("Mode: %s (edits in the folder are free; commands ask)\nNo sandbox: %s", info.Mode, info.NoSandbox)
	case info.NoSandbox != "":
		return fmt.Sprintf("Mode: %s (%s)\nNo sandbox: %s", info.Mode, describeMode(info.Mode), info.NoSandbox)
	}
	return fmt.Sprintf("Mode: %s (%s)", info.Mode, describeMode(info.Mode))
}

func modeChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	current := call.Info().Mode
	for _, mode := range state.Modes() {
		choices = append(choices, state.Choice{Text: string(mode), Label: string(mode), Detail: describeMode(mode), Current: mode == current})
	}
	return matching(choices, call.argument)
}

func efforts() []string { return append([]string{settings.DefaultEffort}, settings.Efforts()...) }

func chooseEffort(call commandCall) (outcome, error) {
	effort := strings.ToLower(call.argument)
	if !slices.Contains(efforts(), effort) {
		return outcome{}, problem.InvalidParams.Errorf("unknown effort %q; use one of %s", call.argument, strings.Join(efforts(), ", "))
	}
	if agent := call.Info().Agent; agent != NativeAgent {
		return outcome{}, problem.InvalidParams.Errorf("/effort is for the native agent; set it in the settings of %s", agent)
	}
	return outcome{notice: "Reasoning effort: " + effort}, call.Configure(call.client, Chosen{Effort: effort})
}

func effortChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	current := call.survey(call.client, Chosen{}).Settings.Effort
	for _, effort := range efforts() {
		choices = append(choices, state.Choice{Text: effort, Label: effort, Current: effort == current})
	}
	return matching(choices, call.argument)
}
