//go:build unix

package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/providers/acp"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/store"
)

// newSite returns a sound site with these files in its home, which is its workspace too.
func newSite(t *testing.T, files map[string]string) Site {
	home := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o700))
	}
	write("bin/agentls", "")
	write("bin/bash", "#!/bin/sh\necho v5.2")
	for name, text := range files {
		write(name, text)
	}
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a host was contacted") }))
	t.Cleanup(provider.Close)
	return Site{Cwd: home, PolicyDir: filepath.Join(home, "etc"), Env: environ.Env{
		"HOME=" + home, "PATH=" + home + "/bin", "SHELL=bash", "OPENAI_API_KEY=sk-hush", "OPENAI_BASE_URL=" + provider.URL,
	}}
}

func complaints(site Site) (lines []string) {
	site.Examine(func(f Finding) {
		if f.Health == Broken || f.Health == Doubtful {
			lines = append(lines, fmt.Sprint(f.Health, " ", f.Topic, ": ", f.Text))
		}
	})
	return lines
}

func TestEachFaultIsNamedWithItsMend(t *testing.T) {
	const config = ".config/agentls/config.toml"
	for _, c := range []struct{ file, text, variable, want string }{
		{config, "mdoel = 'x'", "", `broken settings: .*config.toml:1.*did you mean "model"`},
		{"etc/policy.toml", "deny = 1", "", `broken settings: .*policy.toml:1`},
		{"", "", "AGENTLS_LOG=loud", `broken settings: AGENTLS_LOG.*set it to`},
		{".mcp.json", "{}", "", "warning files: waiting for trust: .*mcp.json\n.*`agentls trust`"},
		{"", "", "AGENTLS_PERMISSION_DENY=[]", `warning settings: .*did you mean AGENTLS_PERMISSIONS_DENY`},
		{"AGENTS.md", strings.Repeat("long ", 300_000), "", `warning files: broken: .*AGENTS.md: .*at most 256 KiB`},
		{".agentls/skills/a/SKILL.md", " ", "", `warning files: broken: .*SKILL.md: it has no text`},
		{".agentls/commands/a.md", "---\nDo it.", "", `warning files: broken: .*a.md: .*close it`},
		{"bin/gopls", "", "AGENTLS_SANDBOX_ENABLED=false", "warning lsp: gopls is skipped: .*`agentls trust`"},
		{config, "language_servers.zls = {command = ['zls'], files = ['*.zig']}", "", `warning lsp: .*zls is not installed`},
		{config, "language_servers.zls.files = ['*.{zig']", "", `broken settings: .*config.toml:1.*is not a glob`},
		{config, "ui.keys.sned = ['f1']", "", `warning settings: ui.keys.sned`},
		{config, "hooks.fmt.event = 'turn_end'", "", `warning settings: .hooks.fmt. is skipped: it has no command`},
		{"", "", "OPENAI_API_KEY=", `broken keys: No model is set. Set`},
		{"", "", "OPENAI_API_KEY=sk hush", `broken keys: OPENAI_API_KEY holds a space.*Copy the key again`},
		{"", "", "AGENTLS_MODEL=anthropic/m", `broken keys: .*Set ANTHROPIC_API_KEY`},
		{config, "model = 'a/m'\nproviders.a = {base_url = 'http://a', api_key_env = 'A_KEY'}", "", `broken keys: .*Set A_KEY`},
		{config, "providers.gemini.api_key_command = ['pass']", "", `warning keys: .*api_key_command cannot start.*Install it`},
		{"", "", "AGENTLS_AGENT=codex", "broken agents: .*`npm install"},
		{"etc/policy.toml", "allowed_agents = ['claude']", "", `broken agents: .*ask your administrator`},
		{config, "agents.mine.command = ['mine']", "", `warning agents: .*Correct .agents.mine.`},
		{".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "agentls hooks report claude idle"}]}]}}`, "",
			"warning agents: .*`agentls hooks install claude`"},
		{config, "mcp.db.command = ['db']", "", `warning mcp: db is skipped: cannot run db; install it`},
		{config, "mode = 'edit'", "", `warning sandbox: none here, so the commands of mode edit ask: .+`},
		{"bin/tcsh", "", "SHELL=tcsh", `warning shell: .*set SHELL`},
		{"bin/bash", "#!/bin/sh\necho v3.2", "", `warning shell: .*needs bash 4.4`},
		{".local/share", "a file", "", `broken daemon: cannot write.*XDG_DATA_HOME`},
		{".local/share/agentls/agentls.db", strings.Repeat("not a database", 100), "", `broken daemon: .*agentls.db`},
		{".local/share/agentls/daemon.lock/not-even-for-root", "", "", `broken daemon: cannot write to .*daemon.lock.*make it your own`},
		{".local/state/agentls/crash.log", "panic", "", "warning daemon: .*`agentls logs crash"},
	} {
		site := newSite(t, map[string]string{cmp.Or(c.file, "unused"): c.text})
		site.Env = append(site.Env, c.variable)
		found := strings.Join(complaints(site), "\n")
		assert.Regexp(t, "^"+c.want+".*$", found)
		assert.NotContains(t, found, "hush")
	}
}

