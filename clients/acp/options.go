package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// The editor's pickers. An editor that shows options ignores ACP's modes, so the mode is an option too.
const (
	optionAgent = "agent"
	optionModel = "model"
	optionMode  = "mode"
)

// options returns the pickers as they stand. It may wait for a hosted agent to start and name its models.
func (b *bridge) options(ctx context.Context) (options []sdk.SessionConfigOption, err error) {
	for _, picker := range []struct {
		id, name string
		category *sdk.SessionConfigOptionCategory
	}{
		{optionMode, "Mode", new(sdk.SessionConfigOptionCategoryMode)},
		{optionModel, "Model", new(sdk.SessionConfigOptionCategoryModel)},
		{optionAgent, "Agent", nil},
	} {
		params := api.CompleteParams{SessionID: string(b.id), Text: "/" + picker.id + " "}
		found, err := conn.Call(ctx, b.client, api.ChatComplete, params)
		if err != nil {
			return nil, err
		}
		if len(found.Choices) > 0 {
			option := selectOption(found.Choices)
			option.Id = sdk.SessionConfigId(picker.id)
			option.Name = picker.name
			option.Category = picker.category
			options = append(options, sdk.SessionConfigOption{Select: option})
		}
	}
	return options, nil
}

func selectOption(choices []state.Choice) *sdk.SessionConfigOptionSelect {
	// ACP wants a current value among the choices, also where none is chosen or the chosen one is not listed.
	if !slices.ContainsFunc(choices, func(c state.Choice) bool { return c.Current }) {
		choices = slices.Insert(choices, 0, state.Choice{Label: "as configured", Current: true})
	}
	option := &sdk.SessionConfigOptionSelect{Type: "select"}
	var values sdk.SessionConfigSelectOptionsUngrouped
	for _, choice := range choices {
		name := safetext.Line(cmp.Or(choice.Label, choice.Text))
		value := sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(choice.Text), Name: name}
		if choice.Detail != "" {
			value.Description = new(safetext.Line(choice.Detail))
		}
		values = append(values, value)
		if choice.Current {
			option.CurrentValue = value.Value
		}
	}
	option.Options.Ungrouped = &values
	return option
}

// followOptions tells the editor of each choice that is made elsewhere, or by a slash command.
func (b *bridge) followOptions() {
	for {
		select {
		case <-b.rechosen:
			if options, err := b.options(b.ctx); err == nil { // Else the next change tries again.
				b.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: options}})
			}
		case <-b.ctx.Done():
			return
		}
	}
}

// noteChoices wakes followOptions if a picker's value has changed.
func (b *bridge) noteChoices(was, now state.Session) {
	if was.Agent != now.Agent || was.Model != now.Model || was.Mode != now.Mode {
		select {
		case b.rechosen <- struct{}{}:
		default: // It has yet to look.
		}
	}
}

func (a *agent) SetSessionConfigOption(
	ctx context.Context, p sdk.SetSessionConfigOptionRequest,
) (none sdk.SetSessionConfigOptionResponse, err error) {
	if p.ValueId == nil {
		return none, wireError(problem.InvalidParams.Errorf("no option is a boolean; send one of its values"))
	}
	b, err := a.bridge(p.ValueId.SessionId)
	if err != nil {
		return none, err
	}
	params := api.ConfigureParams{SessionID: string(b.id)}
	value := string(p.ValueId.Value)
	switch p.ValueId.ConfigId {
	case optionAgent:
		params.Agent = value
	case optionModel:
		params.Model = value
	case optionMode:
		params.Mode = state.Mode(value)
	default:
		return none, wireError(problem.InvalidParams.Errorf(
			"there is no option %q; there are agent, model and mode", p.ValueId.ConfigId))
	}
	if _, err := conn.Call(ctx, b.client, api.SessionConfigure, params); err != nil {
		return none, wireError(err)
	}
	options, err := b.options(ctx)
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: options}, wireError(err)
}
