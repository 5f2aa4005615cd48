package boundary

import (
	"errors"
	"net"
	"slices"

	"agentls/internal/base/rule"
	"agentls/session/policy"
	"agentls/terminal/proxy"
)

// openDoors leads the ports of the person's localhost that a rule or the guest names into the
// sandbox's, since no client sends localhost to a proxy, and a database's speaks to none.
func (v *Visit) openDoors() {
	b, guests := v.boundary, v.guest.localPorts()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, port := range slices.Concat(guests, v.setup.Rules.LocalPorts()) {
		door, err := b.shared.Listen(*v.Box, port)
		if err != nil {
			continue // The door is open already, or a server of the sandbox's own has the port.
		}
		b.doors = append(b.doors, door)
		go proxy.Forward(b.ctx, door, func() (net.Conn, error) { return v.dialLocal(port, slices.Contains(guests, port)) })
	}
}

func (v *Visit) dialLocal(port int, trusted bool) (net.Conn, error) {
	ctx, rules, host := v.boundary.ctx, v.setup.Gate.Rules(), rule.Host{Name: "localhost", Port: port}
	if verdict := rules.Judge(policy.Action{Kind: policy.Net, Target: host.String()}); verdict.Decision == policy.Deny && !trusted {
		return nil, errors.New(verdict.Reason)
	}
	route, err := resolve(ctx, rules, host, trusted)
	if err != nil {
		return nil, err
	}
	return route.Open(ctx, host.String())
}
