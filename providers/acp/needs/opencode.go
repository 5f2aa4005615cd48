package needs

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

// A provider serves models, under OpenCode's name for it.
type provider struct {
	id          string
	keys, hosts []string
}

func serves(id, keys, hosts string) provider {
	return provider{id: id, keys: strings.Fields(keys), hosts: strings.Fields(hosts)}
}

// providers are the common ones whose keys are good for models alone. OpenCode takes up each whose key it finds.
var providers = []provider{
	serves("anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com"),
	serves("openai", "OPENAI_API_KEY", "api.openai.com auth.openai.com"),
	serves("google", "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com"),
	serves("openrouter", "OPENROUTER_API_KEY", "openrouter.ai"),
	serves("github-copilot", "", "*.githubcopilot.com"),
	serves("alibaba", "DASHSCOPE_API_KEY", "dashscope-intl.aliyuncs.com"),
	serves("cerebras", "CEREBRAS_API_KEY", "api.cerebras.ai"),
	serves("deepinfra", "DEEPINFRA_API_KEY", "api.deepinfra.com"),
	serves("deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com"),
	serves("fireworks-ai", "FIREWORKS_API_KEY", "api.fireworks.ai"),
	serves("groq", "GROQ_API_KEY", "api.groq.com"),
	serves("lmstudio", "LMSTUDIO_API_KEY", "127.0.0.1:1234"),
	serves("minimax", "MINIMAX_API_KEY", "api.minimax.io"),
	serves("mistral", "MISTRAL_API_KEY", "api.mistral.ai"),
	serves("moonshotai", "MOONSHOT_API_KEY", "api.moonshot.ai"),
	serves("nvidia", "NVIDIA_API_KEY", "integrate.api.nvidia.com"),
	serves("ollama-cloud", "OLLAMA_API_KEY", "ollama.com"),
	serves("togetherai", "TOGETHER_API_KEY", "api.together.xyz"),
	serves("vercel", "AI_GATEWAY_API_KEY", "ai-gateway.vercel.sh"),
	serves("xai", "XAI_API_KEY", "api.x.ai"),
	serves("zai", "ZHIPU_API_KEY", "api.z.ai"),
	serves("zai-coding-plan", "ZHIPU_API_KEY", "api.z.ai"),
}

// generalTokens give access to more than models, so OpenCode has one only if the person names its provider.
var generalTokens = map[string]string{
	"github-copilot": "GITHUB_TOKEN", "gitlab": "GITLAB_TOKEN", "huggingface": "HF_TOKEN",
}

// openCodeSettings is one layer of OpenCode's user settings.
type openCodeSettings struct {
	Model      string
	SmallModel string   `json:"small_model"`
	Enabled    []string `json:"enabled_providers"`
	Disabled   []string `json:"disabled_providers"`
	Provider   map[string]struct {
		API     string
		Env     []string
		Options struct{ BaseURL string }
	}
}

var reference = lazy.Regexp(`\{env:\w+\}`)

// ignored is the file that OpenCode puts into each folder of settings. It fails where it cannot.
const ignored = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n"

// OpenCode is a Finder.
func OpenCode(a Agent) (*Needs, error) {
	config := a.configHome("opencode")
	data := a.dataHome("opencode")
	state := filepath.Join(a.place("XDG_STATE_HOME", a.home(".local", "state")), "opencode")
	n := newNeeds("OPENCODE_*")
	n.Credentials = []string{data}
	n.writes(data)
	n.protects(append(in(data, "bin repos worktree"), config)...)
	n.home(state)
	// snapshot holds git repositories, which its other processes run git in.
	n.Copies = []string{filepath.Join(state, "locks"), filepath.Join(data, "snapshot")}
	n.folders = append(n.folders, n.Copies...)
	for _, folder := range []string{config, a.home(".opencode"), filepath.Join(a.Dir, ".opencode")} {
		n.files[filepath.Join(folder, ".gitignore")] = ignored
	}
	n.TightEnv = n.TightEnv.With("OPENCODE_DISABLE_AUTOUPDATE", "1")
	n.Hosts = []string{"opencode.ai", "*.opencode.ai"}

	settings, named := n.readOpenCode(a, config)
	used := func(id string) bool {
		enabled := settings.Enabled == nil || slices.Contains(settings.Enabled, id)
		return enabled && !slices.Contains(settings.Disabled, id)
	}
	// The agent writes this file, so what it names gets known hosts, and no keys.
	var signedIn map[string]any
	decode(read(filepath.Join(data, "auth.json")), &signedIn)
	for _, p := range providers {
		hasKey := strings.Join(a.values(p.keys...), "") != ""
		if used(p.id) && (hasKey || signedIn[p.id] != nil || slices.Contains(named, p.id)) {
			n.Keep(p.keys...)
			n.Hosts = append(n.Hosts, p.hosts...)
		}
	}
	for _, id := range named {
		if used(id) {
			n.openCodeProvider(a, id, settings)
		}
	}
	return n, nil
}

// readOpenCode returns the user settings and the providers that they name. It keeps the variables that they refer to.
func (n *Needs) readOpenCode(a Agent, config string) (settings openCodeSettings, named []string) {
	var layers []string
	for _, folder := range []string{config, a.home(".opencode"), a.place("OPENCODE_CONFIG_DIR", config)} {
		for _, path := range in(folder, "config.json opencode.json opencode.jsonc") {
			layers = append(layers, read(path))
		}
	}
	for _, text := range append(layers, read(a.place("OPENCODE_CONFIG", "")), a.Env.Get("OPENCODE_CONFIG_CONTENT")) {
		decode(reference().ReplaceAllStringFunc(text, func(found string) string {
			name := found[len("{env:") : len(found)-1]
			n.Keep(name)
			return a.Env.Get(name)
		}), &settings)
	}
	named = slices.Concat(settings.Enabled, slices.Sorted(maps.Keys(settings.Provider)))
	for _, model := range []string{a.Model, settings.Model, settings.SmallModel} {
		if id, _, ok := strings.Cut(model, "/"); ok {
			named = append(named, id)
		}
	}
	return settings, named
}

// openCodeProvider adds a provider that the person has named.
func (n *Needs) openCodeProvider(a Agent, id string, settings openCodeSettings) {
	own := settings.Provider[id]
	n.reaches(own.API, own.Options.BaseURL)
	n.Keep(own.Env...)
	n.Keep(generalTokens[id], variablePrefix(id)+"API_KEY")
	switch {
	case id == "anthropic", id == "openai":
		n.reaches(a.Env.Get(variablePrefix(id) + "BASE_URL"))
	case id == "amazon-bedrock":
		n.bedrock(a)
	case strings.HasPrefix(id, "google-vertex"):
		n.vertex(a)
	case id == "azure":
		n.azure(a, a.Env.Get("AZURE_RESOURCE_NAME"))
	}
}
