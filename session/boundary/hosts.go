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
func (v *Visit) route(ctx context.Context, target string) (proxy.Route, error) {
	host, err := rule.SplitHost(target)
	if err != nil || host.Port == 0 {
		return proxy.Route{}, fmt.Errorf("%q is not a host with its port", target)
	}
	rules, action := v.setup.Gate.Rules(), policy.Action{Kind: policy.Net, Target: host.String()}
	verdict := rules.Judge(action)
	switch {
	case verdict.Decision != policy.Allow && v.guest.refuses(host):
		return proxy.Route{}, fmt.Errorf("%s is not needed for the work", host.Name)
	case v.guest.needs(host):
		return resolve(ctx, rules, host, v.guest.names(host))
	case verdict.Decision == policy.Deny:
		err = errors.New(verdict.Reason)
	case verdict.Decision == policy.Ask && !v.Box.Loose && !isLocal(host):
		err = v.ask(action, host.Name, grantOf(verdict, host))
	}
	var route proxy.Route
	if err == nil {
		route, err = resolve(ctx, rules, host, v.Box.Loose)
	}
	if err != nil {
		v.tellFailure(action.Target, err)
	}
	return route, err
}

// grantOf returns the rule that "once" stands for. A registry's hosts share one, and an ask rule offers none.
func grantOf(verdict policy.Verdict, host rule.Host) string {
	if len(verdict.Grants) > 0 {
		return verdict.Grants[0]
	}
	return rule.Rule{Kind: rule.Net, Pattern: host.Name}.String()
}

// ask has the person decide, unless they have done so for this program.
func (v *Visit) ask(action policy.Action, name, own string) error {
	gate := v.setup.Gate
	if v.granted(own) {
		return nil
	}
	v.asking.Lock()
	defer v.asking.Unlock()
	verdict, turn, ctx := gate.Rules().Judge(action), gate.TurnID(), v.context()
	if verdict.Decision == policy.Allow || v.granted(own) {
		return nil
	}
	if err := cmp.Or(ctx.Err(), v.boundary.denial(turn, name)); err != nil {
		return err
	}
	note, err := gate.Ask(ctx, action, v.command)
	switch {
	case err == nil:
		v.grant(turn, name, own)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrNoTurn) && v.guest == nil:
		gate.Notice(fmt.Sprintf("A background command could not connect to %s, since only a turn can ask you. The rule %s allows it.", name, own))
		fallthrough
	default:
		v.boundary.deny(turn, name, err)
		v.tellFailure(action.Target, err) // Its connection may be gone, and a call wait for the news.
	}
	if err == nil && note != "" {
		v.tell(fmt.Sprintf("The user allowed %s, and says: %s", name, note))
	}
	return err
}

func (v *Visit) tellFailure(host string, err error) {
	if !errors.Is(err, context.Canceled) && (v.guest == nil || !errors.Is(err, ErrNoTurn)) {
		v.tell(fmt.Sprintf("The connection to %s failed: %v.", host, err))
	}
}

// granted tells whether "once" still covers a rule. It does to the end of a command, and of a guest's turn.
func (v *Visit) granted(grant string) bool {
	turn := v.setup.Gate.TurnID()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.guest != nil && v.allowedIn != turn {
		v.allowed = nil
	}
	return slices.Contains(v.allowed, grant)
}

func (v *Visit) grant(turn, name, grant string) {
	v.mu.Lock()
	v.allowed, v.allowedIn = append(v.allowed, grant), turn
	gone := v.gone
	v.mu.Unlock()
	if gone {
		v.boundary.keepLate(grant)
		v.tell(fmt.Sprintf("The user allowed %s only after the command had ended. Run it again.", name))
	}
}

func (b *Boundary) keepLate(grant string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.late = append(b.late, grant)
}

func (b *Boundary) takeLate() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	late := b.late
	b.late = nil
	return late
}

func (b *Boundary) deny(turn, name string, why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deniedIn != turn || b.denied == nil {
		b.denied, b.deniedIn = map[string]error{}, turn
	}
	b.denied[name] = why
}

func (b *Boundary) denial(turn, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deniedIn != turn {
		return nil
	}
	return b.denied[name]
}
