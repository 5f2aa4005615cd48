package session

import (
	"context"
	"slices"
	"strings"

	"agentls/internal/settings"
	"agentls/session/state"
)

func efforts() []string { return append([]string{settings.DefaultEffort}, settings.Efforts()...) }

func chooseEffort(call commandCall) (outcome, error) {
	effort := strings.ToLower(call.argument)
	if !slices.Contains(efforts(), effort) {
		return outcome{}, state.ReasonInvalidParams.Errorf("unknown effort %q; use one of %s", call.argument, strings.Join(efforts(), ", "))
	}
	if agent := call.Info().Agent; agent != NativeAgent {
		return outcome{}, state.ReasonInvalidParams.Errorf("/effort is for the native agent; set it in the settings of %s", agent)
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
