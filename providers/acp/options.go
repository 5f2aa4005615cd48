package acp

import (
	"cmp"
	"context"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/problem"
	"agentls/internal/base/spelling"
	"agentls/session"
	"agentls/session/state"
)

// These are the categories of two options, and our names for them whatever their ids.
const (
	optionMode  = "mode"
	optionModel = "model"
)

// option is one of an agent's own settings.
type option struct {
	name, label, current string
	values               []state.Choice
	// id is "" for a mode or a model that is set by the older method of its own.
	id sdk.SessionConfigId
}

// options are all of an agent's own settings.
type options []option

// offer is the answer to session/new, session/load and session/set_config_option.
// The SDK has dropped models, which some agents still use.
type offer struct {
	SessionID     sdk.SessionId
	ConfigOptions []sdk.SessionConfigOption
	Modes         *sdk.SessionModeState
	Models        *struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
}

func (c *conversation) adopt(o offer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if o.Modes != nil {
		mode := option{name: optionMode, label: "Mode", current: string(o.Modes.CurrentModeId)}
		for _, m := range o.Modes.AvailableModes {
			choice := state.Choice{Text: string(m.Id), Label: m.Name, Detail: orZero(m.Description)}
			mode.values = append(mode.values, choice)
		}
		c.options = append(c.options, mode)
	}
	if o.Models != nil {
		model := option{name: optionModel, current: o.Models.CurrentModelID}
		for _, m := range o.Models.AvailableModels {
			model.values = append(model.values, state.Choice{Text: m.ModelID, Label: m.Name})
		}
		c.options = append(c.options, model)
	}
	c.options.merge(o.ConfigOptions)
}

// merge takes a whole new list, and keeps an older mode or model that it lacks.
func (all *options) merge(list []sdk.SessionConfigOption) {
	if len(list) == 0 {
		return
	}
	var merged options
	for _, entry := range list {
		s := entry.Select
		if s == nil {
			continue
		}
		o := option{id: s.Id, name: string(s.Id), label: s.Name, current: string(s.CurrentValue)}
		o.values = selectChoices(s.Options)
		category := string(orZero(s.Category))
		if (category == optionMode || category == optionModel) && !merged.has(category) {
			o.name = category
		}
		merged = append(merged, o)
	}
	for _, old := range *all {
		if old.id == "" && !merged.has(old.name) {
			merged = append(merged, old)
		}
	}
	*all = merged
}

func selectChoices(options sdk.SessionConfigSelectOptions) (choices []state.Choice) {
	all := orZero(options.Ungrouped)
	for _, group := range orZero(options.Grouped) {
		all = append(all, group.Options...)
	}
	for _, o := range all {
		choices = append(choices, state.Choice{Text: string(o.Value), Label: o.Name, Detail: orZero(o.Description)})
	}
	return choices
}

func (all options) index(name string) int {
	return slices.IndexFunc(all, func(o option) bool { return o.name == name })
}

func (all options) has(name string) bool { return all.index(name) >= 0 }

// find returns the zero option for one that the agent lacks.
func (all options) find(name string) option {
	if i := all.index(name); i >= 0 {
		return all[i]
	}
	return option{}
}

func (all options) setCurrent(name, value string) {
	if i := all.index(name); i >= 0 {
		all[i].current = value
	}
}

func (c *conversation) allOptions() options {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.options)
}

func (c *conversation) model() string { return c.allOptions().find(optionModel).current }

func (c *conversation) set(ctx context.Context, name, to string) error {
	o := c.allOptions().find(name)
	switch {
	case o.name == "":
		return problem.InvalidParams.Errorf("%s has no %s to set", c.process.label, name)
	case o.current == to:
		return nil
	}
	method := "session/set_" + name
	params := map[string]any{"sessionId": c.id, name + "Id": to}
	if o.id != "" {
		method = sdk.AgentMethodSessionSetConfigOption
		params = map[string]any{"sessionId": c.id, "configId": o.id, "value": to}
	}
	offered, err := ask[offer](ctx, c.process, method, params)
	if err != nil {
		return o.explain(to, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.options.setCurrent(name, to)
	c.options.merge(offered.ConfigOptions)
	return nil
}

// explain blames a refusal on the value, if the agent does not list it. Some agents take unlisted
// values, so this is not checked beforehand.
func (o option) explain(to string, err error) error {
	var known []string
	for _, v := range o.values {
		known = append(known, v.Text)
	}
	if slices.Contains(known, to) {
		return err
	}
	return problem.InvalidParams.Errorf("The agent has no %s %q; %s", o.name, to, spelling.Hint(to, known))
}

// applyOptions sets the model and the options that the person chose. The mode defaults to askingMode.
func (c *conversation) applyOptions(ctx context.Context, turn *session.Turn) error {
	if model := turn.Settings.Model; model != "" {
		if err := c.set(ctx, optionModel, model); err != nil {
			return err
		}
	}
	chosen := turn.Session.Link().Options
	if mode := cmp.Or(chosen[optionMode], c.process.askingMode); mode != "" && c.allOptions().has(optionMode) {
		if err := c.set(ctx, optionMode, mode); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if !c.allOptions().has(name) {
			continue // Another model has other options.
		}
		if err := c.set(ctx, name, chosen[name]); err != nil {
			turn.Notice(err.Error())
		}
	}
	turn.Session.ShowModel(c.model())
	return nil
}

// orZero returns what a pointer leads to, or else the zero value.
func orZero[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}
