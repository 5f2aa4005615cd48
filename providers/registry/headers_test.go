package registry

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
)

func TestWhoGetsAnthropicsTokenAndHeaders(t *testing.T) {
	server, r := serve(t), newRegistry(t, nil)
	gateway := "ANTHROPIC_BASE_URL=" + server.Origin
	for _, c := range []struct {
		name, address string
		own           settings.Provider
		want          []string
	}{
		{"anthropic", gateway, settings.Provider{}, []string{"Bearer token", "", "a:b", "2"}},
		{"anthropic", gateway, settings.Provider{APIKeyEnv: "OWN", Headers: []string{"x-two: 3"}}, []string{"", "own", "a:b", "3"}},
		{"anthropic", "", settings.Provider{BaseURL: server.URL}, []string{"Bearer token", "", "a:b", "2"}},
		{"anthropic", "ANTHROPIC_BASE_URL=http://127.0.0.1:1", settings.Provider{BaseURL: server.URL}, []string{"", "key", "", ""}},
		{"work", gateway, settings.Provider{Like: "anthropic", BaseURL: server.URL}, []string{"", "", "", ""}},
		{"openai", gateway, settings.Provider{BaseURL: server.URL}, []string{"", "", "", ""}},
	} {
		config := configFor(c.name+"/m", c.address, "ANTHROPIC_AUTH_TOKEN=token\n", "ANTHROPIC_API_KEY=key", "OWN=own",
			"ANTHROPIC_CUSTOM_HEADERS=X-One: a:b\r\n\nX-Two:2\n")
		config.Settings.Providers = map[string]settings.Provider{c.name: c.own}
		ask(t, r, config)
		got := server.Requests()[len(server.Requests())-1].Header
		assert.Equal(t, c.want, []string{got.Get("Authorization"), got.Get("X-Api-Key"), got.Get("X-One"), got.Get("X-Two")}, c)
	}
	assert.Equal(t, "ANTHROPIC_API_KEY", Accounts(configFor("", "ANTHROPIC_AUTH_TOKEN=t", "ANTHROPIC_API_KEY=k"))[0].Source)
	assert.Equal(t, tokenVariable, Accounts(configFor("", "ANTHROPIC_AUTH_TOKEN=t"))[0].Source)

	_, err := r.Name(configFor("", "ANTHROPIC_API_KEY=k", "ANTHROPIC_CUSTOM_HEADERS=hunter2"))
	require.ErrorContains(t, err, "ANTHROPIC_CUSTOM_HEADERS has a line that is not a header")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestVariablesInHeaders(t *testing.T) {
	c := newTalk(t, scripted.Fail(http.StatusBadRequest, "No team has the pass open-sesame."))
	c.config.Env = append(c.config.Env, "PASS=open-sesame\n", "BROKEN=open\nX-Other: sesame", "USER=ada.lovelace")
	use := func(headers ...string) {
		c.config.Settings.Providers["lab"] = settings.Provider{BaseURL: c.server.URL, Headers: headers}
	}
	use("X-Pass: Basic ${PASS}", "X-Team: ${TEAM:-tools}, ${USER}, $5")
	_, err := c.step("lab/m")
	require.ErrorContains(t, err, "No team has the pass [hidden]")
	assert.Equal(t, "Basic open-sesame", c.last().Header.Get("X-Pass"))
	assert.Equal(t, "tools, ada.lovelace, $5", c.last().Header.Get("X-Team"))
	assert.Equal(t, []string{"open-sesame"}, c.config.Keys())
	assert.Contains(t, c.config.Secrets(), "open-sesame")

	for value, want := range map[string]string{
		"${UNSET}": "the variable UNSET is not set", "${BROKEN}": "a line break",
		"${env:PASS}": "as ${NAME}", "Bearer $PASS": "as ${NAME}", "${PASS": "as ${NAME}",
	} {
		use("X-Pass: " + value)
		_, err := newRegistry(t, nil).Open(t.Context(), c.config)
		require.ErrorContains(t, err, `The header "X-Pass" of providers.lab`, value)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "sesame")
	}
}

func TestAQueryIsNotQuoted(t *testing.T) {
	c := newTalk(t, scripted.Fail(http.StatusBadRequest, "Cannot POST /v1/chat/completions?code=open-sesame"))
	c.config.Settings.Providers["lab"] = settings.Provider{BaseURL: c.server.URL + "?code=open-sesame"}
	_, err := c.step("lab/m")
	require.ErrorContains(t, err, "?code=[hidden]")
}

func TestAnUnknownDeploymentIsNamed(t *testing.T) {
	refusal := `{"error":{"code":"DeploymentNotFound","message":"The API deployment for this resource does not exist."}}`
	_, err := newTalk(t, scripted.Reply{Status: http.StatusNotFound, Raw: refusal}).step("openai/prod")
	require.ErrorContains(t, err, `has no model "prod"`)
}
