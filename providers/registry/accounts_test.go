package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
)

func TestLoginAndLogout(t *testing.T) {
	server, elsewhere, keys := serve(t), serve(t), fakeKeyring{}
	r, config := newRegistry(t, keys), configFor("", "HOME="+t.TempDir())
	config.Settings.Providers = map[string]settings.Provider{"lab": {BaseURL: server.URL}}
	login := func(name string) (string, error) {
		ask := func() (string, error) { return "key-of-" + name + "\r\n", nil }
		return r.Login(t.Context(), config, name, false, ask, func(offer error) error { return offer })
	}
	logout := func(r *Registry) error {
		_, err := r.Logout(t.Context(), config, "openai")
		return err
	}

	note, err := login("OpenAI")
	require.NoError(t, err)
	assert.Equal(t, "Saved the key in the system keyring. Your model is now openai/gpt-6.2-sol.", note)
	assert.Greater(t, len(r.List(t.Context(), config)), 10, "the picker has its models")
	_, err = login("lab")
	require.NoError(t, err)
	_, err = login("opnai")
	require.ErrorContains(t, err, "no provider")
	assert.Subset(t, Accounts(config), []Account{{"openai", "the keyring"}, {"lab", "the keyring"}, {"gemini", ""}})

	config.Settings.Model = "lab/m"
	ask(t, r, config)
	assert.Equal(t, "Bearer key-of-lab", server.Requests()[0].Header.Get("Authorization"))
	config.Settings.Providers["lab"] = settings.Provider{BaseURL: elsewhere.URL}
	ask(t, r, config)
	assert.Empty(t, elsewhere.Requests()[0].Header.Get("Authorization"), "a key stays with its address")

	config.Settings.Model = "openai/m"
	overSSH := newRegistry(t, nil)
	_, err = overSSH.Open(t.Context(), config)
	require.ErrorContains(t, err, "this login cannot reach. Set OPENAI_API_KEY")
	require.ErrorContains(t, logout(overSSH), "this login cannot reach. Run this in your desktop session")

	require.NoError(t, logout(r))
	assert.NotContains(t, keys, "openai")
	assert.Contains(t, Accounts(config), Account{"openai", ""})
	require.ErrorContains(t, logout(r), "has no key")
}

func TestKeyFromACommand(t *testing.T) {
	server, r, config := serve(t), newRegistry(t, nil), configFor("lab/m", "HOME="+t.TempDir(), "PATH=/usr/bin:/bin")
	use := func(command ...string) {
		config.Settings.Providers = map[string]settings.Provider{"lab": {BaseURL: server.URL, APIKeyCommand: command}}
	}
	use("printf", `secret\r\nuser: ada\n`)
	ask(t, r, config)
	assert.Equal(t, "Bearer secret", server.Requests()[0].Header.Get("Authorization"))

	for want, command := range map[string][]string{
		"failed (exit status 3: locked)": {"sh", "-c", "echo secret; echo locked >&2; exit 3"},
		"printed no key":                 {"true"},
		"holds a space":                  {"echo", "a secret"},
		"not found":                      {"no-such-program"},
	} {
		use(command...)
		_, err := r.Open(t.Context(), config)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}
