package policy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/webport"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// withSecrets makes a home folder and a project, and returns their rules and a function that names files in both.
func withSecrets(t testing.TB) (policy.Rules, func(names ...string) []string) {
	t.Helper()
	top := workspace.RealPath(t.TempDir())
	at := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(top, name))
		}
		return paths
	}
	for _, path := range at("home/.ssh/id_ed25519", "home/.aws/credentials", "home/.codex/auth.json", "home/.codex/config.toml", "home/.bashrc",
		"moved/auth.json", "moved/gh/hosts.yml", "moved/cluster", "work/.env", "work/.env.example", "work/web/.env.local", "work/main.go") {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	home := at("home")[0]
	return policy.Rules{Root: at("work")[0], Home: home, Env: environ.Env{"HOME=" + home}, Mode: state.ModeAsk}, at
}

func TestCredentials(t *testing.T) {
	rules, at := withSecrets(t)
	usual := at("home/.aws", "home/.codex/auth.json", "home/.ssh")
	assert.Equal(t, usual, rules.Credentials())

	rules.Allow = []string{"read(**)", "read(/**)", "read(~/**)", "read(~/.codex/**)", "edit(~/.ssh/**)"}
	assert.Equal(t, usual, rules.Credentials(), "no rule names them")
	rules.Allow = []string{"read(~/.aws/**)", "read(~/.codex/auth.json)"}
	assert.Equal(t, at("home/.ssh"), rules.Credentials())

	moved := at("moved")[0]
	rules.Env = append(rules.Env, "CODEX_HOME="+moved, "XDG_CONFIG_HOME="+moved, "KUBECONFIG="+filepath.Join(moved, "cluster"), "HISTFILE=/dev/null", "GNUPGHOME="+rules.Home)
	assert.Equal(t, at("home/.ssh", "moved/auth.json", "moved/cluster", "moved/gh/hosts.yml"), rules.Credentials())
}

func TestNoModeOrRuleOpensTheWebPagesFiles(t *testing.T) {
	rules, at := withSecrets(t)
	folder := filepath.Join(rules.Env.DataDir(), webport.Folder)
	devices := filepath.Join(folder, "devices.json")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(devices, nil, 0o600))
	require.NoError(t, os.Symlink(folder, at("work/link")[0]))
	assert.Equal(t, policy.Credential, rules.Secrecy(devices), "searches skip it")

	rules.Allow = []string{"read(" + devices + ")", "edit(" + devices + ")"}
	for _, rules.Mode = range []state.Mode{state.ModeAsk, state.ModeEdit, state.ModeAuto} {
		for _, action := range []policy.Action{
			{Kind: policy.Read, Target: devices}, {Kind: policy.Edit, Target: devices},
			{Kind: policy.Edit, Target: at("work/link/devices.json")[0]}, {Kind: policy.Edit, Target: folder + "/ports"},
			{Kind: policy.Shell, Target: "cat " + devices}, {Kind: policy.Shell, Target: "echo [] > " + devices},
		} {
			assert.True(t, rules.Denies(action), "%s %v", rules.Mode, action)
		}
		assert.False(t, rules.Denies(policy.Action{Kind: policy.Edit, Target: at("work/web/devices.json")[0]}))
	}
}

func TestProjectSecrets(t *testing.T) {
	rules, at := withSecrets(t)
	for rule, want := range map[string][]string{
		"read(**)":       at("work/.env", "work/web/.env.local"),
		"read(web/)":     at("work/.env", "work/web/.env.local"),
		"read(.env)":     at("work/web/.env.local"),
		"read(**/.env*)": nil,
	} {
		rules.Allow = []string{rule}
		assert.ElementsMatch(t, want, rules.ProjectSecrets(), rule)
	}
}

func TestReadingASecret(t *testing.T) {
	rules, at := withSecrets(t)
	require.NoError(t, os.Symlink(at("home/.ssh")[0], at("work/docs")[0]))
	require.NoError(t, os.Symlink(at("moved")[0], at("home/.kube")[0]))
	rules.Allow = []string{"read(**)", "read(/**)", "read(docs/**)"}
	for _, path := range at("work/.env", "work/.Env.Production", "work/docs/id_ed25519", "home/.AWS/config", "home/.aws", "moved/cluster", "other/.env") {
		read := policy.Action{Kind: policy.Read, Target: path}
		verdict := rules.Judge(read)
		require.Equal(t, policy.Ask, verdict.Decision, path)

		unattended := rules
		unattended.Mode = state.ModeAuto
		assert.Contains(t, unattended.Judge(read).Reason, "the allow rule "+verdict.Grants[0])
		unattended.Allow = verdict.Grants
		assert.Equal(t, policy.Allow, unattended.Judge(read).Decision, "the grant frees %s", path)
	}
	for _, path := range at("work/.env.example", "work/main.go", "home/.codex/config.toml") {
		assert.Equal(t, policy.Allow, rules.Judge(policy.Action{Kind: policy.Read, Target: path}).Decision, path)
	}
}

func TestRestrictionsIgnoreCaseAndReachAcrossTheRepository(t *testing.T) {
	rules, at := withSecrets(t)
	require.NoError(t, os.WriteFile(at("work/.git")[0], []byte("gitdir: elsewhere"), 0o600))
	rules.Root, rules.Deny = at("work/web")[0], []string{"read(" + filepath.ToSlash(at("work")[0]) + "/**/MAIN.*)", "read(.ENV.local)"}
	for _, path := range at("work/main.go", "work/web/.env.local") {
		assert.True(t, rules.Denies(policy.Action{Kind: policy.Read, Target: path}), path)
		assert.Contains(t, rules.Restricted(policy.Read), path)
	}
}

func BenchmarkCredentials(b *testing.B) {
	rules, _ := withSecrets(b)
	rules.Allow = []string{"read(~/notes/**)", "shell(go test *)"}
	for b.Loop() {
		rules.Credentials()
	}
}
