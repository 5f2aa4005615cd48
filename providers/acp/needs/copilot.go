package needs

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
)

// Copilot is a Finder.
func Copilot(a Agent) (*Needs, error) {
	home := a.place("COPILOT_HOME", a.home(".copilot"))
	var settings struct {
		Sandbox struct{ Enabled bool }
		// These hold its token where there is no keyring.
		AuthTokens, CopilotTokens map[string]any
	}
	file := filepath.Join(home, "settings.json")
	decode(read(filepath.Join(home, "config.json")), &settings)
	decode(read(file), &settings)
	if settings.Sandbox.Enabled {
		return nil, ownSandbox(file)
	}

	n := newNeeds("COPILOT_*")
	n.home(home)
	n.writes(filepath.Join(home, "session-state"))
	n.Copies = in(home, "config.json logs")
	n.TightEnv = n.TightEnv.With("COPILOT_AUTO_UPDATE", "false")
	n.Refused = []string{
		"copilot-telemetry.githubusercontent.com", "collector.github.com", "cafe.github.com", "default.exp-tas.com",
	}

	provider := a.Env.Get("COPILOT_PROVIDER_BASE_URL")
	n.reaches(provider)
	if a.on("COPILOT_OFFLINE") {
		return n, nil
	}
	n.Hosts = append(n.Hosts, "api.github.com", "*.githubcopilot.com")
	host := strings.TrimPrefix(cmp.Or(a.values("COPILOT_GH_HOST", "GH_HOST")...), "https://")
	if strings.HasSuffix(host, ".ghe.com") {
		n.Hosts = append(n.Hosts, host, "*."+host)
	}
	if provider != "" {
		return n, nil
	}
	token := copilotToken(a)
	if token == "" && len(settings.AuthTokens)+len(settings.CopilotTokens) == 0 {
		return nil, errors.New("its sign-in is in the system's keyring or with gh, out of the sandbox's reach; " +
			"set COPILOT_GITHUB_TOKEN")
	}
	n.Keep(token)
	return n, nil
}

// copilotToken returns the variable with which Copilot signs in, or "". It takes no classic token.
func copilotToken(a Agent) string {
	for _, name := range []string{"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"} {
		if token := a.Env.Get(name); token != "" && !strings.HasPrefix(token, "ghp_") {
			return name
		}
	}
	return ""
}
