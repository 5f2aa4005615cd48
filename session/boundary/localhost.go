package boundary

import (
	"errors"
	"net"
	"slices"

	"agentls/internal/base/rule"
	"agentls/session/policy"
	"agentls/terminal/proxy"
)

// openLocalPorts makes the ports of the person's localhost that a rule or the hosted agent names reachable on the
// sandbox's. The proxy cannot do that: no client sends localhost to a proxy, and a database's client uses none.
func (p *Program) openLocalPorts() {
	b := p.boundary
	needed := p.agent.localPorts()
	for _, port := range slices.Concat(needed, p.setup.Rules.LocalPorts()) {
		dial := func() (net.Conn, error) { return p.dialLocal(port, slices.Contains(needed, port)) }
		b.common.With(func(c *common) {
			// This fails if the port is open already, or a server in the sandbox has it.
			if listener, err := b.shared.Listen(*p.Box, port); err == nil {
				c.localPorts = append(c.localPorts, listener)
				go proxy.Forward(b.ctx, listener, dial)
			}
		})
	}
}

func (p *Program) dialLocal(port int, trusted bool) (net.Conn, error) {
	ctx, rules := p.boundary.ctx, p.setup.Gate.Rules()
	host := rule.Host{Name: "localhost", Port: port}
	verdict := rules.Judge(policy.Action{Kind: policy.Net, Target: host.String()})
	if verdict.Decision == policy.Deny && !trusted {
		return nil, errors.New(verdict.Reason)
	}
	route, err := resolve(ctx, rules, host, trusted)
	if err != nil {
		return nil, err
	}
	return route.Open(ctx, host.String())
}
