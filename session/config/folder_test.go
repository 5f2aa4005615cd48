package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/session/state"
)

type trust struct {
	Store
	digests map[string]string
}

func (s trust) Trusted(dir string) (string, error) { return s.digests[dir], nil }
func (s trust) Trust(dir, digest string) error {
	s.digests[dir] = digest
	return nil
}

func newFolder(t *testing.T) (Folder, environ.Env) {
	dir, err := RealFolder(t.TempDir())
	require.NoError(t, err)
	folder := Folder{Store: trust{digests: map[string]string{}}, PolicyDir: t.TempDir(), Origin: dir, Cwd: dir}
	return folder, environ.Env{"HOME=" + t.TempDir()}
}

func write(t *testing.T, dir, name, text string) {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestChoicesStandOverSettingsAndThePolicyOverBoth(t *testing.T) {
	folder, env := newFolder(t)
	write(t, env.ConfigDir(), "config.toml", "model = 'a/b'\nmode = 'edit'\n[agents.claude]\nmodel = 'opus'")
	write(t, folder.PolicyDir, "policy.toml", "allowed_agents = ['native', 'claude']\ndeny = ['shell(curl *)']")

	config, _, err := folder.Resolve(env, Chosen{})
	require.NoError(t, err)
	assert.Equal(t, "a/b", config.Settings.Model)
	assert.Equal(t, state.ModeEdit, config.Mode)
	assert.Contains(t, config.Settings.Permissions.Deny, "shell(curl *)")

	config, _, err = folder.Resolve(env, Chosen{Agent: "Claude", Mode: state.ModePlan})
	require.NoError(t, err)
	assert.Equal(t, "opus", config.Settings.Model, "the native agent's model is not a hosted one's")
	assert.Equal(t, state.ModePlan, config.Mode)

	_, _, err = folder.Resolve(env, Chosen{Agent: "codex"})
	assert.True(t, problem.Is(err, problem.Forbidden), err)
}

func TestAFoldersSettingsCountOnceTheyAreTrusted(t *testing.T) {
	folder, env := newFolder(t)
	write(t, folder.Origin, ".agentls/config.toml", "mode = 'auto'")

	config, warnings, err := folder.Resolve(env, Chosen{})
	require.NoError(t, err)
	assert.Equal(t, state.ModeAsk, config.Mode)
	require.Len(t, warnings, 1)
	assert.Equal(t, problem.Untrusted, warnings[0].Reason)

	_, err = folder.Trust(env, "")
	require.NoError(t, err)
	config, warnings, err = folder.Resolve(env, Chosen{})
	require.NoError(t, err)
	assert.Equal(t, state.ModeAuto, config.Mode)
	assert.Empty(t, warnings)
}

func TestAFolderWithoutSettingsIsTrustedOnlyOnceThePersonSaysSo(t *testing.T) {
	folder, env := newFolder(t)
	assert.False(t, folder.Trusted(env))
	_, err := folder.Trust(env, "")
	require.NoError(t, err)
	assert.True(t, folder.Trusted(env))
	write(t, folder.Origin, ".agentls/config.toml", "mode = 'auto'")
	assert.False(t, folder.Trusted(env))
}
