package session_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/quota"
	"agentls/session/state"
)

func underPolicy(t *testing.T, policy string) *window {
	w, dir := newWorld(t, askToRun), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "policy.toml"), []byte(policy), 0o600))
	w.SetPolicyDir(dir)
	v := w.create()
	require.NoError(t, v.Configure(v.client, config.Chosen{Mode: state.ModeAuto}))
	return v
}

func TestThePolicysDenyRulesHoldInEveryMode(t *testing.T) {
	v := underPolicy(t, "deny = ['shell(curl *)']")
	assert.Equal(t, "allowed", v.turn("make"))
	assert.Contains(t, v.turn("curl example"), "denied")
}

func TestThePolicyLimitsAgents(t *testing.T) {
	for policy, allowed := range map[string][]string{
		"":                            {"claude", "codex", "custom:mine"},
		"allowed_agents = []":         nil,
		"allowed_agents = ['Claude']": {"claude"},
		"allow_custom_agents = false": {"claude", "codex"},
		"allowed_agents = ['codex']\nallow_custom_agents = true": {"codex", "custom:mine"},
	} {
		v := underPolicy(t, policy)
		var got []string
		for _, agent := range []string{"claude", "codex", "custom:mine"} {
			if err := v.Configure(v.client, config.Chosen{Agent: agent}); err == nil {
				got = append(got, agent)
			} else {
				assert.Equal(t, problem.Forbidden, reason(err))
			}
		}
		assert.Equal(t, allowed, got, policy)
	}
}

func TestABrokenPolicyStopsEveryTurn(t *testing.T) {
	assert.Contains(t, underPolicy(t, "denny = []").turn("make"), `policy.toml:1: unknown setting "denny"`)
}

func TestFallbackSkipsAnAgentThatThePolicyForbids(t *testing.T) {
	w := newWorld(t, func(_ context.Context, turn *session.Turn) error {
		if !turn.Hosted() {
			return &quota.Error{Cause: "Used up"}
		}
		return say(turn, turn.Settings.Agent)
	})
	require.NoError(t, os.WriteFile(filepath.Join(w.dir, "policy.toml"), []byte("allowed_agents = ['native', 'claude']"), 0o600))
	w.SetPolicyDir(w.dir)
	v := w.create()
	v.setenv("AGENTLS_FALLBACK", `["codex", "Claude"]`)
	_, err := v.trySubmit(session.Prompt{Text: "go", Unattended: true})
	require.NoError(t, err)
	ended := v.awaitIdle()
	assert.Regexp(t, `(?s)Skipped codex: the policy .*assistant done: claude$`, strings.Join(transcript(ended), "\n"))
	assert.Equal(t, config.NativeAgent, ended.Session.Agent)
}