func TestASoundSiteIsLeftAsItWas(t *testing.T) {
	site := newSite(t, nil)
	site.Env = append(site.Env, "AGENTLS_MODE=plan", "AGENTLS_MODEL=openai/m", "AGENTLS_LOG=debug", "AGENTLS_TOOLS=/opt")
	assert.Empty(t, complaints(site))
	left, _ := filepath.Glob(site.Cwd + "/*")
	assert.Equal(t, []string{site.Cwd + "/bin"}, left)
}

func TestTheNativeModelIsNotAHostedAgents(t *testing.T) {
	site := newSite(t, map[string]string{".config/agentls/config.toml": "agent = 'codex'\nmodel = 'openai/own'\nagents.codex.model = 'theirs'"})
	var texts []string
	site.Examine(func(f Finding) { texts = append(texts, f.Text) })
	assert.Contains(t, texts, "the native agent's model is openai/own")
}

func TestDamageDeepInTheDatabaseIsFound(t *testing.T) {
	site := newSite(t, nil)
	db, err := store.Open(site.Env.DataDir())
	require.NoError(t, err)
	require.NoError(t, db.Save(session.Batch{
		Record: session.Record{Session: state.Session{ID: "a", Title: "used"}}, Items: []state.Item{{ID: "1", Text: "a needle"}},
	}))
	require.NoError(t, db.Close())
	assert.Empty(t, complaints(site))

	const pageSize = 4096
	path := filepath.Join(site.Env.DataDir(), store.FileName)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	clear(data[bytes.Index(data, []byte("a needle"))/pageSize*pageSize:][:pageSize])
	require.NoError(t, os.WriteFile(path, data, 0o600))
	assert.Regexp(t, `^broken daemon: .*agentls.db is damaged`, strings.Join(complaints(site), "\n"))
}

func TestTheSettingsKnowEachAgentThatCanBeHosted(t *testing.T) {
	host := acp.NewHost(nil, "")
	defer host.Close()
	ids := []string{config.NativeAgent}
	for _, agent := range host.Agents(config.Config{}) {
		ids = append(ids, agent.Text)
	}
	assert.Equal(t, ids, settings.BuiltinAgents())
}

func TestValuesFollowTrustAndApprovals(t *testing.T) {
	site := newSite(t, map[string]string{".agentls/config.toml": "mode = 'plan'"})
	values, ignored, err := site.Values()
	require.NoError(t, err)
	assert.Len(t, ignored, 1)
	assert.Contains(t, fmt.Sprint(values), "{mode ask default} {model openai/")

	db, err := store.Open(site.Env.DataDir())
	require.NoError(t, err)
	trust := func(dir, digest string) (bool, error) { return true, db.Trust(dir, digest) }
	folder, err := settings.ReadFolder(site.Env, settings.PlaceOf(site.Env, site.Cwd), trust)
	require.NoError(t, err)
	require.NoError(t, db.AddRules(site.Cwd, []string{"shell(ls)"}))
	require.NoError(t, db.Close())
	values, ignored, err = site.Values()
	require.NoError(t, err)
	assert.Empty(t, ignored)
	assert.Contains(t, fmt.Sprint(values), "{mode plan "+folder.Files[0]+":1}")
	assert.Contains(t, fmt.Sprint(values), "{permissions.allow shell(ls) an approval")
}
