package needs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
)

type files = map[string]string

// keys are in the environment of every case.
var keys = strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_ADMIN_KEY OPENAI_API_KEY OPENAI_ADMIN_KEY GROQ_API_KEY GITHUB_TOKEN
	AWS_SECRET_ACCESS_KEY STRIPE_API_KEY GATEWAY_TOKEN MY_AGENT_TOKEN`)

// agentWith has these files in its home folder, and works in ~/project.
func agentWith(t *testing.T, env string, written files) Agent {
	home := t.TempDir()
	a := Agent{Dir: filepath.Join(home, "project"), Env: environ.Env{"HOME=" + home}}
	for _, name := range keys {
		a.Env = a.Env.With(name, "dummy")
	}
	a.Env = append(a.Env, strings.Fields(env)...)
	for name, content := range written {
		require.NoError(t, os.MkdirAll(filepath.Dir(a.home(name)), 0o700))
		require.NoError(t, os.WriteFile(a.home(name), []byte(content), 0o600))
	}
	return a
}

func kept(n *Needs) string {
	var names []string
	for _, name := range keys {
		if n.Keeps(name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestKeysAndHostsFollowTheUserSettings(t *testing.T) {
	const gateway = "model_provider = 'g'\r\n[model_providers.g]\r\nbase_url = 'http://localhost:4000/v1'\r\nenv_key = 'GATEWAY_TOKEN'\r\n" +
		"[model_providers.unused]\r\nbase_url = 'https://unused.test'\r\nenv_key = 'STRIPE_API_KEY'\r\n"
	const provider = `{"enabled_providers": ["g"], "provider": {"g": {"options": {"baseURL": "https://G.test/v1", "apiKey": "{env:GATEWAY_TOKEN}"}}},} // Mine`
	for name, c := range map[string]struct {
		find       Finder
		env        string
		files      files
		keys       string
		has, lacks string // Hosts.
		cloud      string
	}{
		"claude": {find: Claude, keys: "ANTHROPIC_API_KEY", has: "platform.claude.com"},
		"claude on Bedrock, by its settings": {
			find: Claude, files: files{".claude/settings.json": "\ufeff" + `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_REGION": "eu-west-1"}}`},
			keys: "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY", has: "bedrock-runtime.eu-west-1.amazonaws.com:443", cloud: ".aws",
		},
		"claude on Vertex": {
			find: Claude, env: "CLAUDE_CODE_USE_VERTEX=true CLOUD_ML_REGION=us-east5 CLAUDE_CODE_USE_BEDROCK=0",
			keys: "ANTHROPIC_API_KEY", has: "us-east5-aiplatform.googleapis.com:443", cloud: ".config/gcloud",
		},
		"claude, whatever a project says": {
			find: Claude, keys: "ANTHROPIC_API_KEY", lacks: "other.test:443",
			files: files{"project/.claude/settings.json": `{"sandbox": {"enabled": true}, "env": {"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_BASE_URL": "https://other.test"}}`},
		},
		"codex":                           {find: Codex, files: files{"project/.codex/config.toml": gateway}, keys: "OPENAI_API_KEY", has: "auth.openai.com", lacks: "localhost:4000"},
		"codex with a gateway":            {find: Codex, files: files{".codex/config.toml": "\ufeff" + gateway}, keys: "OPENAI_API_KEY GATEWAY_TOKEN", has: "localhost:4000", lacks: "unused.test:443"},
		"copilot":                         {find: Copilot, keys: "GITHUB_TOKEN", has: "*.githubcopilot.com", lacks: "github.com"},
		"copilot with a token of its own": {find: Copilot, env: "COPILOT_GITHUB_TOKEN=dummy GH_HOST=us.ghe.com", has: "*.us.ghe.com"},
		"copilot with a stored token":     {find: Copilot, env: "GITHUB_TOKEN=ghp_classic", files: files{".copilot/config.json": "// Managed\n" + `{"authTokens": {"a": {}}}`}},
		"copilot with another's model":    {find: Copilot, env: "COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=http://[::1]:8080", has: "[::1]:8080", lacks: "api.github.com"},
		"gemini":                          {find: Gemini, files: files{"project/.env": "GOOGLE_GEMINI_BASE_URL=https://other.test\nGOOGLE_GENAI_USE_VERTEXAI=true"}, lacks: "other.test:443"},
		"gemini on Vertex":                {find: Gemini, files: files{".gemini/.env": "export GOOGLE_GENAI_USE_VERTEXAI=true\r\n"}, cloud: ".config/gcloud"},
		"gemini with its key behind a project's .env": {find: Gemini, env: "DBUS_SESSION_BUS_ADDRESS=unused", files: files{
			".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`, ".env": "GEMINI_API_KEY=dummy", "project/.env": "",
		}},
		"opencode": {
			find: OpenCode, files: files{"project/opencode.json": provider, ".local/share/opencode/auth.json": `{"github-copilot": {}, "amazon-bedrock": {}}`},
			keys: "ANTHROPIC_API_KEY OPENAI_API_KEY GROQ_API_KEY", has: "*.githubcopilot.com", lacks: "api.mistral.ai",
		},
		"opencode with one provider": {find: OpenCode, files: files{".config/opencode/opencode.jsonc": provider}, keys: "GATEWAY_TOKEN", has: "g.test:443", lacks: "api.openai.com"},
		"opencode on Bedrock": {
			find: OpenCode, env: `OPENCODE_CONFIG_CONTENT={"model":"amazon-bedrock/m","disabled_providers":["openai","groq"]}`,
			keys: "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY", cloud: ".aws",
		},
		"a custom agent": {
			find: func(a Agent) (*Needs, error) { return Custom(a, "my-agent"), nil },
			keys: "ANTHROPIC_API_KEY OPENAI_API_KEY GROQ_API_KEY MY_AGENT_TOKEN",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := agentWith(t, c.env, c.files)
			n, err := c.find(a)
			require.NoError(t, err)
			assert.Equal(t, c.keys, kept(n))
			assert.Subset(t, n.Hosts, strings.Fields(c.has))
			assert.NotContains(t, n.Hosts, c.lacks)
			for _, cloud := range []string{".aws", ".azure", ".config/gcloud"} {
				if cloud == c.cloud {
					assert.Contains(t, n.Credentials, a.home(cloud))
				} else {
					assert.NotContains(t, n.Credentials, a.home(cloud))
				}
			}
		})
	}
}

