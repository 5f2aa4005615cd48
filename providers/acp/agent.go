package acp

import (
	"cmp"
	"context"
	"maps"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
)

var _ interface {
	session.HostedAgent
	session.CostChecker
} = (*agent)(nil)

// agent implements session.HostedAgent, for one launch.
type agent struct {
	launch
	host *Host
	key  poolKey
	// hasLanguageServers asks the session that it was made for.
	hasLanguageServers func() bool
}

// Run implements session.Agent.
func (a *agent) Run(ctx context.Context, turn *session.Turn) error {
	if err := a.CheckCost(turn.Config); err != nil && turn.Budget.LimitsCost() {
		return err
	}
	past := turn.History()
	link := turn.Session.Link()
	if last := cmp.Or(link.Sent, link.Head); last != 0 && countThrough(past, last) == 0 {
		link.ID = "" // The agent remembers what the session has since dropped.
	}
	c, err := a.acquire(ctx, turn.Session, link.ID, nil)
	if err != nil {
		return err
	}
	defer a.host.release(c)
	known := 0
	if link.ID == string(c.id) {
		known = c.countKnown(ctx, past, link)
	} else if c.lost != nil {
		turn.Notice("The agent is given the transcript in place of its own memory: " + cut.FirstLine(c.lost.Error()))
	}
	if err := c.applyOptions(ctx, turn); err != nil {
		return err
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
func (a *agent) with(ctx context.Context, s config.Session, use func(c *conversation) error) error {
	c, err := a.acquire(ctx, s, s.Link().ID, nil)
	if err != nil {
		return err
	}
	defer a.host.release(c)
	return use(c)
}

// options returns the agent's options. One that does not start has none, and the next prompt tells why.
func (a *agent) options(ctx context.Context, s config.Session) (all options) {
	_ = a.with(ctx, s, func(c *conversation) error {
		all = c.allOptions()
		return nil
	})
	return all
}

// Models implements session.Agent.
func (a *agent) Models(ctx context.Context, config config.Config) []state.Choice {
	return a.options(ctx, config.Session).find(optionModel).values
}

// Options implements session.HostedAgent.
func (a *agent) Options(ctx context.Context, config config.Config) (choices []state.Choice) {
	for _, o := range a.options(ctx, config.Session) {
		if o.name == optionModel {
			continue
		}
		for _, v := range o.values {
			choices = append(choices, state.Choice{
				Text: o.name + " " + v.Text, Label: o.label + ": " + v.Label,
				Detail: v.Detail, Current: v.Text == o.current,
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
		chosen := map[string]string{}
		maps.Copy(chosen, link.Options)
		chosen[name] = to
		link.Options = chosen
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

// Warm implements session.HostedAgent. If the agent fails to start, the first prompt reports it.
func (a *agent) Warm(config config.Config) {
	if a.obeysProject() {
		return // Opening a cloned folder must run none of its programs.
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
