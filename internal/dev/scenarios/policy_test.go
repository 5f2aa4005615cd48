package scenarios

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// underPolicy runs agentls in a namespace whose /etc holds only this policy.
func underPolicy(t *testing.T, bed *testbed.Bed, policy string, args ...string) testbed.Result {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		testbed.Missing(t, "a mount namespace (unshare)")
	}
	bed.Write("../etc/agentls/policy.toml", policy)
	cmd := bed.Command(args...)
	cmd.Path = testbed.Need(t, "unshare")
	cmd.Args = slices.Concat([]string{"unshare", "-rm", "sh", "-c", `mount --bind ../etc /etc && exec "$@"`, "sh"}, cmd.Args)
	return bed.Start(cmd)()
}

func TestThePolicyStandsAboveTheSettings(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure(`hooks.mine = {event = "turn_end", command = "touch hooked"}
agents.claude.command = ["touch", "replaced"]
agents.codex.prefix = ["touch", "replaced"]`)
	bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("ok") })

	assert.Contains(t, underPolicy(t, bed, "allow_hooks = false", "run", "--standalone", "hi").Stderr, "does not allow hooks")
	assert.Contains(t, underPolicy(t, bed, "allow_hooks = false", "hooks", "install", "claude").Stderr, "does not allow hooks")
	assert.NoFileExists(t, bed.Path("hooked"))
	for _, agent := range []string{"claude", "codex"} {
		assert.Contains(t, underPolicy(t, bed, "allow_custom_agents = false", "run", "--standalone", "--agent", agent, "hi").Stderr, "allows no custom agents")
	}
	assert.Contains(t, underPolicy(t, bed, "allowed_agents = ['native']", "run", "--standalone", "--agent", "claude", "hi").Stderr, "does not allow the agent claude")
	assert.NoFileExists(t, bed.Path("replaced"))

	assert.Zero(t, underPolicy(t, bed, "", "run", "--standalone", "hi").Code)
	assert.FileExists(t, bed.Path("hooked"))
}
