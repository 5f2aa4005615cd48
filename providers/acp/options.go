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
			mode.values = append(mode.values, state.Choice{Text: string(m.Id), Label: m.Name, Detail: orZero(m.Description)})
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
	c.mergeOptions(o.ConfigOptions)
}

// mergeOptions takes a whole new list, and keeps an older mode or model that it lacks. It expects the lock.
func (c *conversation) mergeOptions(list []sdk.SessionConfigOption) {
	if len(list) == 0 {
		return
	}
	var options []option
	for _, entry := range list {
		if s := entry.Select; s != nil {
			o := option{name: string(s.Id), label: s.Name, current: string(s.CurrentValue), values: selectChoices(s.Options), id: s.Id}
			if category := string(orZero(s.Category)); (category == optionMode || category == optionModel) && indexOf(options, category) < 0 {
				o.name = category
			}
			options = append(options, o)
		}
	}
	for _, old := range c.options {
		if old.id == "" && indexOf(options, old.name) < 0 {
			options = append(options, old)
		}
	}
	c.options = options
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

func indexOf(options []option, name string) int {
	return slices.IndexFunc(options, func(o option) bool { return o.name == name })
}

// noteValue expects the lock.
func (c *conversation) noteValue(name, current string) {
	if i := indexOf(c.options, name); i >= 0 {
		c.options[i].current = current
	}
}

func (c *conversation) allOptions() []option {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.options)
}

// option returns the zero option for one that the agent lacks.
func (c *conversation) option(name string) option {
	options := c.allOptions()
	if i := indexOf(options, name); i >= 0 {
		return options[i]
	}
	return option{}
}

func (c *conversation) model() string { return c.option(optionModel).current }

func (c *conversation) set(ctx context.Context, name, to string) error {
	o := c.option(name)
	switch {
	case o.name == "":
		return problem.InvalidParams.Errorf("%s has no %s to set", c.process.label, name)
	case o.current == to:
		return nil
	}
	method, params := "session/set_"+name, map[string]any{"sessionId": c.id, name + "Id": to}
	if o.id != "" {
		method, params = sdk.AgentMethodSessionSetConfigOption, map[string]any{"sessionId": c.id, "configId": o.id, "value": to}
	}
	offered, err := ask[offer](ctx, c.process, method, params)
	if err != nil {
		return o.blame(to, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noteValue(name, to)
	c.mergeOptions(offered.ConfigOptions)
	return nil
}

// blame explains a refusal by the value, if the agent does not list it. Some take such values, so it is tried first.
func (o option) blame(to string, err error) error {
	var known []string
	for _, v := range o.values {
		known = append(known, v.Text)
	}
	if slices.Contains(known, to) {
		return err
	}
	return problem.InvalidParams.Errorf("The agent has no %s %q; %s", o.name, to, spelling.Hint(to, known))
}

// tune sets the model, the options that the person chose, and else the mode in which the agent asks.
func (c *conversation) tune(ctx context.Context, turn *session.Turn) error {
	if model := turn.Settings.Model; model != "" {
		if err := c.set(ctx, optionModel, model); err != nil {
			return err
		}
	}
	chosen := turn.Session.Link().Options
	if mode := cmp.Or(chosen[optionMode], c.process.askingMode); mode != "" && c.option(optionMode).name != "" {
		if err := c.set(ctx, optionMode, mode); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if c.option(name).name == "" {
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
