package settings

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"agentls/internal/base/problem"
)

// Policy is what an administrator has decided for everyone on the machine.
type Policy struct {
	// AllowedAgents is nil when every built-in agent is.
	AllowedAgents     []string `mapstructure:"allowed_agents" check:"agent" blank:"ambiguous"`
	AllowCustomAgents bool     `mapstructure:"allow_custom_agents" blank:"ambiguous"`
	AllowAutofix      bool     `mapstructure:"allow_autofix" blank:"ambiguous"`
	AllowHooks        bool     `mapstructure:"allow_hooks" blank:"ambiguous"`
	AllowWeb          bool     `mapstructure:"allow_web" blank:"ambiguous"`
	Deny              []string `mapstructure:"deny" check:"restriction"`
}

// PolicyDir returns the policy's folder. No variable moves it, since the user sets those.
func PolicyDir() string {
	return cmp.Or(map[string]string{
		"darwin":  "/Library/Application Support/agentls",
		"windows": `C:\ProgramData\agentls`,
	}[runtime.GOOS], "/etc/agentls")
}

// LoadPolicy reads a folder's policy file. With none, everything is allowed.
func LoadPolicy(dir string) (Policy, error) {
	policy, _, err := readPolicy(dir)
	return policy, err
}

func readPolicy(dir string) (Policy, layer, error) {
	f, err := readNamed(dir, "policy")
	if err != nil {
		return Policy{}, layer{}, err
	}
	table, err := f.parseAs(reflect.TypeFor[Policy]())
	if err != nil {
		return Policy{}, layer{}, err
	}
	l := newLayer(table, f.placeOf)
	policy := Policy{AllowAutofix: true, AllowHooks: true, AllowWeb: true}
	// A list of agents would mean little if any command could stand beside them.
	policy.AllowCustomAgents = !l.IsSet("allowed_agents")
	err = l.Unmarshal(&policy)
	return policy, l, err
}

// CheckAgent tells why an agent may not be used.
func (p Policy) CheckAgent(id string) error {
	listed := slices.ContainsFunc(p.AllowedAgents, func(name string) bool { return strings.EqualFold(name, id) })
	allowed := listed || p.AllowedAgents == nil
	if strings.HasPrefix(strings.ToLower(id), "custom:") {
		allowed = p.AllowCustomAgents
	}
	if allowed {
		return nil
	}
	return problem.Forbidden.Errorf("the policy in %s does not allow the agent %s; "+
		"pick another with /agent, or ask your administrator", PolicyDir(), id)
}
