package settings

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplainNamesEachSourceAndHidesSecrets(t *testing.T) {
	env := user(t, "config.toml", `Mode = "edit"
model = "a/b"
permissions.deny = ["shell(rm *)"]
[providers.a]
base_url = "https://hush@a.example/v1?key=hush"
headers = ["X-Auth: hush"]
api_key_env = "A_KEY"
[agents.b]
command = ["b", "--api-key", "hush", "--token=hush", "-H", "X: hush", "--acp"]
env = ["ODD=hush"]
`).With("AGENTLS_UI_NOTIFY", "false").With("A_KEY", "hush")
	dir, policyDir := t.TempDir(), t.TempDir()
	write(t, dir+"/.agentls/config.yaml", "permissions:\n  deny: [read(.env)]\nproviders:\n  a: {api: chat}")
	write(t, dir+"/.mcp.json", `{"mcpServers": {"db": {"url": "http://db", "headers": {"A": "Bearer ${T}", "B": "${T:-hush}"}}}}`)
	write(t, policyDir+"/policy.toml", "allow_hooks = false")
	folder, err := readTrusted(t, dir)
	require.NoError(t, err)

	values, err := Explain(env, folder, map[string]any{"model": "a/c"}, policyDir)
	require.NoError(t, err)
	var lines []string
	for _, v := range values {
		lines = append(lines, fmt.Sprint(v.Key, " ", v.Value, " ", filepath.Base(v.Source)))
	}
	assert.Subset(t, lines, []string{
		"agent native default", "mode edit config.toml:1", "model a/c --model", "ui.notify false AGENTLS_UI_NOTIFY",
		"permissions.deny shell(rm *) config.toml:3", "permissions.deny read(.env) config.yaml:2",
		"providers.a.api chat config.yaml:4", "providers.a.api_key_env A_KEY config.toml:7",
		"agents.b.command [b --api-key [redacted] --token=[redacted] -H [redacted] --acp] config.toml:9",
		"mcp.db.headers [A: Bearer ${T} B: [redacted]] .mcp.json:1", "policy.allow_hooks false policy.toml:1",
	})
	all := "\n" + strings.Join(lines, "\n")
	assert.NotContains(t, all, "hush")
	for key, field := range fields(reflect.TypeFor[Settings]()) {
		if field.Type.Kind() != reflect.Map {
			assert.Contains(t, all, "\n"+key)
		}
	}
}

func TestAnEmptyListOfAgentsAllowsNone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/policy.toml", "allowed_agents = []")
	policy, err := LoadPolicy(dir)
	require.NoError(t, err)
	assert.Error(t, policy.CheckAgent("native"))
	assert.Error(t, policy.CheckAgent("custom:mine"))
}

func TestABlankInThePolicyAllowsNothingInSilence(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/policy.yaml", "deny:\nallowed_agents:\n#  - native\n")
	_, err := LoadPolicy(dir)
	assert.ErrorContains(t, err, "policy.yaml:2: allowed_agents has no value")
}
