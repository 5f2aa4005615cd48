package policy

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/rule"
	"agentls/session/state"
)

func TestRulesOnHosts(t *testing.T) {
	rules := Rules{
		Mode: state.ModeEdit, Allow: []string{"net(*.Example.com)", "net(a.org:443)", "net([2001:db8::1]:80)"},
		Ask: []string{"net(ask.example.com)"}, Deny: []string{"net(no.example.com.)"},
	}
	for host, want := range map[string]Decision{
		"a.example.com:443": Allow, "A.b.EXAMPLE.com.:80": Allow, "example.com:443": Ask, "badexample.com:443": Ask,
		"a.org:443": Allow, "a.org:22": Ask, "[2001:db8:0::1]:80": Allow, "ask.example.com:443": Ask, "NO.example.com:443": Deny,
		"a.org\x1b[2J:443": Deny, "*:443": Deny, "a.org:0": Deny,
	} {
		assert.Equal(t, want, rules.Judge(Action{Kind: Net, Target: host}).Decision, host)
	}
	assert.Equal(t, []string{"net(pypi.org)"}, rules.Judge(Action{Kind: Net, Target: "files.pythonhosted.org:443"}).Grants)
	rules.Allow = []string{"net(pypi.org)"}
	assert.Equal(t, Allow, rules.Judge(Action{Kind: Net, Target: "files.pythonhosted.org:443"}).Decision)

	for _, text := range []string{"net(https://a.org)", "net(a.org/path)", "net(a*.org)", "net(*a.org)", "net(10.0.0.0/8)", "net(a.org:http)"} {
		_, err := rule.Parse(text)
		assert.ErrorContains(t, err, "names no host", text)
	}
}

func TestADeniedAddressIsNotReachedUnderAnyName(t *testing.T) {
	rules := Rules{Allow: []string{"net(*)"}, Deny: []string{"net(203.0.113.7)"}}
	assert.Equal(t, Deny, rules.Reaches(netip.MustParseAddrPort("203.0.113.7:443"), true).Decision)
	assert.Equal(t, Allow, rules.Reaches(netip.MustParseAddrPort("203.0.113.8:443"), true).Decision)
}