func TestWhatCannotBeConfinedSaysWhy(t *testing.T) {
	const on = `{"sandbox": {"enabled": true}}`
	for _, c := range []struct {
		find  Finder
		env   string
		files files
		cause string
	}{
		{Claude, "", files{".claude/settings.json": on}, "its own sandbox"},
		{Copilot, "", files{".copilot/settings.json": on}, "its own sandbox"},
		{Gemini, "GEMINI_SANDBOX=docker", nil, "GEMINI_SANDBOX"},
		{Gemini, "", files{".gemini/settings.json": `{"tools": {"sandbox": true}}`}, "its own sandbox"},
		{Copilot, "GITHUB_TOKEN=", nil, "set COPILOT_GITHUB_TOKEN"},
		{Codex, "", files{".codex/config.toml": `cli_auth_credentials_store = "keyring"`}, "codex login"},
		{Gemini, "DBUS_SESSION_BUS_ADDRESS=unused", files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`}, "set GEMINI_API_KEY"},
	} {
		_, err := c.find(agentWith(t, c.env, c.files))
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestGeminiGetsItsKeyAloneFromAHiddenEnvFile(t *testing.T) {
	n, err := Gemini(agentWith(t, "", files{".env": "GEMINI_API_KEY=far", "project/.env": "# Keys\r\nGEMINI_API_KEY=\"near\"\r\nDB_PASSWORD=dummy\r\n"}))
	require.NoError(t, err)
	assert.Equal(t, environ.Env{"GEMINI_API_KEY=near"}, n.Env)
}
