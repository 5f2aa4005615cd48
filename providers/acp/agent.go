package acp

import (
	"context"
	"maps"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
)

var (
	_ session.HostedAgent = (*agent)(nil)
)

// agent implements session.HostedAgent, for one launch.
type agent struct {
	launch
	host *Host
	key  poolKey
}

// Run implements session.Agent.
func (a *agent) Run(ctx context.Context, turn *session.Turn) error {
	past, link := turn.History(), turn.Session.Link()
	known := 1 + slices.IndexFunc(past, func(m history.Message) bool { return m.ID == link.Head })
	if known == 0 && link.Head != 0 {
		link.ID = "" // The agent remembers what the session has since dropped.
	}
	c, err := a.acquire(ctx, turn.Session, link.ID, nil)
	if err != nil {
		return err
	}
	defer a.host.release(c)
	if err := c.tune(ctx, turn); err != nil {
		return err
	}
	if link.ID != string(c.id) {
		known = 0
	}
	if link.ID != string(c.id) && c.lost != nil {
		turn.Notice("The agent is given the transcript in place of its own memory: " + cut.FirstLine(c.lost.Error()))
	}
	return newExchange(ctx, c, turn).run(past[known:])
}

// Model implements session.Agent. It is "" until an agent that picks its own has started.
func (a *agent) Model(config config.Config) (string, error) {
	if c := a.current(config.Session); c != nil && config.Settings.Model == "" {
		return c.model(), nil
	}
	return config.Settings.Model, nil
}

// with uses the session's conversation outside a turn.
func (a *agent) with(ctx context.Context, seat config.Session, use func(c *conversation) error) error {
	c, err := a.acquire(ctx, seat, seat.Link().ID, nil)
	if err != nil {
		return err
	}
	defer a.host.release(c)
	return use(c)
}

// options is empty for an agent that does not start. A prompt tells why.
func (a *agent) options(ctx context.Context, seat config.Session) (options []option) {
	_ = a.with(ctx, seat, func(c *conversation) error {
		options = c.allOptions()
		return nil
	})
	return options
}

// Models implements session.Agent.
func (a *agent) Models(ctx context.Context, config config.Config) []state.Choice {
	options := a.options(ctx, config.Session)
	if i := indexOf(options, optionModel); i >= 0 {
		return options[i].values
	}
	return nil
}

// Options implements session.HostedAgent.
func (a *agent) Options(ctx context.Context, config config.Config) (choices []state.Choice) {
	for _, o := range a.options(ctx, config.Session) {
		if o.name == optionModel {
			continue
		}
		for _, v := range o.values {
			choices = append(choices, state.Choice{
				Text: o.name + " " + v.Text, Label: o.label + ": " + v.Label, Detail: v.Detail, Current: v.Text == o.current,
			})
		}
	}
	return choices
}

// SetOption implements session.HostedAgent.
func (a *agent) SetOption(ctx context.Context, cfg config.Config, name, to string) error {
	if name == optionModel {
		return problem.InvalidParams.Errorf("choose the model with /model")
	}
	if err := a.with(ctx, cfg.Session, func(c *conversation) error { return c.set(ctx, name, to) }); err != nil {
		return err
	}
	return cfg.Session.Relink(func(link *config.Link) {
		options := map[string]string{}
		maps.Copy(options, link.Options)
		options[name], link.Options = to, options
	})
}

// Commands implements session.HostedAgent.
func (a *agent) Commands(config config.Config) []state.Choice {
	c := a.current(config.Session)
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.commands
}

// Warm implements session.HostedAgent. A fault is left for the first prompt to meet and tell.
func (a *agent) Warm(config config.Config) {
	if a.obeysProject() {
		return // To open a cloned folder must run nothing of it.
	}
	if c, err := a.reserve(config.Session, config.Session.Link().ID, nil); err == nil {
		a.host.release(c)
	}
}

// Restart implements session.HostedAgent.
func (a *agent) Restart(config.Config) {
	a.host.mu.Lock()
	defer a.host.mu.Unlock()
	if p := a.host.processes[a.key]; p != nil {
		a.host.evict(p)
	}
}
