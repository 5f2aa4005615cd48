package boundary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentls/internal/base/rule"
	"agentls/session/policy"
	"agentls/terminal/proxy"
)

// route decides on a connection out of the sandbox. A name is resolved only
// once it is allowed, since the lookup alone can carry data away.
func (p *Program) route(ctx context.Context, target string) (proxy.Route, error) {
	host, err := rule.SplitHost(target)
	if err != nil || host.Port == 0 {
		return proxy.Route{}, fmt.Errorf("%q is not a host with its port", target)
	}
	rules := p.setup.Gate.Rules()
	action := policy.Action{Kind: policy.Net, Target: host.String()}
	verdict := rules.Judge(action)
	switch {
	case verdict.Decision != policy.Allow && p.agent.refuses(host):
		return proxy.Route{}, fmt.Errorf("%s is not needed for the work", host.Name)
	case p.agent.needs(host):
		return resolve(ctx, rules, host, p.agent.names(host))
	case verdict.Decision == policy.Deny:
		err = errors.New(verdict.Reason)
	case verdict.Decision == policy.Ask && !p.Box.Loose && !isLocal(host):
		err = p.ask(action, host.Name, grantOf(verdict, host))
	}
	var route proxy.Route
	if err == nil {
		route, err = resolve(ctx, rules, host, p.Box.Loose)
	}
	if err != nil {
		p.tellFailure(action.Target, err)
	}
	return route, err
}

// grantOf returns the rule that "Allow once" stands for. The hosts of a registry share one.
// An ask rule offers none, so the host's own is used.
func grantOf(verdict policy.Verdict, host rule.Host) string {
	if len(verdict.Grants) > 0 {
		return verdict.Grants[0]
	}
	return rule.Rule{Kind: rule.Net, Pattern: host.Name}.String()
}

// ask has the person decide, unless they have done so for this program.
func (p *Program) ask(action policy.Action, name, own string) error {
	gate := p.setup.Gate
	if p.granted(own) {
		return nil
	}
	p.asking.Lock()
	defer p.asking.Unlock()
	verdict := gate.Rules().Judge(action)
	turn, ctx := gate.TurnID(), p.context()
	if verdict.Decision == policy.Allow || p.granted(own) {
		return nil
	}
	if err := cmp.Or(ctx.Err(), p.boundary.denial(turn, name)); err != nil {
		return err
	}
	note, err := gate.Ask(ctx, action, p.command)
	switch {
	case err == nil:
		p.grant(turn, name, own)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrNoTurn) && p.agent == nil:
		gate.Notice(fmt.Sprintf("A background command could not connect to %s, since only a turn can ask you. "+
			"The rule %s allows it.", name, own))
		fallthrough
	default:
		p.boundary.deny(turn, name, err)
		p.tellFailure(action.Target, err) // The connection may be gone by now, while a tool call waits for the report.
	}
	if err == nil && note != "" {
		p.tell(fmt.Sprintf("The user allowed %s, and says: %s", name, note))
	}
	return err
}

func (p *Program) tellFailure(host string, err error) {
	if !errors.Is(err, context.Canceled) && (p.agent == nil || !errors.Is(err, ErrNoTurn)) {
		p.tell(fmt.Sprintf("The connection to %s failed: %v.", host, err))
	}
}

// granted tells whether "Allow once" still covers a rule. It lasts for a command, or for a hosted agent's turn.
func (p *Program) granted(grant string) bool {
	turn := p.setup.Gate.TurnID()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.agent != nil && p.allowedIn != turn {
		p.allowed = nil
	}
	return slices.Contains(p.allowed, grant)
}

func (p *Program) grant(turn, name, grant string) {
	p.mu.Lock()
	p.allowed = append(p.allowed, grant)
	p.allowedIn = turn
	ended := p.ended
	p.mu.Unlock()
	if ended {
		p.boundary.common.With(func(c *common) { c.late = append(c.late, grant) })
		p.tell(fmt.Sprintf("The user allowed %s only after the command had ended. Run it again.", name))
	}
}

func (c *common) takeLate() []string {
	late := c.late
	c.late = nil
	return late
}

func (b *Boundary) deny(turn, name string, why error) {
	b.common.With(func(c *common) {
		if c.deniedIn != turn || c.denied == nil {
			c.denied, c.deniedIn = map[string]error{}, turn
		}
		c.denied[name] = why
	})
}

// denial returns why a host was denied earlier in this turn, or nil.
func (b *Boundary) denial(turn, name string) error {
	return b.common.Try(func(c *common) error {
		if c.deniedIn != turn {
			return nil
		}
		return c.denied[name]
	})
}
