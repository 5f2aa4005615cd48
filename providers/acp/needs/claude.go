package needs

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// ownSandbox is the error for an agent whose sandbox needs mounts and named sockets together, or a container engine.
func ownSandbox(setting string) error {
	return fmt.Errorf("its own sandbox, which %s switches on, cannot start inside ours", setting)
}

// Claude is a Finder.
func Claude(a Agent) (*Needs, error) {
	home := a.place("CLAUDE_CONFIG_DIR", a.home(".claude"))
	var settings struct {
		Env     map[string]any
		Sandbox struct{ Enabled bool }
	}
	file := filepath.Join(home, "settings.json")
	decode(read(file), &settings)
	if settings.Sandbox.Enabled {
		return nil, ownSandbox(file)
	}
	// This file holds a key, and the commands of MCP servers.
	global := filepath.Join(a.place("CLAUDE_CONFIG_DIR", a.home()), ".claude.json")

	n := newNeeds("CLAUDE_*", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS",
		"ANTHROPIC_IDENTITY_*", "ANTHROPIC_AWS_*", "ANTHROPIC_FOUNDRY_*", "ANTHROPIC_*_URL")
	n.home(home)
	n.Credentials = append(n.Credentials, global, a.place("ANTHROPIC_CONFIG_DIR", a.configHome("anthropic")))
	n.signsIn(filepath.Join(home, ".credentials.json"))
	n.writes(in(home, "projects plans tasks")...)
	// Claude's other processes run the scripts in the first two.
	n.Copies = in(home, "shell-snapshots session-env sessions backups cache debug file-history state telemetry todos")
	n.Copies = append(n.Copies, global)

	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		a.Env = a.Env.With(name, fmt.Sprint(settings.Env[name]))
	}
	n.Hosts = []string{"api.anthropic.com", "platform.claude.com", "mcp-proxy.anthropic.com"}
	n.Refused = []string{
		"http-intake.logs.us5.datadoghq.com", "browser-intake-us5-datadoghq.com", "downloads.claude.ai",
	}
	n.RefusedIdle = github
	n.reaches(a.Env.Get("ANTHROPIC_BASE_URL"))
	if a.on("CLAUDE_CODE_USE_BEDROCK") || a.on("CLAUDE_CODE_USE_MANTLE") || a.on("CLAUDE_CODE_USE_ANTHROPIC_AWS") {
		n.bedrock(a)
		n.reaches(a.values("ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL")...)
		n.reaches(a.Env.Get("ANTHROPIC_AWS_BASE_URL"))
	}
	if a.on("CLAUDE_CODE_USE_VERTEX") || a.on("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD") {
		n.vertex(a)
		n.reaches("https://claude.googleapis.com")
		n.reaches(a.values("ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL")...)
	}
	if a.on("CLAUDE_CODE_USE_FOUNDRY") {
		n.azure(a, a.Env.Get("ANTHROPIC_FOUNDRY_RESOURCE"))
		n.reaches(a.Env.Get("ANTHROPIC_FOUNDRY_BASE_URL"))
	}
	return n, nil
}
