package needs

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// codexSettings is Codex's config.toml, and the JSON of the same shape that its adapter takes from a variable.
type codexSettings struct {
	Store      string `json:"cli_auth_credentials_store" toml:"cli_auth_credentials_store"`
	Databases  string `json:"sqlite_home"                toml:"sqlite_home"`
	OpenAIURL  string `json:"openai_base_url"            toml:"openai_base_url"`
	ChatGPTURL string `json:"chatgpt_base_url"           toml:"chatgpt_base_url"`
	Provider   string `json:"model_provider"             toml:"model_provider"`
	Providers  map[string]struct {
		URL     string            `json:"base_url"         toml:"base_url"`
		Key     string            `json:"env_key"          toml:"env_key"`
		Headers map[string]string `json:"env_http_headers" toml:"env_http_headers"`
	} `json:"model_providers" toml:"model_providers"`
}

// Codex is a Finder.
func Codex(a Agent) (*Needs, error) {
	home := a.place("CODEX_HOME", a.home(".codex"))
	file := filepath.Join(home, "config.toml")
	var settings codexSettings
	_ = toml.Unmarshal([]byte(read(file)), &settings) // Codex tells what is wrong with it.
	decode(a.Env.Get("CODEX_CONFIG"), &settings)
	if settings.Store == "keyring" || settings.Store == "auto" {
		return nil, fmt.Errorf("its sign-in is in the system's keyring, which is out of the sandbox's reach; "+
			"remove cli_auth_credentials_store from %s and run `codex login`", file)
	}

	n := newNeeds("OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_*")
	n.Nests = true // It runs each command that it does not ask about in a bubblewrap of its own.
	n.home(home)
	n.signsIn(filepath.Join(home, "auth.json"))
	n.State = append(n.State, filepath.Join(home, "session_index.jsonl"))
	n.writes(in(home, "sessions archived_sessions thread-writer-locks")...)
	n.Copies = in(home, "shell_snapshots tmp .tmp log cache installation_id models_cache.json")
	// Its databases lie among its settings, and cannot be shared file by file. They are an index of its sessions.
	databases := cmp.Or(a.Env.ExpandHome(settings.Databases), a.place("CODEX_SQLITE_HOME", home))
	if !filepath.IsAbs(databases) || filepath.Clean(databases) == home {
		databases = filepath.Join(home, "agentls-sqlite")
	}
	n.writes(databases)
	n.TightEnv = n.TightEnv.With("CODEX_SQLITE_HOME", databases)

	n.Hosts = []string{"api.openai.com", "auth.openai.com", "chatgpt.com"}
	n.Refused = []string{"ab.chatgpt.com"}
	n.RefusedIdle = github
	n.reaches(settings.OpenAIURL, settings.ChatGPTURL, a.Env.Get("OPENAI_BASE_URL"))
	name := cmp.Or(a.Env.Get("MODEL_PROVIDER"), settings.Provider)
	provider := settings.Providers[name]
	n.reaches(provider.URL)
	n.Keep(provider.Key)
	n.Keep(slices.Collect(maps.Values(provider.Headers))...)
	switch {
	case strings.HasPrefix(name, "amazon-bedrock"):
		n.bedrock(a)
	case name == "ollama":
		n.reaches(codexLocalURL(a, "11434"))
	case name == "lmstudio":
		n.reaches(codexLocalURL(a, "1234"))
	}
	return n, nil
}

func codexLocalURL(a Agent, usualPort string) string {
	port := cmp.Or(a.Env.Get("CODEX_OSS_PORT"), usualPort)
	return cmp.Or(a.Env.Get("CODEX_OSS_BASE_URL"), "http://localhost:"+port)
}
